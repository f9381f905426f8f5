package main

import (
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"tributary/fixtures"
	"tributary/openmetadata/standin"
)

// pushing is a workspace that pushes to a stand-in.
type pushing struct {
	workspace
	server   *standin.Server
	settings string // tributary.yaml, up to where more keys of openmetadata may follow.
}

func startPushing(t *testing.T, w workspace) pushing {
	server := standin.New()
	if schemas := filepath.Join("..", "..", "..", "shared", "data", "openmetadata"); fileExists(schemas) {
		var err error
		server.Schemas, err = standin.LoadSchemas(schemas)
		require.NoError(t, err)
	}
	listening := httptest.NewServer(server)
	t.Cleanup(listening.Close)
	p := pushing{w, server, fmt.Sprintf("%s\nopenmetadata:\n  url: %s/api\n  token_file: token\n  writes_per_second: 60000\n", w.read("tributary.yaml"), listening.URL)}
	w.write("token", standin.BotToken+"\n")
	w.write("tributary.yaml", p.settings)
	return p
}

func fileExists(path string) bool { _, err := os.Stat(path); return err == nil }

// stored returns the things on the server whose keys start a certain way, under the rest of Tributary's own spelling.
func (p pushing) stored(prefix string) map[string]gjson.Result {
	found := map[string]gjson.Result{}
	for key, value := range p.server.Snapshot() {
		if rest, ok := strings.CutPrefix(key, prefix); ok {
			found[asInGold(rest)] = gjson.Parse(value)
		}
	}
	return found
}

func asInGold(fqn string) string {
	return strings.ReplaceAll(strings.ToLower(fqn), "lakehouse.default.", "lakehouse.")
}

func (p pushing) column(query string) (values []string) {
	for _, row := range p.rows(query) {
		values = append(values, row[0])
	}
	slices.Sort(values)
	return values
}

func bodiesOf(requests []standin.Request) string {
	var all strings.Builder
	for _, request := range requests {
		fmt.Fprintln(&all, request.Path, string(request.Body))
	}
	return all.String()
}

func TestPushOfTheDemo(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	_, err := fixtures.Write(t.Context(), dir, fixtures.Options{Statements: 3000, Seed: 1, End: time.Date(2026, time.March, 31, 0, 0, 0, 0, time.UTC)})
	require.NoError(t, err)
	p := startPushing(t, workspace{t, dir})
	code, _, stderr := p.try("run", "--as-of", "2026-03-31")
	require.Zero(t, code, stderr)
	require.NotContains(t, stderr, "left out")
	first := p.server.TakeTraffic()
	require.Empty(t, first.Invalid)

	var edges, mappings, ownEdges []string
	for ends, edge := range p.stored("edge ") {
		if _, target, _ := strings.Cut(ends, " -> "); !strings.Contains(target, ".") {
			continue // It is a metric.
		}
		if strings.HasPrefix(ends, "tributary.lake.") {
			ownEdges = append(ownEdges, strings.ReplaceAll(ends, "tributary.lake.", ""))
			continue
		}
		edges = append(edges, ends)
		for _, mapping := range edge.Get("columnsLineage").Array() {
			for _, from := range mapping.Get("fromColumns").Array() {
				mappings = append(mappings, asInGold(from.Str+" -> "+mapping.Get("toColumn").Str))
			}
		}
	}
	require.Greater(t, len(mappings), 500)
	require.ElementsMatch(t, p.column("select lower(from_table || ' -> ' || to_table) from gold.table_lineage"), edges)
	require.ElementsMatch(t, p.column("select distinct from_table || ' -> ' || to_table from gold.pipeline_lineage where from_table <> to_table"), ownEdges)
	require.ElementsMatch(t, p.column(
		"select lower(concat(from_table, '.', from_column, ' -> ', to_table, '.', to_column)) from gold.column_lineage where kind = 'direct'"), mappings)

	const lasting = " table_name not like '%__dbt_tmp' and table_name not like '%#%' and table_name not ilike '%.information_schema.%' "
	usage, tables := p.stored("usage "), p.stored("table ")
	for _, row := range p.rows(`select lower(day || ' of ' || table_name), sum(statements) from gold.table_usage
		where day > (select max(day) - 90 from gold.table_usage) and` + lasting + "group by all") {
		require.Equal(t, row[1], usage[row[0]].Raw, row[0])
	}
	for _, row := range p.rows("select lower(table_name), arg_max(total_amount, period)::decimal(20, 2) from gold.table_cost where" + lasting + "group by all") {
		require.Equal(t, row[1], fmt.Sprintf("%.2f", tables[row[0]].Get("extension.tributaryMonthlyCost").Num), row[0])
	}
	for _, row := range p.rows("select lower(table_name), column_name from gold.personal_columns") {
		require.Equal(t, "PII.Sensitive", tables[row[0]].Get(`columns.#(name=="`+row[1]+`").tags.0.tagFQN`).Str, row)
	}
	require.Len(t, p.stored("dataContract "), len(p.rows("select * from gold.contract_status")))
	require.Equal(t, "Success", p.stored("testCase ")["tributary.lake.gold.table_lineage.group_no_loops"].Get("testCaseResult.testCaseStatus").Str)

	// By default no SQL and no user leaves a region.
	sent := bodiesOf(first.Writes)
	require.NotContains(t, strings.ToLower(sent), "select ")
	for _, row := range p.rows("select distinct user_name from silver.statements where user_name is not null", "--region", "eu") {
		require.NotContains(t, strings.ToLower(sent), strings.ToLower(row[0]))
	}
	require.Empty(t, p.rows("select * from aggregates.shared_queries", "--region", "eu"))

	p.must("push")
	require.Empty(t, p.server.TakeTraffic().Writes)

	p.write("tributary.yaml", p.settings+"  sql_regions: uk\n")
	p.must("run", "--as-of", "2026-03-31")
	require.Equal(t, []string{"thistle_snowflake", "wren_bigquery"}, p.column("select distinct source from gold.shared_queries where source not like 'trino%'"))
	require.Len(t, p.stored("query "), len(p.rows("select distinct sql_text from gold.shared_queries where reason = 'top'")))
	require.NotEmpty(t, p.stored("cost "))
	require.Empty(t, p.server.TakeTraffic().Invalid)
}

const shopHistory = `2026-03-02 10:00:00.000 UTC,"ayla","dwh",1,"[local]",65f1.1,1,"INSERT",2026-03-02 10:00:00 UTC,3/1,0,LOG,00000,` +
	`"duration: 900.0 ms  statement: insert into mart (net, who) select gross, buyer from orders where buyer = 'Deniz'",,,,,,,,,"psql","client backend",,0
`

func TestPushOfAShop(t *testing.T) {
	t.Parallel()
	w := workspace{t, t.TempDir()}
	w.write("tributary.yaml", "currency: EUR\nsources:\n  shop: {engine: postgres, queries: log.csv, monthly_cost: 100}\n")
	w.write("log.csv", shopHistory)
	code, _, stderr := w.try("push")
	require.Equal(t, exitUsage, code)
	require.Contains(t, stderr, "nowhere to push")

	// A failed push leaves the run published.
	p := startPushing(t, w)
	p.write("tributary.yaml", p.settings+"  sql_regions: [main]\n")
	p.server.SetFaults(func(request standin.Request) (fault standin.Fault) {
		if request.Path == "/lineage" && strings.Contains(string(request.Body), "shop.dwh") {
			fault.Status = http.StatusForbidden
		}
		return fault
	})
	code, stdout, stderr := p.try("run", "--as-of", "2026-03-31")
	require.Equal(t, exitIncomplete, code, stderr)
	require.Contains(t, stdout, "100.00")
	require.Contains(t, stderr, "write edge shop.dwh.public.orders -> shop.dwh.public.mart: 403")
	require.Contains(t, stderr, "Run `tributary push`")
	require.NotContains(t, stdout+stderr, standin.BotToken)
	require.NotEmpty(t, p.files("reports/2026-03"))

	p.server.SetFaults(nil)
	p.server.TakeTraffic()
	require.Equal(t, "create  edge             shop.dwh.public.orders -> shop.dwh.public.mart\n", p.must("push", "--dry-run"))
	require.Empty(t, p.server.TakeTraffic().Writes)
	p.must("push")
	edge := func() gjson.Result { return p.stored("edge ")["shop.dwh.public.orders -> shop.dwh.public.mart"] }
	// OpenMetadata 15063: an insert's columns go by position.
	require.Equal(t, `[{"fromColumns":["shop.dwh.public.orders.gross"],"toColumn":"shop.dwh.public.mart.net"},`+
		`{"fromColumns":["shop.dwh.public.orders.buyer"],"toColumn":"shop.dwh.public.mart.who"}]`, edge().Get("columnsLineage").Raw)
	require.Equal(t, "insert into mart(net, who) select gross, buyer from orders where buyer = ?", edge().Get("sqlQuery").Str)
	require.NotRegexp(t, "Deniz|ayla", p.server.Snapshot())

	// A night with nothing new has only itself to tell of.
	p.server.TakeTraffic()
	p.must("run", "--as-of", "2026-03-31")
	writes := p.server.TakeTraffic().Writes
	require.Len(t, writes, 1, bodiesOf(writes))
	require.Equal(t, "/pipelines/tributary.run/status", writes[0].Path)

	otherPush := flock.New(p.path("lake/group/push.lock"))
	require.NoError(t, otherPush.Lock())
	code, _, stderr = p.try("push")
	require.Equal(t, exitIncomplete, code)
	require.Contains(t, stderr, "another push")
	require.NoError(t, otherPush.Close())

	// OpenMetadata 23183: a push doesn't load the log. It needs none of a region's statements.
	require.NoError(t, os.RemoveAll(p.path("lake/main/silver")))
	require.NoError(t, os.RemoveAll(p.path("lake/main/bronze")))
	// Opting out holds from the next push, and in the group's lake from its next run.
	p.write("tributary.yaml", p.settings)
	p.must("push")
	require.False(t, edge().Get("sqlQuery").Exists())
	p.must("run", "--group", "--as-of", "2026-03-31")
	require.Empty(t, p.rows("select * from gold.shared_queries"))

	require.NoError(t, fs.WalkDir(os.DirFS(p.dir), "lake", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			require.NotContains(t, p.read(name), standin.BotToken, name)
		}
		return err
	}))
}

func TestPushOfJoinsAndOfAStoppedRun(t *testing.T) {
	t.Parallel()
	w := workspace{t, t.TempDir()}
	w.write("tributary.yaml", "currency: EUR\nsources:\n  shop: {engine: postgres, queries: \"*.csv\"}\n")
	yesterday := time.Now().UTC().AddDate(0, 0, -1).Format(time.DateOnly) // The server takes only recent joins.
	w.write("log.csv", strings.NewReplacer("2026-03-02", yesterday, "from orders", "from orders join people using (buyer)").Replace(shopHistory))
	w.must("run")
	p := startPushing(t, w)
	p.write("bad.csv", strings.Replace(shopHistory, "2026-03-02 10:00:00.000", "2026-03-45 10:00:00.000", 1))
	code, _, stderr := p.try("run")
	require.Equal(t, exitGate, code, stderr)
	require.Empty(t, p.server.TakeTraffic().Requests)

	p.must("push")
	require.Equal(t, "1", p.stored("joins ")[yesterday+" with shop.dwh.public.people of shop.dwh.public.orders"].Raw)
	require.Equal(t, "Failed", p.stored("pipeline ")["tributary.run"].Get("pipelineStatus.executionStatus").Str)
	require.True(t, slices.ContainsFunc(slices.Collect(maps.Values(p.stored("testCase "))), func(testCase gjson.Result) bool {
		return strings.HasSuffix(testCase.Get("testCaseResult.result").Str, "The run was stopped.")
	}))
}

func TestPushSettings(t *testing.T) {
	t.Parallel()
	const url = `url: "http://127.0.0.1:1", `
	for settings, want := range map[string]string{
		`token: s3cret`:                                     "needs a `url`",
		url + `token: s3cret, token_file: t`:                "either `token` or `token_file`",
		`url: "http://me:s3cret@127.0.0.1:1", token: t`:     "with no user or query",
		`url: "127.0.0.1:1", token: t`:                      "must look like",
		url + `token: "s3cret s3cret"`:                      "has spaces",
		url + `token: "${TRIBUTARY_NO_SUCH_TOKEN}"`:         "is not set",
		url + `token_file: s3cret`:                          "read `token_file`: no such file",
		url + `token: s3cret, sql_regions: [man]`:           `did you mean "main"`,
		url + `token: s3cret, concurrency: 0`:               "from 1 to 65535",
		url + `token: s3cret, services: {shop: "glue..db"}`: "is not a service",
		url + `tokn: s3cret`:                                `did you mean "token"`,
	} {
		w := workspace{t, t.TempDir()}
		w.write("tributary.yaml", "currency: EUR\nsources: {shop: {engine: postgres, queries: log.csv}}\nopenmetadata: {"+settings+"}\n")
		code, _, stderr := w.try("push")
		require.Equal(t, exitUsage, code, settings)
		require.Contains(t, stderr, want)
		require.NotContains(t, stderr, "s3cret")
	}
}
