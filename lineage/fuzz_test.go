package lineage_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"tributary/lineage"
)

func addSeeds(f *testing.F) {
	eachLine(f, "valid", func(sql string, d *lineage.Dialect) { f.Add(sql, uint8(slices.Index(dialects, d))) })
}

// someSchemas knows the tables whose names have an odd length.
type someSchemas struct{}

func (someSchemas) Table(name lineage.Name) lineage.Table {
	table := lineage.Table{ID: name.String()}
	if len(table.ID)%2 == 1 {
		table.Columns = []string{"a", "b", "c"}
	}
	return table
}

func hasDuplicates[T comparable](items []T) bool {
	seen := map[T]bool{}
	for _, item := range items {
		seen[item] = true
	}
	return len(seen) != len(items)
}

func checkParse(t *testing.T, sql string, d *lineage.Dialect) {
	statements, err := lineage.Parse(sql, d)
	if failure, ok := errors.AsType[*lineage.SyntaxError](err); err != nil && (!ok || failure.Offset > len(sql)) {
		t.Fatalf("%s: %q: bad error %v", d.Name, sql, err)
	}
	for _, s := range statements {
		for _, catalog := range []lineage.Catalog{nil, someSchemas{}} {
			r := s.Resolve(catalog)
			if hasDuplicates(r.Reads) || hasDuplicates(r.Edges) || hasDuplicates(r.Columns) || hasDuplicates(r.Unresolved) {
				t.Fatalf("%s: %q: duplicates in %+v", d.Name, sql, r)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, sql string, dialect uint8) {
		checkParse(t, sql, dialects[int(dialect)%len(dialects)])
	})
}

// FuzzMask checks that masked text has no strings or comments left, and still parses.
func FuzzMask(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, sql string, dialect uint8) {
		d := dialects[int(dialect)%len(dialects)]
		masked := string(d.Mask(nil, sql))
		for comment := range d.Comments(masked) {
			t.Fatalf("%s: %q gives %q, with the comment %q", d.Name, sql, masked, comment)
		}
		if !strings.ContainsAny(sql, "\"`") && strings.Count(masked, "'") != strings.Count(masked, "'?") {
			t.Fatalf("%s: %q gives %q, with a string", d.Name, sql, masked)
		}
		checkParse(t, masked, d)
	})
}

// FuzzSplice joins pieces of valid statements, since changing bytes seldom gets deep into the grammar.
func FuzzSplice(f *testing.F) {
	pieces := map[*lineage.Dialect][][]string{}
	eachLine(f, "valid", func(sql string, d *lineage.Dialect) {
		spaced := strings.NewReplacer("(", " ( ", ")", " ) ", ",", " , ", ";", " ; ").Replace(sql)
		pieces[d] = append(pieces[d], strings.Fields(spaced))
	})
	f.Add(uint64(1))
	f.Fuzz(func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 0))
		for range 2000 {
			d := dialects[random.IntN(len(dialects))]
			words, donor := pieces[d][random.IntN(len(pieces[d]))], pieces[d][random.IntN(len(pieces[d]))]
			cut, from := random.IntN(len(words)), random.IntN(len(donor))
			inserted, rest := donor[from:min(from+random.IntN(4), len(donor))], words[min(cut+random.IntN(3), len(words)):]
			sql := strings.Join(slices.Concat(words[:cut], inserted, rest), " ")
			checkParse(t, sql, d)
			plain, plainErr := analyse(sql, d, nil)
			masked, maskedErr := analyse(string(d.Mask(nil, sql)), d, nil)
			if plainErr == nil && maskedErr == nil && !slices.Equal(plain.Reads, masked.Reads) {
				t.Fatalf("%s: %q reads %v, but %v once masked", d.Name, sql, plain.Reads, masked.Reads)
			}
		}
	})
}

func TestEditedStatementsNeverPanic(t *testing.T) {
	eachLine(t, "valid", func(sql string, d *lineage.Dialect) {
		words := strings.Fields(sql)
		for i := range words {
			checkParse(t, strings.Join(words[:i], " "), d)
			checkParse(t, strings.Join(slices.Concat(words[:i], words[i+1:]), " "), d)
			checkParse(t, strings.Join(slices.Concat(words[:i], []string{"*"}, words[i+1:]), " "), d)
		}
	})
}
