package lake

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/require"

	"tributary/internal/duck"
)

type bench struct {
	*testing.T
	place Place
	db    *duck.DB
	runs  int
}

// The folder's name holds what URLs, globs and partition paths each treat specially.
func newBench(t *testing.T) *bench {
	db, err := duck.Open(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return &bench{T: t, db: db, place: Place{Name: "group", Dir: filepath.Join(t.TempDir(), "it's a=b%20 100% [ş] #1?"), RunsTable: "gold.runs"}}
}

func (b *bench) start() *Writer {
	b.runs++
	w, err := OpenWriter(b.Context(), b.place, fmt.Sprint("run", b.runs))
	require.NoError(b, err)
	b.add(w, "gold.runs", "", fmt.Sprintf("select %d as run", b.runs))
	return w
}

func (b *bench) draft(w *Writer, name, partition, query string) *Draft {
	columns, err := b.db.Describe(b.Context(), query)
	require.NoError(b, err)
	draft, err := w.Draft(b.Context(), Definition{Name: name, Columns: columns, PartitionedBy: partition})
	require.NoError(b, err)
	return draft
}

func (b *bench) add(w *Writer, name, partition, query string) {
	_, err := b.draft(w, name, partition, query).Add(b.Context(), b.db, query)
	require.NoError(b, err)
}

func (b *bench) publish(w *Writer) {
	require.NoError(b, w.Publish(b.Context(), nil))
	require.NoError(b, w.Close())
}

func (b *bench) published(name string) []string {
	l, err := Open(b.Context(), b.place)
	require.NoError(b, err)
	defer func() { require.NoError(b, l.Close()) }()
	version, err := l.Read(b.Context(), name)
	require.NoError(b, err)
	rows, err := duck.Collect(b.Context(), b.db, "select cast(t as varchar) from ("+version.Select()+") t order by 1",
		func(row *string) []any { return []any{row} })
	require.NoError(b, err)
	return rows
}

// scanned reads the verified tag with iceberg-go's own reader, as another engine would.
func (b *bench) scanned(name string, filter iceberg.BooleanExpression) (rows []string) {
	l, err := Open(b.Context(), b.place)
	require.NoError(b, err)
	defer func() { require.NoError(b, l.Close()) }()
	tbl, err := l.table(b.Context(), name)
	require.NoError(b, err)
	scan, err := tbl.Scan(table.WithRowFilter(filter)).UseRef(VerifiedTag)
	require.NoError(b, err)
	_, batches, err := scan.ToArrowRecords(b.Context())
	require.NoError(b, err)
	for batch, err := range batches {
		require.NoError(b, err)
		for i := range int(batch.NumRows()) {
			var row []string
			for _, column := range batch.Columns() {
				row = append(row, column.ValueStr(i))
			}
			rows = append(rows, fmt.Sprint(row))
		}
	}
	return rows
}

func TestColumnsAfterAListKeepTheirFieldIDs(t *testing.T) {
	b := newBench(t)
	w := b.start()
	b.add(w, "gold.t", "", "select ['x'] as tags, 'left' as a, 'right' as b, -1.50::decimal(38,2) as amount")
	b.publish(w)
	require.Equal(t, []string{`[["x"] left right -1.5]`}, b.scanned("gold.t", iceberg.AlwaysTrue{}))
}

func TestPartitionsFilterAndAreReplacedFromOneOn(t *testing.T) {
	b := newBench(t)
	w := b.start()
	b.add(w, "gold.t", "period", "from (values ('2026-01', 1), ('2026-02', 2), ('2026-03', 3)) t (period, n)")
	b.publish(w)
	w = b.start()
	b.draft(w, "gold.t", "period", "select '' as period, 0 as n").DropFrom("2026-02")
	b.add(w, "gold.t", "period", "select '2026-02' as period, 20 as n")
	b.publish(w)
	require.Equal(t, []string{"{'period': 2026-01, 'n': 1}", "{'period': 2026-02, 'n': 20}"}, b.published("gold.t"))
	require.Equal(t, []string{"[2026-02 20]"}, b.scanned("gold.t", iceberg.EqualTo(iceberg.Reference("period"), "2026-02")))
}

func TestAnEmptyResultIsPublishedAndCanEmptyATable(t *testing.T) {
	b := newBench(t)
	for _, where := range []string{"false", "true", "false"} {
		w := b.start()
		b.draft(w, "gold.t", "", "select 1 as n").DropFrom("")
		b.add(w, "gold.t", "", "select 1 as n where "+where)
		b.publish(w)
		require.Equal(t, where == "true", len(b.published("gold.t")) == 1)
		require.Equal(t, where == "true", len(b.scanned("gold.t", iceberg.AlwaysTrue{})) == 1)
	}
}

func TestAnUncastSumIsRefused(t *testing.T) {
	b := newBench(t)
	w := b.start()
	defer func() { require.NoError(t, w.Close()) }()
	_, err := w.Draft(t.Context(), Definition{Name: "gold.t", Columns: []duck.Column{{Name: "n", Type: "HUGEINT"}}})
	require.ErrorContains(t, err, "gold.t.n is HUGEINT")
}

func TestOldFilesLineUpAfterColumnsChange(t *testing.T) {
	b := newBench(t)
	for _, query := range []string{"select 'old' as a, 'gone' as b", "select 'new' as c, 'kept' as a"} {
		w := b.start()
		b.add(w, "gold.t", "", query)
		b.publish(w)
	}
	require.Equal(t, []string{"{'a': kept, 'c': new}", "{'a': old, 'c': NULL}"}, b.published("gold.t"))
}

func TestARunKilledBeforeItsLastCommitLeavesNoTrace(t *testing.T) {
	b := newBench(t)
	w := b.start()
	b.add(w, "gold.t", "", "select 1 as n")
	b.publish(w)

	w = b.start()
	b.add(w, "gold.t", "", "select 2 as n")
	require.NoError(t, w.snapshotDrafts(t.Context(), map[string]int64{}))
	require.NoError(t, w.Close())
	require.Equal(t, []string{"{'n': 1}"}, b.published("gold.t"))
	require.Equal(t, []string{"[1]"}, b.scanned("gold.t", iceberg.AlwaysTrue{}))

	w = b.start()
	b.add(w, "gold.t", "", "select 3 as n")
	b.publish(w)
	require.Equal(t, []string{"{'n': 1}", "{'n': 3}"}, b.published("gold.t"))
}

func TestAnAbandonedRunKeepsOnlyWhatItIsTold(t *testing.T) {
	b := newBench(t)
	w := b.start()
	b.add(w, "gold.t", "", "select 1 as n")
	b.publish(w)
	w = b.start()
	b.add(w, "gold.t", "", "select 2 as n")
	b.add(w, "bronze.t", "", "select 2 as n")
	require.NoError(t, w.Abandon(t.Context(), func(name string) bool { return name == "bronze.t" }))
	require.NoError(t, w.Close())

	require.Equal(t, []string{"{'n': 1}"}, b.published("gold.t"))
	require.Equal(t, []string{"{'n': 2}"}, b.published("bronze.t"))
	require.Len(t, b.published("gold.runs"), 2)
	files, err := os.ReadDir(filepath.Join(b.place.Dir, "gold", "t", "data"))
	require.NoError(t, err)
	require.Len(t, files, 1)
}

func TestAMovedLakeIsReadAndRewrittenWhereItIs(t *testing.T) {
	b := newBench(t)
	w := b.start()
	b.add(w, "gold.t", "", "select 1 as n")
	b.publish(w)
	old := b.place.Dir
	b.place.Dir = filepath.Join(t.TempDir(), "moved")
	require.NoError(t, os.Rename(old, b.place.Dir))
	require.Equal(t, []string{"{'n': 1}"}, b.published("gold.t"))

	b.publish(b.start())
	require.NoDirExists(t, old)
	l, err := Open(t.Context(), b.place)
	require.NoError(t, err)
	version, err := l.Read(t.Context(), "gold.t")
	require.NoError(t, err)
	require.Equal(t, "file://"+version.files[0].path, version.files[0].recorded)
	require.NoError(t, l.Close())
}

func TestOneWriterAtATime(t *testing.T) {
	b := newBench(t)
	w := b.start()
	_, err := OpenWriter(t.Context(), b.place, "second")
	require.ErrorContains(t, err, "another run")
	require.NoError(t, w.Close())
}

func TestANewerFormatIsRefused(t *testing.T) {
	b := newBench(t)
	w := b.start()
	require.NoError(t, w.commitDrafts(t.Context(), record{Format: Format + 1}, false))
	require.NoError(t, w.Close())
	_, err := Open(t.Context(), b.place)
	require.ErrorContains(t, err, "upgrade it")
}

func TestStreamedRowsKeepNullsAcrossRowGroups(t *testing.T) {
	b := newBench(t)
	w := b.start()
	rows, err := b.draft(w, "bronze.t", "", "select '' as a, 0::bigint as n, now()::timestamp as at").NewRowWriter("a")
	require.NoError(t, err)
	for i := range rowGroupRows + 2 {
		rows.Text([]string{"", "x"}[i%2])
		rows.Integer(int64(i))
		rows.Time(time.Unix(0, 0))
		require.NoError(t, rows.EndRow())
	}
	require.NoError(t, rows.Close())
	b.publish(w)
	require.Equal(t, []string{"[(null) 100000 1970-01-01T00:00:00]"},
		b.scanned("bronze.t", iceberg.EqualTo(iceberg.Reference("n"), int64(rowGroupRows))))
	require.Len(t, b.published("bronze.t"), rowGroupRows+2)
}
