package openmetadata_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	om "tributary/openmetadata"
	"tributary/openmetadata/standin"
)

func TestEverythingArrives(t *testing.T) {
	for _, version := range []string{"1.13.0", "2.0.7", "2.1.0-SNAPSHOT"} {
		w := newWorld(t)
		w.Version = version
		report := w.push()
		require.Equal(t, []int{5, 3, 6}, []int{report.Tables, report.Edges, report.Mappings})
		require.Empty(t, append(report.Dropped, report.Skipped...))

		require.Equal(t, []string{"gross>net", "id>id", "tax>net"}, w.mapped(rawFQN, lakeFQN))
		require.Equal(t, []string{"email>contact", "net>revenue"}, w.mapped(lakeFQN, mart))
		require.Contains(t, w.edge(rawFQN, lakeFQN).Get("description").Str, "sorted by: id.")
		require.Equal(t, "ViewLineage", w.edge(lakeFQN, mart).Get("source").Str)
		require.Equal(t, "Snowflake", w.stored("databaseService shop").Get("serviceType").Str)

		table := w.stored("table " + lakeFQN)
		require.Equal(t, `[12.5,"EUR","2026-03","fjell, wren","2026-03-31 02:00:00 UTC","not checked"]`, table.Get(
			"extension.[tributaryMonthlyCost,tributaryCurrency,tributaryCostPeriod,tributaryPaidBy,tributaryChangedAt,tributaryContractStatus]").Raw)
		require.Contains(t, table.Get("extension.tributaryCostHistory").Str, "| 2026-02 | 0.00 | 1.00 | the tables built from it |")
		require.Equal(t, w.catalog.Tables[shared].ChangedAt.UnixMilli(), table.Get("lifeCycle.updated.timestamp").Int())
		require.Equal(t, []string{"ayla"}, texts(table.Get("owners.#.id")))
		require.Equal(t, `["PII.Sensitive","Confirmed"]`, table.Get("columns.2.tags.0.[tagFQN,state]").Raw)
		require.Equal(t, "Suggested", w.table(mart).Get("columns.1.tags.0.state").Str)

		require.EqualValues(t, 7, w.stored("usage "+daysAgo(2)+" of "+rawFQN).Int())
		require.EqualValues(t, 12, w.stored("weekly usage "+daysAgo(2)+" of "+rawFQN).Int())
		require.Equal(t, []string{daysAgo(70), daysAgo(3), daysAgo(2)}, texts(w.stored("ranked")))
		require.EqualValues(t, 4, w.stored("joins "+daysAgo(2)+" with "+peopFQN+" of "+rawFQN).Int())
		require.Equal(t, `["Approved","Queued","Tributary: not checked."]`,
			w.stored("dataContract "+lakeFQN+".dataContract_tributary").Get("[entityStatus,latestResult.status,latestResult.message]").Raw)
		require.Equal(t, "Success", w.stored("testCase tributary.lake.gold.costs.eu_grain").Get("testCaseResult.testCaseStatus").Str)
		require.Equal(t, "Successful", w.stored("pipeline tributary.run").Get("pipelineStatus.executionStatus").Str)
	}
}

func TestADryRunPlansWhatThePushDoes(t *testing.T) {
	w := newWorld(t)
	for night := range 2 {
		w.options.DryRun = true
		plan, traffic, err := w.try(t.Context())
		require.NoError(t, err)
		require.Empty(t, traffic.Writes)
		require.NotEmpty(t, plan.Changes)
		w.options.DryRun = false
		require.Equal(t, plan, w.push(), "night %d", night)

		w.catalog.Tables[mart].Columns = append(w.catalog.Tables[mart].Columns, "note")
		w.catalog.Tables[raw].Reads[2].Statements++
		w.catalog.Edges = []om.Edge{{From: shared, To: mart, Columns: mappings("note", "note")}}
	}
}

func TestOthersTablesAreMatchedAndKept(t *testing.T) {
	w := newWorld(t)
	w.catalog.Naming.Services = map[string]string{"lake": "glue.main"}
	const theirs = "Glue.Main.SALES.Orders"
	w.ingest(theirs, "ID", "EMAIL", "Amount")
	types := w.person(http.MethodGet, "/metadata/types/name/table", nil).Get("id").Str
	text := object{"id": w.person(http.MethodGet, "/metadata/types/name/string", nil).Get("id").Str, "type": "type"}
	w.person(http.MethodPut, "/metadata/types/"+types, object{"name": "steward", "description": "Who.", "propertyType": text})
	team := w.person(http.MethodPost, "/teams", object{"name": "finance", "teamType": "Group"}).Get("id").Str
	for path, value := range map[string]any{
		"/extension": object{"steward": "Deniz"}, "/owners": []object{{"id": team, "type": "team"}}, "/lifeCycle": object{"updated": object{"timestamp": 1700000000000}},
		"/columns/1/tags/-": object{"tagFQN": "PII.NonSensitive", "source": "Classification", "labelType": "Manual", "state": "Confirmed"},
	} {
		w.person(http.MethodPatch, "/tables/"+w.id(theirs), add(path, value))
	}
	const kept = "[description,columns,owners,lifeCycle,extension.steward]"
	before := w.table(theirs).Get(kept).Raw

	w.push()
	require.Equal(t, before, w.table(theirs).Get(kept).Raw)
	require.Equal(t, "fjell, wren", w.table(theirs).Get("extension.tributaryPaidBy").Str)
	require.NotContains(t, w.Snapshot(), "databaseService glue")
	require.Equal(t, `["Failed","Tributary: not checked. The table lacks: net."]`,
		w.stored("dataContract "+theirs+".dataContract_tributary").Get("latestResult.[status,message]").Raw)
}

func TestAnothersContractStays(t *testing.T) {
	w := newWorld(t)
	w.ingest(lakeFQN, "id", "net", "email")
	w.person(http.MethodPut, "/dataContracts", object{"name": "theirs", "entity": w.ref(lakeFQN)})
	require.Equal(t, []string{"the contract of " + lakeFQN + ": it has another, and a table can have only one"}, w.push().Skipped)
	require.False(t, w.stored("dataContract "+lakeFQN+".dataContract_theirs").Get("latestResult").Exists())
}

func TestOurOwnFactsFollowGold(t *testing.T) {
	w := newWorld(t)
	w.push()
	const contractKey = "dataContract " + lakeFQN + ".dataContract_tributary"
	contractID := w.person(http.MethodGet, "/dataContracts/entity?entityId="+w.id(lakeFQN), nil).Get("id").Str
	w.person(http.MethodPatch, "/dataContracts/"+contractID, add("/termsOfUse", "Ask first."))
	w.person(http.MethodPost, "/teams", object{"name": "sales", "teamType": "Group"})

	table, later := w.catalog.Tables[shared], w.catalog.Stages[0].Started.Add(24*time.Hour)
	table.Costs, table.ChangedAt = nil, later
	table.Contract.Version, table.Contract.Status, table.Contract.Owners = "2.0.0", "failed", []string{"ayla", "sales", "nobody"}
	w.catalog.Checks[0].Failures, w.catalog.Checks[0].At = 3, later
	w.catalog.Stages = append(w.catalog.Stages, om.Stage{Lake: "uk", Started: later, Finished: later})
	w.catalog.Tables[raw].Joins[0].Statements = 9
	w.catalog.Edges[0].SQL = ""
	require.Equal(t, []string{"owners that are no user or team on the server: nobody"}, w.push().Skipped)

	require.Equal(t, []string{"sales"}, texts(w.stored("table "+lakeFQN).Get("owners.#.id")))
	require.False(t, w.table(lakeFQN).Get("extension.tributaryMonthlyCost").Exists())
	require.Equal(t, later.UnixMilli(), w.table(lakeFQN).Get("lifeCycle.updated.timestamp").Int())
	require.Equal(t, `["sales.orders 2.0.0","Ask first.","Failed"]`, w.stored(contractKey).Get("[displayName,termsOfUse,latestResult.status]").Raw)
	require.Equal(t, "Offending rows: 3. The run was stopped.", w.stored("testCase tributary.lake.gold.costs.eu_grain").Get("testCaseResult.result").Str)
	require.Equal(t, `["Failed",["Successful","Failed"]]`, w.stored("pipeline tributary.run").Get("pipelineStatus.[executionStatus,taskStatus.#.executionStatus]").Raw)
	require.EqualValues(t, 9, w.stored("joins "+daysAgo(2)+" with "+peopFQN+" of "+rawFQN).Int())
	require.False(t, w.edge(rawFQN, lakeFQN).Get("sqlQuery").Exists())
}

func TestDeletionsAreRepaired(t *testing.T) {
	byName := func(w *world, collection, fqn string) string {
		return collection + "/" + w.person(http.MethodGet, collection+"/name/"+fqn, nil).Get("id").Str + "?hardDelete=true"
	}
	for name, path := range map[string]func(*world) string{
		"an edge":         func(w *world) string { return w.edgePath(rawFQN, lakeFQN) },
		"edges by source": func(w *world) string { return "/lineage/table/" + w.id(lakeFQN) + "/type/QueryLineage" },
		"a table, softly": func(w *world) string { return "/tables/" + w.id(lakeFQN) },
		"a table":         func(w *world) string { return byName(w, "/tables", lakeFQN) },
		"a service":       func(w *world) string { return byName(w, "/services/databaseServices", "shop") },
		"a test case": func(w *world) string {
			return byName(w, "/dataQuality/testCases", "tributary.lake.gold.costs.eu_grain")
		},
		"a contract":         func(w *world) string { return byName(w, "/dataContracts", lakeFQN+".dataContract_tributary") },
		"a pipeline service": func(w *world) string { return byName(w, "/services/pipelineServices", "tributary") },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.push()
			whole := w.comparable()
			w.person(http.MethodDelete, path(w), nil)
			require.NotEqual(t, whole, w.comparable())
			w.push()
			require.Equal(t, whole, w.comparable())
		})
	}
}

func TestAnothersDeletedTableStaysDeleted(t *testing.T) {
	w := newWorld(t)
	w.push()
	w.ingest(peopFQN, "id", "email")
	w.person(http.MethodDelete, "/tables/"+w.id(peopFQN), nil)
	report := w.push()
	require.Empty(t, report.Changes)
	require.Contains(t, report.Skipped[0], peopFQN+": it is marked as deleted")
	require.Len(t, report.Dropped, 1)
}

func TestNames(t *testing.T) {
	w := newWorld(t)
	w.catalog = &om.Catalog{Naming: w.catalog.Naming}
	w.catalog.Naming.Services = map[string]string{"bq.eu-prod": "bq_eu.eu-prod", "bq.eu-prod.old": `bq_eu.eu-prod."v1.2"`}
	names := map[string]string{
		`shop.db.raw."orders"`: "shop.DB.RAW.orders", raw: rawFQN, "shop.db.raw.MixedCase": "shop.DB.RAW.MixedCase",
		`shop.db.raw."a.b"`: `shop.DB.RAW."a.b"`, "lake.a.b.t": `lake.default."a.b".t`, "pg.t": "pg.default.default.t",
		"bq.eu-prod.d.t": "bq_eu.eu-prod.d.t", "bq.eu-prod.d.T": "bq_eu.eu-prod.d.T", "bq.eu-prod.old.t": `bq_eu.eu-prod."v1.2".t`,
		"bq.p&q=1.d.50% şube/#1?": "bq.p&q=1.d.50% şube/#1?",
	}
	for name := range names {
		*w.catalog.Table(name) = om.Table{Columns: []string{"a.b", "x>y", "A.B"}, ChangedAt: time.Now()}
	}
	w.catalog.Table("bq.p.d.a::b")
	require.Equal(t, []string{`table "bq.p.d.a::b": OpenMetadata doesn't allow such a name`}, w.push().Skipped)
	for _, fqn := range names {
		require.Equal(t, []string{fqn + `."a.b"`}, texts(w.table(fqn).Get("columns.#.fullyQualifiedName")))
	}
}

func TestTwoNamesForOneTableAddUp(t *testing.T) {
	w := newWorld(t)
	w.catalog.Naming.Services = map[string]string{people: rawFQN}
	require.Len(t, w.push().Skipped, 1)
	require.Equal(t, []string{"email>email", "gross>net", "id>id", "tax>net"}, w.mapped(rawFQN, lakeFQN))
	require.EqualValues(t, 11, w.stored("usage "+daysAgo(2)+" of "+rawFQN).Int())
}

func TestAnAmbiguousNameIsReportedAndItsEdgesKept(t *testing.T) {
	w := newWorld(t)
	w.ingest("bq.prod.marts.revenue", "revenue", "contact")
	w.push()
	w.ingest("bq.prod.marts.REVENUE", "revenue")
	report := w.push()
	require.Empty(t, report.Changes)
	require.Equal(t, []string{"table " + mart + ": several names differ from it only in case; map it in `services`"}, report.Skipped)
}

func TestLoadIsBounded(t *testing.T) {
	w := newWorld(t)
	w.Latency, w.PageSize, w.options.Concurrency = time.Millisecond, 100, 4
	w.catalog = &om.Catalog{}
	for i := range 250 {
		w.catalog.Table(fmt.Sprint("pg.db.s.t", i))
	}
	_, first, err := w.try(t.Context())
	require.NoError(t, err)
	bulk := 0
	for _, write := range first.Writes {
		if strings.HasPrefix(write.Path, "/tables") {
			require.Equal(t, "/tables/bulk", write.Path)
			bulk++
		}
	}
	require.Equal(t, 3, bulk)
	report, second, err := w.try(t.Context())
	require.NoError(t, err)
	require.Equal(t, 250, report.Tables)
	require.Empty(t, second.Writes)
	require.LessOrEqual(t, second.MostAtOnce, 4)
}

// Only lower bounds are timed, which a slow machine can't break.
func TestWritesArePacedAndRetryAfterIsObeyed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.options.WritesPerSecond = 19
	started := time.Now()
	_, traffic, err := w.try(t.Context())
	require.NoError(t, err)
	require.GreaterOrEqual(t, time.Since(started), time.Duration(len(traffic.Writes)-2)*time.Second/19)

	w.failOnce("/system/version", standin.Fault{Status: http.StatusTooManyRequests, RetryAfter: "1"})
	started = time.Now()
	w.push()
	require.GreaterOrEqual(t, time.Since(started), time.Second)
}
