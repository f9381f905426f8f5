package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func trinoEvent(id int, user, cpuTime, endTime string) string {
	return fmt.Sprintf(`{"metadata":{"queryId":"q%d","query":"select 1","queryState":"FINISHED"},`+
		`"statistics":{"cpuTime":%s},"context":{"user":%q},"endTime":%q}`+"\n", id, cpuTime, user, endTime)
}

func trinoWorkspace(t *testing.T) workspace {
	w := workspace{t, t.TempDir()}
	w.write("tributary.yaml", `
currency: EUR
brands: {a: {principals: [a]}, b: {principals: [b]}}
sources: {t: {engine: trino, queries: events, monthly_cost: 100}}`)
	return w
}

func TestBadHistoryRowsStopTheRunPastOneInAThousand(t *testing.T) {
	t.Parallel()
	w := trinoWorkspace(t)
	var events strings.Builder
	for id := range 999 {
		events.WriteString(trinoEvent(id, "a", "1", "2026-03-02T00:00:00Z"))
	}
	w.write("events/a.ndjson", events.String()+trinoEvent(999, "a", "-1", "2026-03-02T00:00:00Z"))
	w.must("run")
	require.Equal(t, [][]string{{"events/a.ndjson", "1000", "a duration or size is negative"}},
		w.rows("select file, line, reason from silver.quarantine", "--region", "main"))

	w.write("events/b.ndjson", trinoEvent(1000, "a", "1", "noon"))
	code, _, stderr := w.try("run")
	require.Equal(t, exitGate, code)
	require.Contains(t, stderr, `events/b.ndjson:1: endTime "noon" is not a time`)
	require.Contains(t, stderr, "2 of 1001 rows are bad")
}

func TestOnlyTouchedMonthsAreBuiltAgain(t *testing.T) {
	t.Parallel()
	w := trinoWorkspace(t)
	w.write("events/1.ndjson", trinoEvent(1, "a", "1", "2026-01-15T00:00:00Z")+trinoEvent(2, "b", "3", "2026-01-16T00:00:00Z"))
	w.write("events/2.ndjson", trinoEvent(3, "a", "1", "2026-03-15T00:00:00Z"))
	w.must("run")
	built := func() [][]string {
		return w.rows("select row_count from gold.stages where stage = 'silver.statements' order by started_at desc limit 1")
	}

	w.write("events/3.ndjson", trinoEvent(4, "b", "1", "2026-03-20T00:00:00Z"))
	w.must("run")
	require.Equal(t, [][]string{{"2"}}, built())

	// A correction that moves a statement to another month takes it out of the first.
	w.write("events/4.ndjson", trinoEvent(2, "b", "3", "2026-03-21T00:00:00Z"))
	w.must("run")
	require.Equal(t, [][]string{{"4"}}, built())
	require.Equal(t, [][]string{{"2026-01", "a", "100.00"}, {"2026-02", "unallocated", "100.00"}, {"2026-03", "a", "20.00"}, {"2026-03", "b", "80.00"}},
		w.rows("select period, brand, amount from gold.chargeback order by all"))
}
