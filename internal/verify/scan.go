package verify

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"tributary/internal/duck"
	"tributary/lineage"
)

// measure is one value that DuckDB computes: an aggregate over a relation, or a contract's own query.
type measure struct {
	from, aggregate string
	isHeavy         bool   // It needs memory for every row, so it runs alone.
	integerKey      string // Set if the aggregate counts this column's repeats.
	query           string
}

// probe is a check that waits for its measures.
type probe struct {
	check    Check
	judge    func(c Check, values []string) Check // Null is empty.
	measures []measure
}

func (e *examination) plan(check Check, judge func(Check, []string) Check, measures ...measure) {
	e.probes = append(e.probes, probe{check, judge, measures})
}

func wholeNumber(text string) int64 {
	number, _ := strconv.ParseInt(text, 10, 64) // DuckDB wrote it.
	return number
}

func (e *examination) keyOf(m measure) string {
	sum := sha256.Sum256(fmt.Append(nil, e.Program, e.Dialect.Name, e.table.SchemaOf(e.head), m))
	return fmt.Sprintf("%x", sum[:12])
}

// measure judges the probes. It reads rows only for what wasn't measured at this snapshot before.
// Its error means that the rows couldn't be read, which is no fault of the contract's.
func (e *examination) measure(ctx context.Context) error {
	memo := &e.verdict.Memo
	s := &scan{examination: e, values: map[measure]string{}, failures: map[measure]string{}}
	var wanted []measure
	for _, p := range e.probes {
		for _, m := range p.measures {
			value, isMeasured := memo.Measures[e.keyOf(m)]
			switch failure, isSame := memo.Failures[e.keyOf(m)], memo.Snapshot == e.head.ID; {
			case isSame && isMeasured:
				s.values[m] = value
			case isSame && failure != "":
				s.failures[m], s.lasting = failure, append(s.lasting, m)
			case !slices.Contains(wanted, m):
				wanted = append(wanted, m)
			}
		}
	}
	// With nothing to measure, a new snapshot's files must still be there.
	if wanted != nil || memo.Snapshot != e.head.ID {
		if err := s.run(ctx, wanted); err != nil {
			return err
		}
	}
	memo.Snapshot, memo.Measures, memo.Failures = e.head.ID, map[string]string{}, map[string]string{}
	for _, m := range s.lasting {
		memo.Failures[e.keyOf(m)] = s.failures[m]
	}
	for m, value := range s.values {
		memo.Measures[e.keyOf(m)] = value
	}
	for _, p := range e.probes {
		values, failure := make([]string, len(p.measures)), ""
		for i, m := range p.measures {
			if values[i] = s.values[m]; s.failures[m] != "" {
				failure = s.failures[m]
			}
		}
		if failure != "" {
			e.add(p.check.unable(failure))
		} else {
			e.add(p.judge(p.check, values))
		}
	}
	return nil
}

// scan is a private database that has one snapshot, and can reach no other file.
type scan struct {
	*examination
	db               *duck.DB
	values, failures map[measure]string
	lasting          []measure // Failures that more time or memory, or a mended disk, wouldn't help.
}

// spillFactor bounds the disk that a query may fill, as a multiple of its memory.
const spillFactor = 64

func (s *scan) run(ctx context.Context, wanted []measure) (err error) {
	rows, err := s.table.Read(ctx, s.head.ID, s.CopiesDir)
	if err != nil || wanted == nil {
		return err
	}
	s.verdict.Scanned = true
	spill, err := os.MkdirTemp(s.SpillDir, "verify")
	if err != nil {
		return err
	}
	if s.db, err = duck.Open(ctx); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.db.Close(), os.RemoveAll(spill)) }()
	setUp := fmt.Sprintf(
		"set max_temp_directory_size = '%d bytes'; set preserve_insertion_order = false; set parquet_metadata_cache = true; set integer_division = %t; create view %s as %s; %s",
		s.Memory*spillFactor, s.Dialect == lineage.Trino || s.Dialect == lineage.Postgres, tableView, rows.Select, duck.Confinement(rows.Files))
	if err := errors.Join(s.db.Limit(ctx, s.Memory, spill), s.db.Exec(ctx, setUp)); err != nil {
		return err
	}
	together := map[string][]measure{}
	for _, m := range wanted {
		if m.query == "" && !m.isHeavy {
			together[m.from] = append(together[m.from], m)
		}
	}
	for _, batch := range together {
		// If one measure is at fault, taking each alone shows which.
		if err := s.take(ctx, batch); errors.Is(err, context.DeadlineExceeded) {
			for _, m := range batch {
				s.failures[m] = s.explain(err)
			}
		}
	}
	for _, m := range wanted {
		if _, ok := s.values[m]; !ok && s.failures[m] == "" && ctx.Err() == nil {
			if err := s.take(ctx, []measure{m}); err != nil {
				if s.failures[m] = s.explain(err); isLasting(err) {
					s.lasting = append(s.lasting, m)
				}
			}
		}
	}
	return ctx.Err()
}

func (s *scan) take(ctx context.Context, batch []measure) error {
	ctx, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	values, into, selected := make([]string, len(batch)), make([]any, len(batch)), make([]string, len(batch))
	for i, m := range batch {
		into[i], selected[i] = duck.Optional(&values[i]), "cast("+m.aggregate+" as varchar)"
	}
	query := "select " + strings.Join(selected, ", ") + " from " + batch[0].from
	if own := batch[0].query; own != "" {
		if err := s.inspect(ctx, own); err != nil {
			return err
		}
		query = "select cast(#1 as varchar) from query(" + duck.Literal(own) + ") limit 2"
	}
	if batch[0].integerKey != "" {
		query = cmp.Or(s.repeatsByBitmap(ctx, batch[0]), query)
	}
	rows := 0
	if err := s.db.Each(ctx, query, into, func() error { rows++; return nil }); err != nil {
		return errors.Join(ctx.Err(), err)
	}
	if rows != 1 {
		return refusal("its query must give exactly one row")
	}
	for i, m := range batch {
		s.values[m] = values[i]
	}
	return nil
}

// repeatsByBitmap returns a query that gives each possible key a bit, which is several times as fast
// as hashing them, or "" if the keys lie too far apart. Each thread has a bitmap of its own.
func (s *scan) repeatsByBitmap(ctx context.Context, m measure) string {
	var least, most int64
	err := s.db.QueryRowContext(ctx, fmt.Sprintf("select min(%s), max(%[1]s) from %s", m.integerKey, m.from)).Scan(&least, &most)
	if span := most - least; err != nil || span < 0 || span > min(s.Memory/int64(runtime.NumCPU()), widestBitmap) {
		return ""
	}
	return fmt.Sprintf("select cast(count(%s) - bit_count(bitstring_agg(cast(%[1]s as bigint), cast('%d' as bigint), cast('%d' as bigint))) as varchar) from %s",
		m.integerKey, least, most, m.from)
}

// widestBitmap is under DuckDB's limit.
const widestBitmap = 500_000_000

// refusal is an error in our own words.
type refusal string

func (r refusal) Error() string { return string(r) }

var (
	errorClass    = regexp.MustCompile(`^([A-Za-z ]{2,30}) Error: `)
	unknownColumn = regexp.MustCompile(`^Binder Error: Referenced column ("[^"\n]+") (?:was )?not found`)
)

func classOf(err error) string { return append(errorClass.FindStringSubmatch(err.Error()), "", "")[1] }

func isLasting(err error) bool {
	_, isRefusal := errors.AsType[refusal](err)
	return isRefusal || slices.Contains([]string{"Parser", "Binder", "Catalog", "Conversion"}, classOf(err))
}

// explain keeps only the class of DuckDB's error, whose text may quote a row or the query.
func (s *scan) explain(err error) string {
	if own, ok := errors.AsType[refusal](err); ok {
		return string(own)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return "it took over " + s.Timeout.String()
	}
	if column := unknownColumn.FindStringSubmatch(err.Error()); column != nil {
		return "the snapshot has no column " + column[1]
	}
	switch class := classOf(err); class {
	case "":
		return "DuckDB failed on it"
	case "Out of Memory":
		return fmt.Sprintf("it needs over %d MiB of memory", s.Memory>>20)
	case "Parser", "Binder", "Catalog":
		return "it has SQL, a function or a comparison of types that can't be run here"
	case "Conversion":
		return "a value can't be converted to the type that it needs"
	default:
		return "DuckDB failed on it: " + strings.ToLower(class) + " error"
	}
}
