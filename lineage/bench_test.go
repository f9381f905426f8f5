package lineage_test

import (
	"fmt"
	"strings"
	"testing"

	"tributary/lineage"
)

// benchmarkCases times one statement in each iteration.
func benchmarkCases(b *testing.B, pattern string, run func(*publicCase, *lineage.Dialect)) {
	cases := publicCases(b, pattern)
	caseDialects := make([]*lineage.Dialect, len(cases))
	size := 0
	for i, c := range cases {
		caseDialects[i] = dialectNamed(b, c.Dialect)
		size += len(c.SQL)
	}
	b.SetBytes(int64(size / len(cases)))
	b.ReportAllocs()
	for i := 0; b.Loop(); i = (i + 1) % len(cases) {
		run(cases[i], caseDialects[i])
	}
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "statements/s")
}

func analyse(sql string, d *lineage.Dialect, catalog lineage.Catalog) (last lineage.Result, err error) {
	statements, err := lineage.Parse(sql, d)
	for _, s := range statements {
		last = s.Resolve(catalog)
	}
	return last, err
}

func BenchmarkTPCDS(b *testing.B) {
	benchmarkCases(b, "tpcds.jsonl", func(c *publicCase, d *lineage.Dialect) { _, _ = analyse(c.SQL, d, c) })
}

func BenchmarkCoverage(b *testing.B) {
	benchmarkCases(b, "coverage-*.jsonl", func(c *publicCase, d *lineage.Dialect) { _, _ = analyse(c.SQL, d, c) })
}

func BenchmarkMask(b *testing.B) {
	for _, set := range []string{"tpcds", "coverage"} {
		b.Run(set, func(b *testing.B) {
			var masked []byte
			benchmarkCases(b, set+"*.jsonl", func(c *publicCase, d *lineage.Dialect) { masked = d.Mask(masked[:0], c.SQL) })
		})
	}
}

func joined(n int, separator string, item func(i int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, separator)
}

func numbered(format string) func(int) string {
	return func(i int) string { return fmt.Sprintf(format, i, i+1) }
}

// largeStatements grow with n, and their edges are simple to count.
var largeStatements = []struct {
	name  string
	n     int
	sql   func(n int) string
	edges func(n int) int
}{
	{"in list", 100_000, func(n int) string {
		return "select a from t where b in (" + joined(n, ", ", numbered("%[1]d")) + ")"
	}, func(int) int { return 2 }},
	{"rows", 100_000, func(n int) string {
		return "insert into t values " + joined(n, ", ", numbered("(%d, '%d')"))
	}, func(int) int { return 0 }},
	{"disjunction", 20_000, func(n int) string {
		return "select 1 from t where " + joined(n, " or ", numbered("a = %[1]d"))
	}, func(int) int { return 1 }},
	{"columns", 2000, func(n int) string {
		list := joined(n, ", ", numbered("c%[1]d"))
		return "insert into u (" + list + ") select " + list + " from (select " + list + " from t) s"
	}, func(n int) int { return n }},
	{"unions", 2000, func(n int) string {
		return joined(n, " union all ", numbered("select a from t%[1]d"))
	}, func(n int) int { return n }},
	{"chain", 200, func(n int) string {
		return "with c0 as (select a, b from t), " + joined(n, ", ", numbered("c%[2]d as (select a + 1 as a, b from c%[1]d)")) +
			fmt.Sprintf(" select * from c%d", n)
	}, func(int) int { return 2 }},
	{"diamonds", 200, func(n int) string {
		return "with c0 as (select a, b from t), " +
			joined(n, ", ", numbered("c%[2]d as (select x.a + y.a as a, x.b from c%[1]d x join c%[1]d y on x.b = y.b)")) +
			fmt.Sprintf(" select * from c%d", n)
	}, func(int) int { return 3 }},
	{"star diamonds", 200, func(n int) string {
		return "with c0 as (select * from t), " +
			joined(n, ", ", numbered("c%[2]d as (select * from c%[1]d x, c%[1]d y union all select * from c%[1]d)")) +
			fmt.Sprintf(" select a from c%d", n)
	}, func(int) int { return 1 }},
}

// BenchmarkScaling shows about the same MB/s at each size if time is linear.
func BenchmarkScaling(b *testing.B) {
	for _, large := range largeStatements {
		for _, n := range []int{large.n / 4, large.n, large.n * 4} {
			b.Run(fmt.Sprintf("%s/%d", large.name, n), func(b *testing.B) {
				sql := large.sql(n)
				b.SetBytes(int64(len(sql)))
				for b.Loop() {
					if _, err := analyse(sql, lineage.Snowflake, nil); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
