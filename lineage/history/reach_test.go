package history_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"tributary/lineage"
	"tributary/lineage/history"
)

// Each job is a few statements. A to D stand for tables, T for a temporary one and
// R for what that is filled from.
var jobs = [][]string{
	{"select * from A"},
	{"select x from A join B using (k)"},
	{"insert into A select * from B"},
	{"insert into A (k, x) select k, sum(y) from B where x > 0 group by k"},
	{"create table A as select k, x from B"},
	{"create table A as select * from B"},
	{"create table A (k int, y int)"},
	{"create table if not exists A (k int, x int, y int)"},
	{"create view A as select * from B"},
	{"create materialized view A as select k from B"},
	{"refresh materialized view A"},
	{"alter table A add column z int"},
	{"truncate table A"},
	{"drop table A"},
	{"alter table A rename to B"},
	{"alter table A swap with B"},
	{"create table A as select * from C", "alter table B rename to D", "alter table A rename to B", "drop table D"},
	{"truncate table A", "insert into A select k from D", "alter table A rename to C", "alter table B rename to A", "alter table C rename to B"},
	{"create view m__dbt_tmp as select k, x from A", "insert into B select * from m__dbt_tmp"},
	{"create table n__dbt_tmp as select * from m__dbt_tmp", "insert into B select * from n__dbt_tmp"},
	{"insert into B select k from n__dbt_tmp"},
	{"alter table n__dbt_tmp rename to A"},
	{"create temporary table T as select k, x + 1 as x from R where y > 0"},
	{"insert into T (k) select k from R"},
	{"create temporary table T as select * from R"},
	{"insert into A select * from T"},
	{"alter table T rename to N"},
	{"drop table T"},
	{"set search_path = other, s"},
	{"use schema other"},
	{"<REDACTED>"},
}

var gaps = []time.Duration{0, 0, time.Second, time.Minute, time.Hour, 5 * time.Hour, 23 * time.Hour, 24 * time.Hour}

// In a history with an odd seed, temporary tables are filled from tables whose
// schemas change, and no two events share a time.
func isVolatile(seed uint64) bool { return seed%2 == 1 }

func randomHistory(seed uint64) ([]history.Event, []history.Schema) {
	rng := rand.New(rand.NewPCG(seed, 0))
	mounts := map[string]string{"db": "lake"} // So that the engines share their tables.
	sources := []*history.Source{
		{Name: "sf", Dialect: lineage.Snowflake, Database: "db", Schema: "s", Mounts: mounts},
		{Name: "pg", Dialect: lineage.Postgres, Database: "db", Schema: "s", Mounts: mounts},
	}
	records := []*history.Record{nil, nil, nil, {Reads: []lineage.Name{{"DB", "S", "A"}}, Writes: []lineage.Name{{"DB", "S", "B"}}}}
	tables := []string{"a", "b", "c", "d", "e", "other.a", "f", "g"}[:5+rng.IntN(4)]
	declared := []history.Schema{{Table: "lake.s.a", Columns: []string{"k", "x"}}}
	events := []history.Event{{Source: sources[0], At: epoch.Add(-time.Hour), SQL: "create table raw.r (k int, x int, y int)"}}
	shapes, at := shapes{}, epoch
	for at.Before(epoch.AddDate(0, 0, 30)) {
		rng.Shuffle(len(tables), func(i, j int) { tables[i], tables[j] = tables[j], tables[i] })
		filler, newName, tick := "raw.r", "s.a", time.Duration(0)
		if isVolatile(seed) {
			filler, newName, tick = tables[0], tables[0], time.Millisecond
		}
		names := strings.NewReplacer("<REDACTED>", "<REDACTED>", "T", "t", "R", filler, "N", newName,
			"A", tables[0], "B", tables[1], "C", tables[2], "D", tables[3])
		e := history.Event{Source: sources[rng.IntN(2)], Session: []string{"", "1", "2"}[rng.IntN(3)], Record: records[rng.IntN(4)]}
		job := jobs[rng.IntN(len(jobs))]
		if rng.IntN(4) == 0 {
			job = []string{strings.Join(job, "; ")}
		}
		for _, sql := range job {
			at = at.Add(tick + gaps[rng.IntN(1+rng.IntN(len(gaps)))])
			e.At, e.SQL = at, names.Replace(sql)
			e.Shape = shapes.of(e.SQL)
			events = append(events, e)
		}
		if rng.IntN(30) == 0 {
			declared = append(declared, history.Schema{Table: "lake.s.b", At: at, Columns: []string{"k", "x", "y"}[:1+rng.IntN(3)]})
		}
	}
	return events, declared
}

func replayAll(learned, declared []history.Schema, events []history.Event) ([]history.Effect, []history.Schema) {
	replay := history.NewReplay(learned, declared)
	for _, e := range events {
		replay.Add(e)
	}
	outcome := replay.Finish()
	effects := make([]history.Effect, len(events))
	for i, index := range outcome.EffectOf {
		effects[i] = outcome.Effects[index]
	}
	return effects, outcome.Learned
}

func firstFrom(events []history.Event, at time.Time) int {
	return slices.IndexFunc(events, func(e history.Event) bool { return !e.At.Before(at) })
}

func requireSameEffects(t *testing.T, seed uint64, events []history.Event, want, got []history.Effect) {
	require.Len(t, got, len(want))
	for i := range want {
		if fmt.Sprint(want[i]) != fmt.Sprint(got[i]) {
			require.Equal(t, want[i], got[i], "seed %d: %s at %s", seed, events[i].SQL, events[i].At)
		}
	}
}

var seeds = flag.Uint64("seeds", 20, "how many random histories to check")

func TestReplayFromReachEqualsReplayOfEverything(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		events, declared := randomHistory(seed)
		want, learned := replayAll(nil, declared, events)

		month := epoch.AddDate(0, 0, 12+int(seed%10))
		start := month.Add(-history.Reach)
		var known, learnedSince []history.Schema
		for _, s := range learned {
			if s.At.Before(start) {
				known = slices.DeleteFunc(known, func(k history.Schema) bool { return k.Table == s.Table && !isVolatile(seed) })
				known = append(known, s)
			} else {
				learnedSince = append(learnedSince, s)
			}
		}
		var recent []history.Event
		for _, e := range events {
			if e.SessionOnly = e.At.Before(start); !e.SessionOnly || e.Session != "" {
				recent = append(recent, e)
			}
		}
		got, relearned := replayAll(known, declared, recent)

		from := firstFrom(events, month)
		requireSameEffects(t, seed, events[from:], want[from:], got[firstFrom(recent, month):])
		require.Equal(t, learnedSince, relearned, "seed %d", seed)
	}
}

func TestEventsBeyondReachChangeNothing(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		events, declared := randomHistory(seed)
		want, _ := replayAll(nil, declared, events)
		moment := epoch.AddDate(0, 0, 10)
		got, _ := replayAll(nil, declared, events[:firstFrom(events, moment.Add(history.Reach))])
		n := firstFrom(events, moment)
		requireSameEffects(t, seed, events, want[:n], got[:n])
	}
}

func TestCacheChangesNothing(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		events, declared := randomHistory(seed)
		events = append(events, events...) // A second round meets many cached outcomes.
		for i := len(events) / 2; i < len(events); i++ {
			events[i].At = events[i].At.AddDate(0, 0, 40)
		}
		got, gotLearned := replayAll(nil, declared, events)
		for i := range events {
			events[i].Shape = int64(i + 1)
		}
		want, wantLearned := replayAll(nil, declared, events)
		requireSameEffects(t, seed, events, want, got)
		require.Equal(t, wantLearned, gotLearned, "seed %d", seed)
	}
}
