package main

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"
)

func exampleHolding(t *testing.T) workspace {
	w := workspace{t, filepath.Join(t.TempDir(), "holding")}
	require.NoError(t, os.CopyFS(w.dir, os.DirFS(shared(t, "examples/holding"))))
	return w
}

func (w workspace) expected(name string) [][]string {
	rows, err := csv.NewReader(strings.NewReader(w.read("expected/" + name))).ReadAll()
	require.NoError(w.t, err)
	return rows[1:]
}

func (w workspace) requireExpectedAnswers() {
	require.Equal(w.t, w.expected("bills.csv"),
		w.rows("select period, source, sum(amount) from gold.chargeback where period = '2026-03' group by all order by all"))
	require.ElementsMatch(w.t, w.expected("column_lineage.csv"),
		w.rows("select from_table, from_column, to_table, to_column from gold.column_lineage where kind = 'direct'"))

	got := w.rows("select period, source, brand, category, amount from gold.chargeback where period = '2026-03'")
	for keyLength, tolerance := range map[int]string{3: "0.01", 4: "0.02"} {
		gaps := map[string]decimal.Decimal{}
		for sign, rows := range map[int64][][]string{1: got, -1: w.expected("chargeback.csv")} {
			for _, row := range rows {
				key := strings.Join(row[:keyLength], " ")
				gaps[key] = gaps[key].Add(decimal.RequireFromString(row[4]).Mul(decimal.NewFromInt(sign)))
			}
		}
		for key, gap := range gaps {
			require.True(w.t, gap.Abs().LessThanOrEqual(decimal.RequireFromString(tolerance)), "%s is off by %s", key, gap)
		}
	}
}

func TestExampleHolding(t *testing.T) {
	t.Parallel()
	w := exampleHolding(t)
	w.must("run")
	w.requireExpectedAnswers()

	const personal = "canary.person"
	for _, file := range append(w.files("reports"), w.files("lake/group")...) {
		require.NotContains(t, strings.ToLower(w.read(file)), personal, file)
	}
	// Parquet is compressed, so the rows are searched too: the group's, and all that it can open.
	for _, region := range []string{"", "eu", "uk", "tr"} {
		for _, table := range w.rows("select schema || '.' || name from (show all tables)", "--region", region) {
			if region == "" || strings.HasPrefix(table[0], "aggregates.") || table[0] == "silver.shapes" {
				query := fmt.Sprintf("select count(*) from %s as t where t::varchar ilike '%%%s%%'", table[0], personal)
				require.Equal(t, [][]string{{"0"}}, w.rows(query, "--region", region), table[0])
			}
		}
	}
}

func TestExampleHoldingRegionByRegion(t *testing.T) {
	t.Parallel()
	w := exampleHolding(t)
	for i, region := range []string{"tr", "eu", "uk"} {
		code, _, stderr := w.try("run", "--group")
		require.Equal(t, []int{exitGate, exitIncomplete, exitIncomplete}[i], code) // With one region, the others are missing.
		require.Contains(t, stderr, "region "+region+" has not been published")
		w.must("run", "--region", region)
		for _, private := range []string{"bronze", "silver", "gold"} {
			require.NoError(t, os.RemoveAll(w.path(filepath.Join("lake", region, private))))
		}
	}
	require.NoError(t, os.RemoveAll(w.path("exports")))
	w.must("run", "--group")
	w.requireExpectedAnswers()
}

func TestRealExportsMeetTheirControlTotals(t *testing.T) {
	t.Parallel()
	w := workspace{t, t.TempDir()}
	w.write("tributary.yaml", strings.ReplaceAll(`
currency: EUR
rates: [DATA/exports/ecb-eurofxref-hist.csv, DATA/exports/ecb-eurofxref-daily.csv]
contracts: DATA/odcs/examples-*
sources:
  pg13: {engine: postgres, queries: DATA/exports/postgres-13.csvlog.csv, monthly_cost: 100 EUR}
  pg15: {engine: postgres, queries: DATA/exports/postgres-15.csvlog.csv, timezone: Europe/Berlin}
  pg15_both: {engine: postgres, queries: DATA/exports/postgres-15.*log.*}
  pg15_json: {engine: postgres, queries: DATA/exports/postgres-15.jsonlog.json}
  pg18: {engine: postgres, queries: DATA/exports/postgres-18.csvlog.csv}
  pg18_json: {engine: postgres, queries: DATA/exports/postgres-18.jsonlog.json}
  cnpg: {engine: postgres, queries: DATA/exports/pgbadger-cloudnativepg.ndjson}
  trino: {engine: trino, queries: DATA/exports/trino-434-query-completed.ndjson}
  trino_lake: {engine: trino, queries: DATA/exports/trino-434-iceberg-events.ndjson, mounts: {lake: lakehouse}}
  dollars: {engine: trino, queries: march.ndjson, monthly_cost: 1000 USD}
catalogs:
  lakehouse: {type: files, path: DATA/exports/trino-434-iceberg.metadata.json}
  samples: {type: files, path: DATA/iceberg}
`, "DATA", shared(t, "data")))
	w.write("march.ndjson", `{"metadata":{"queryId":"q","queryState":"FINISHED"},"endTime":"2026-03-02T00:00:00Z"}`)
	w.must("run", "--as-of", "2027-02-01")
	region := []string{"--region", "main"}

	require.Empty(t, w.rows("from silver.quarantine", region...))
	require.Equal(t, [][]string{
		{"pg13", "518955000"}, {"pg15", "241861000"}, {"pg15_both", "241861000"}, {"pg15_json", "241861000"},
		{"pg18", "226543000"}, {"pg18_json", "226543000"}, {"trino", "1218000000"},
	}, w.rows("select source, sum(weight) from silver.statements where source like 'pg%' or source = 'trino' group by 1 order by 1", region...))
	require.Equal(t, [][]string{{"120"}}, w.rows("select count(weight) from silver.history_rows where source = 'cnpg'", region...))
	require.Equal(t, [][]string{{"2027-01-02 15"}},
		w.rows("select distinct strftime(ended_at, '%Y-%m-%d %H') from silver.statements where source like 'pg%'", region...))
	require.Subset(t, w.rows("select from_table, to_table from gold.table_lineage"), [][]string{
		{"pg15.dwh.sales.orders", "pg15.dwh.sales.daily"},
		{"lakehouse.sales.orders", "lakehouse.sales.customer_revenue"},
		{"trino.memory.default.revenue", "trino.memory.default.top_revenue"},
	})

	var sum, days decimal.Decimal
	history, err := os.ReadFile(shared(t, "data/exports/ecb-eurofxref-hist.csv"))
	require.NoError(t, err)
	for line := range strings.Lines(string(history)) {
		if strings.HasPrefix(line, "2026-03") {
			sum, days = sum.Add(decimal.RequireFromString(strings.Split(line, ",")[1])), days.Add(decimal.NewFromInt(1))
		}
	}
	require.Equal(t, [][]string{{days.Shift(3).Div(sum).StringFixed(2)}}, w.rows("select bill from gold.reconciliation where source = 'dollars'"))

	require.Equal(t, [][]string{{"5", "5"}}, w.rows(
		"select count(*), count(statement_source) from silver.commits where catalog_name = 'lakehouse' and kind = 'snapshot'", region...))
	require.Subset(t, w.rows("select distinct table_name, kind from silver.commits where catalog_name = 'samples'", region...), [][]string{
		{"samples.mydb.mytable", "snapshot"}, {"samples.mydb.mytable", "ref"}, {"samples.default.legacy_v1", "snapshot"}, {"samples.test.location", "schema"},
	})
}

func TestTheRealFOCUSSampleMeetsItsControlTotal(t *testing.T) {
	t.Parallel()
	w := workspace{t, t.TempDir()}
	w.write("tributary.yaml", "currency: USD\nsources: {cloud: {engine: trino, focus: "+shared(t, "data/exports/focus-1.0-sample.csv")+"}}")
	w.must("run")
	require.Equal(t, [][]string{{"0.683220275450", "2"}}, w.rows("select sum(billed_amount), count(*) from gold.reconciliation"))
}
