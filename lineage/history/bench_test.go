package history_test

import (
	"fmt"
	"runtime"
	"strconv"
	"testing"
	"time"

	"tributary/lineage"
	"tributary/lineage/history"
)

const million = 1_000_000

// benchmarkReplay plays a million statements, two seconds apart and ten to a
// session, and reports the memory that the process has taken from the system.
func benchmarkReplay(b *testing.B, statement func(i int) (shape int, sql string)) {
	source := &history.Source{Name: "sf", Dialect: lineage.Snowflake}
	for b.Loop() {
		replay := history.NewReplay(nil, nil)
		e := history.Event{Source: source, At: epoch, Database: "DW", Schema: "STG"}
		for i := range million {
			if i%10 == 0 {
				e.Session = strconv.Itoa(i)
			}
			shape, sql := statement(i)
			e.At, e.Shape, e.SQL = e.At.Add(2*time.Second), int64(shape+1), sql
			replay.Add(e)
		}
		b.ReportMetric(float64(len(replay.Finish().Effects)), "effects")
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys>>20), "MB")
}

func cycle(texts []string) func(int) (int, string) {
	return func(i int) (int, string) { return i % len(texts), texts[i%len(texts)] }
}

// Four statements in twenty build a model the way dbt does.
func BenchmarkRepeatedShapes(b *testing.B) {
	var texts []string
	for n := range 200 {
		texts = append(texts,
			fmt.Sprintf("create table m%d__dbt_tmp as select id, sum(x) as x from raw.t%d group by id", n, n),
			fmt.Sprintf("alter table m%d rename to m%d__dbt_backup", n, n),
			fmt.Sprintf("alter table m%d__dbt_tmp rename to m%d", n, n),
			fmt.Sprintf("drop table m%d__dbt_backup", n),
			fmt.Sprintf("insert into mart.t%d select * from m%d where x > 0", n, n),
		)
		for q := range 15 {
			texts = append(texts, fmt.Sprintf("select m.id, d.c%d from m%d m join dim.d%d d on m.id = d.id", q, n, q))
		}
	}
	benchmarkReplay(b, cycle(texts))
}

// Every session passes its rows through a temporary table.
func BenchmarkTemporaryTables(b *testing.B) {
	var texts []string
	for n := range 200 {
		texts = append(texts,
			fmt.Sprintf("create temporary table t as select id, x from raw.t%d", n),
			fmt.Sprintf("insert into mart.t%d select * from t", n),
			"drop table t",
		)
		for q := range 7 {
			texts = append(texts, fmt.Sprintf("select c%d from mart.t%d", q, n))
		}
	}
	benchmarkReplay(b, cycle(texts))
}

func BenchmarkDistinctShapes(b *testing.B) {
	benchmarkReplay(b, func(i int) (int, string) {
		return i, fmt.Sprintf("select a.id, sum(b.x) as total_%d from t%d a join d%d b on a.id = b.id group by 1", i, i%1000, i%97)
	})
}

// The worst case: no two statements have the same effect either.
func BenchmarkDistinctEffects(b *testing.B) {
	benchmarkReplay(b, func(i int) (int, string) {
		return i, fmt.Sprintf("select a.id, b.x from t%d a join d%d b on a.id = b.id", i%1000, i/1000)
	})
}
