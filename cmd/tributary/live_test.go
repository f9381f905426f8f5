package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tributary/ingest/standin"
)

func TestLiveNights(t *testing.T) {
	t.Parallel()
	c := newClouds(t)
	w := c.live
	c.work("2025-12-29", 3)
	c.work("2026-02-24", 12)
	c.serve()
	faults := standin.Faults{Throttled: 1, ExpiresAfter: 3}
	c.misbehave(map[string]standin.Faults{"sf": faults, "bq": faults, "dbx": faults})
	w.must("run", "--region", "main", "--as-of", "2026-03-08")
	for source, server := range c.servers {
		require.Zero(t, server.Pending(), source)
	}
	require.Equal(t, [][]string{{"2026-02", "3"}, {"2026-03", "3"}},
		w.rows("select period, count(distinct source) from silver.charges group by 1 order by 1", "--region", "main"))
	c.asked(t)

	// The same rows in another order are not stored again.
	const loads = "select count(*), sum(row_count) from bronze.files"
	before := w.rows(loads, "--region", "main")
	w.must("run", "--region", "main", "--as-of", "2026-03-08")
	require.Equal(t, before, w.rows(loads, "--region", "main"))
	require.Contains(t, c.asked(t), "query_history\nwhere end_time >= '2026-03-04'")

	// Weeks later, bills were restated and withdrawn, and the engines have forgotten some old statements.
	c.work("2026-03-20", 2)
	change := func(view string, at int, old, restated string) {
		c.views[view][at] = strings.Replace(c.views[view][at], old, restated, 1)
	}
	change("sf/usage_in_currency_daily", 6, `"25.15"`, `"99.99"`)
	change("bq/export", 6, "25.156", "0.5")
	c.views["sf/usage_in_currency_daily"] = slices.Delete(c.views["sf/usage_in_currency_daily"], 9, 12)
	c.views["bq/export"] = slices.Delete(c.views["bq/export"], 9, 12)
	c.addUsage("retraction", "2026-02-24", "2026-03-09", "-25.156")
	c.serve()
	c.servers["bq"].Set("jobs", slices.Delete(slices.Clone(c.views["bq/jobs"]), 39, 43))
	w.must("run", "--as-of", "2026-04-02", "--backfill", "2025-12-30..2025-12-31")
	require.Equal(t, c.expected(t), chargebackOf(w))
	require.Contains(t, c.asked(t), "invoice.month >= '202512' and invoice.month < '202601'")

	require.NoError(t, os.Remove(w.path("key.p8")))
	const charges = "select * from silver.charges order by all"
	before = w.rows(charges, "--region", "main")
	w.must("run", "--region", "main", "--rebuild")
	require.Equal(t, before, w.rows(charges, "--region", "main"))
	require.Empty(t, c.asked(t))
}

func TestLiveSourceComesWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	c := newClouds(t)
	w := c.live
	w.write("tributary.yaml", strings.ReplaceAll(w.read("tributary.yaml"), "retries: 1", "retries: 0"))
	misses := func(sources ...string) {
		t.Helper()
		code, _, stderr := w.try("run", "--region", "main", "--as-of", "2026-03-10")
		require.Equal(t, 4, code, stderr)
		for source := range c.servers {
			require.Equal(t, slices.Contains(sources, source), strings.Contains(stderr, "source "+source+": fetch"), stderr)
		}
	}
	c.work("2026-03-01", 9)
	c.serve()
	c.misbehave(map[string]standin.Faults{"sf": {Denied: "query_attribution_history"}, "bq": {Denied: "export"}})
	misses("sf", "bq")
	require.Equal(t, [][]string{{"dbx"}}, w.rows("select source from bronze.files union select source from bronze.watermarks", "--region", "main"))
	c.misbehave(nil)
	w.must("run", "--region", "main", "--as-of", "2026-03-19") // The views lag by ten days.
	const bronze = "select * from bronze.files order by load_id"
	good := w.rows(bronze, "--region", "main")

	c.work("2026-03-10", 9)
	c.serve()
	c.misbehave(map[string]standin.Faults{"sf": {Broken: "usage_in_currency_daily"}, "bq": {Broken: "export"}, "dbx": {Broken: "usage"}})
	misses("sf", "bq", "dbx")
	c.misbehave(map[string]standin.Faults{"sf": {Hollow: "usage_in_currency_daily"}, "bq": {Hollow: "export"}, "dbx": {Denied: "list_prices"}})
	misses("sf", "bq", "dbx")
	c.misbehave(map[string]standin.Faults{"dbx": {Throttled: 100}})
	c.servers["sf"].Set("usage_in_currency_daily", nil)
	c.servers["bq"].Set("export", nil)
	misses("sf", "bq", "dbx")
	require.Equal(t, good, w.rows(bronze, "--region", "main"))

	c.misbehave(nil)
	c.serve()
	w.must("run", "--as-of", "2026-03-20")
	require.Equal(t, c.expected(t), chargebackOf(w))
}

func TestLiveBesideFiles(t *testing.T) {
	t.Parallel()
	c := newClouds(t)
	w := c.live
	c.work("2026-01-30", 5)
	for name, rows := range c.views {
		w.write(name+"/rows.json", strings.Join(rows, "\n"))
	}
	w.write("tributary.yaml", strings.NewReplacer(
		"engine: snowflake", "engine: snowflake\n    queries: sf/query_history\n    metering: sf/warehouse_metering_history\n    bill: sf/usage_in_currency_daily\n    attribution: sf/query_attribution_history",
		"engine: bigquery", "engine: bigquery\n    queries: bq/jobs\n    bill: bq/export",
		"engine: databricks", "engine: databricks\n    queries: dbx/history\n    usage: dbx/usage\n    prices: dbx/list_prices",
		"private_key_file: key.p8", "token: "+standin.Secret, "credentials_file: account.json", "token: "+standin.Secret, "client_secret:", "token:",
	).Replace(w.read("tributary.yaml")))
	c.views["sf/usage_in_currency_daily"] = slices.Delete(c.views["sf/usage_in_currency_daily"], 5, 6)
	c.views["bq/export"] = slices.Delete(c.views["bq/export"], 5, 6)
	c.addUsage("late", "2026-01-30", "2026-02-03", "4")
	c.work("2026-02-04", 1)
	c.serve()
	w.must("run", "--as-of", "2026-03-01")
	require.Equal(t, c.expected(t), chargebackOf(w))
}

func TestLiveColumnsExpandStars(t *testing.T) {
	t.Parallel()
	c := newClouds(t)
	w := c.live
	c.add("sf/query_history", `{"query_id":"q","query_text":"create table dw.mart.copy as select * from dw.raw.orders","user_name":"north","warehouse_size":null,"execution_status":"SUCCESS","end_time":"2026-03-02T10:00:00Z","execution_time":1}`)
	column := func(table, name string, position int) {
		c.add("sf/columns", `{"table_catalog":"DW","table_schema":"RAW","table_name":%q,"column_name":%q,"ordinal_position":%d}`, table, name, position)
		c.serve()
	}
	column("ORDERS", "ID", 1)
	column("ORDERS", "TOTAL", 2)
	column("SHOPS", "ID", 1)
	w.must("run", "--region", "main", "--as-of", "2026-03-03")
	column("ORDERS", "ADDED_LATER", 3)
	w.must("run", "--region", "main", "--as-of", "2026-03-03")
	require.Equal(t, [][]string{{"sf.dw.raw.orders", "id"}, {"sf.dw.raw.orders", "total"}}, w.rows("select from_table, to_column from aggregates.column_edges order by all", "--region", "main"))
	require.Equal(t, [][]string{{"ORDERS", "2"}, {"SHOPS", "1"}}, w.rows("select table_name, count(*) from bronze.engine_columns group by 1 order by 1", "--region", "main"))
}

func TestLiveSignIn(t *testing.T) {
	t.Parallel()
	c := newClouds(t)
	w := c.live
	c.servers["bq"].Misbehave(standin.Faults{Hangs: true})
	w.write("tributary.yaml", strings.NewReplacer(
		"retries: 1", "retries: 0", "private_key_file: key.p8", "token: hunter2", "client_secret: "+standin.Secret, "token: hunter2",
		"credentials_file: account.json", "token: hunter2, timeout: 100ms",
	).Replace(w.read("tributary.yaml"))+`
  plain: {engine: databricks, live: {url: "ftp://localhost", http_path: /sql, token: hunter2}}
  far: {engine: postgres, region: far, live: {url: "${NOT_ON_THIS_MACHINE}"}}
`)
	code, _, stderr := w.try("run", "--region", "main")
	require.Equal(t, 4, code, stderr)
	for _, cause := range []string{"the token *** is invalid", "no answer within 100ms", "403", "`url` must start with https://"} {
		require.Contains(t, stderr, cause)
	}
	require.NotContains(t, stderr, "hunter2")
	require.NotContains(t, stderr, "NOT_ON_THIS_MACHINE")
	code, _, stderr = w.try("run", "--region", "far")
	require.Equal(t, 4, code, stderr)
	require.Contains(t, stderr, "${NOT_ON_THIS_MACHINE} is not set")

	if mapped, err := os.ReadFile("/proc/self/maps"); err == nil {
		require.NotContains(t, string(mapped), "mini_core")
	}
}

func TestLiveRowThatAGateRefusedIsFetchedUntilMended(t *testing.T) {
	t.Parallel()
	c := newClouds(t)
	w := c.live
	c.work("2026-02-01", 2)
	c.serve()
	c.servers["dbx"].Set("usage", append([]string{strings.Replace(c.views["dbx/usage"][0], `"SQL"`, "null", 1)}, c.views["dbx/usage"][1]))
	code, _, stderr := w.try("run", "--region", "main", "--as-of", "2026-03-20")
	require.Equal(t, 3, code, stderr)
	require.Contains(t, stderr, "live:dbx/usage/2026-02-01:1: sku_name is empty")

	// The stopped run's rows are long out of the look-back, and still count.
	c.serve()
	w.must("run", "--region", "main", "--as-of", "2026-03-21")
	require.Equal(t, [][]string{{"18"}}, w.rows("select count(*) from silver.statements", "--region", "main"))
	require.Equal(t, [][]string{{"3.69"}}, w.rows("select round(sum(amount), 2) from silver.charges where source = 'dbx'", "--region", "main"))
}

func TestLiveDoctorNamesTheMissingGrant(t *testing.T) {
	t.Parallel()
	c := newClouds(t)
	c.live.must("doctor")
	c.misbehave(map[string]standin.Faults{"sf": {Denied: "columns"}, "dbx": {Denied: "column_lineage"}})
	c.servers["bq"].Close()
	code, stdout, _ := c.live.try("doctor")
	require.Equal(t, 3, code)
	for _, cause := range []string{"not authorized to read columns", "not authorized to read column_lineage", "refused", "not tried"} {
		require.Contains(t, stdout, cause)
	}
}
