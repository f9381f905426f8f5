package openmetadata_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	om "tributary/openmetadata"
	"tributary/openmetadata/standin"
)

type object = standin.Object

// schemas is nil, and bodies go unvalidated, unless they lie beside the repository.
var schemas = sync.OnceValues(func() (*standin.Schemas, error) {
	const dir = "../../shared/data/openmetadata"
	if _, err := os.Stat(dir); os.IsNotExist(err) {
		return nil, nil
	}
	return standin.LoadSchemas(dir)
})

// world is a server, the people who use it, and what we would push to it.
type world struct {
	*testing.T
	*standin.Server
	catalog *om.Catalog
	options om.Options
	http    *httptest.Server
}

const (
	raw     = "shop.db.raw.orders"
	people  = "shop.db.raw.people"
	shared  = "lake.sales.orders"
	mart    = "bq.prod.marts.Revenue"
	rawFQN  = "shop.DB.RAW.ORDERS"
	peopFQN = "shop.DB.RAW.PEOPLE"
	lakeFQN = "lake.default.sales.orders"
)

func daysAgo(days int) string { return time.Now().UTC().AddDate(0, 0, -days).Format(time.DateOnly) }

func count(ago int, statements int64) om.Count {
	return om.Count{Day: daysAgo(ago), Statements: statements}
}

func mappings(names ...string) (columns []om.Mapping) {
	for pair := range slices.Chunk(names, 2) {
		columns = append(columns, om.Mapping{From: pair[0], To: pair[1]})
	}
	return columns
}

// holding has something of every kind that is pushed.
func holding() *om.Catalog {
	ran := time.Date(2026, time.March, 31, 2, 0, 0, 0, time.UTC)
	amount := decimal.RequireFromString
	return &om.Catalog{
		Naming:   om.Naming{Engines: map[string]string{"shop": "snowflake", "bq": "bigquery", "lake": om.Iceberg}},
		Currency: "EUR", Complete: true,
		Tables: map[string]*om.Table{
			raw: {
				Columns: []string{"id", "gross", "tax", "note"}, Reads: []om.Count{count(70, 1), count(3, 5), count(2, 7)},
				Joins: []om.Join{{Count: count(2, 4), With: people}, {Count: count(70, 1), With: people}, {Count: count(2, 1), With: "gone.a.b.c"}},
			},
			people: {Columns: []string{"id", "email"}, Reads: []om.Count{count(2, 4)}},
			shared: {
				Columns: []string{"id", "net", "email", "note"}, ChangedAt: ran,
				Costs:    []om.Cost{{Period: "2026-02", Total: amount("1")}, {Period: "2026-03", Own: amount("2"), Total: amount("12.499"), PaidBy: []string{"fjell", "wren"}}},
				Personal: []om.Personal{{Column: "email", Declared: true}},
				Contract: &om.Contract{ID: "sales.orders", Version: "1.0.0", Stage: "active", Owners: []string{"ayla@example.com"}, Columns: []string{"id", "net"}, Status: "not checked"},
			},
			mart:                        {Columns: []string{"revenue", "contact"}, IsView: true, Personal: []om.Personal{{Column: "contact"}}},
			"tributary.lake.gold.costs": {},
		},
		Edges: []om.Edge{
			{From: raw, To: shared, Columns: mappings("id", "id", "gross", "net", "tax", "net"), Shaping: []string{"id"}, SQL: "insert into t select ?"},
			{From: people, To: shared, Columns: mappings("email", "email")},
			{From: shared, To: mart, Columns: mappings("net", "revenue", "email", "contact")},
		},
		Queries: []om.Query{{SQL: "select ? from orders", Source: "shop", Tables: []string{raw}, Days: []om.QueryDay{{Count: count(3, 2), Amount: amount("0.25")}}}},
		Checks:  []om.Check{{Table: "tributary.lake.gold.costs", Lake: "eu", Name: "grain", Claim: "one row per day", Blocking: true, At: ran}},
		Stages:  []om.Stage{{Lake: "eu", Started: ran, Finished: ran.Add(time.Minute), Succeeded: true}},
	}
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, Server: standin.New(), catalog: holding()}
	var err error
	w.Schemas, err = schemas()
	require.NoError(t, err)
	w.PageSize = 7
	w.http = httptest.NewServer(w.Server)
	t.Cleanup(w.http.Close)
	w.options = om.Options{URL: w.http.URL, Token: standin.BotToken, WritesPerSecond: 1e6, FirstWait: time.Microsecond}
	w.person(http.MethodPost, "/users", object{"name": "ayla", "email": "ayla@example.com"})
	return w
}

func (w *world) try(ctx context.Context) (om.Report, standin.Traffic, error) {
	w.TakeTraffic()
	report, err := om.Push(ctx, w.catalog, w.options)
	return report, w.TakeTraffic(), err
}

// push expects success, and that pushing again writes nothing.
func (w *world) push() om.Report {
	w.Helper()
	report, traffic, err := w.try(w.Context())
	require.NoError(w, err)
	require.Empty(w, report.Failures)
	require.Empty(w, traffic.Invalid)
	again, traffic, err := w.try(w.Context())
	require.NoError(w, err)
	require.Empty(w, again.Changes)
	require.Empty(w, traffic.Writes)
	return report
}

func (w *world) as(token, method, path string, body any) (int, gjson.Result) {
	encoded, err := json.Marshal(body)
	require.NoError(w, err)
	request := httptest.NewRequest(method, "/api/v1"+path, bytes.NewReader(encoded))
	request.Header.Set("Authorization", "Bearer "+token)
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/json-patch+json")
	}
	response := httptest.NewRecorder()
	w.ServeHTTP(response, request)
	reply, err := io.ReadAll(response.Body)
	require.NoError(w, err)
	return response.Code, gjson.ParseBytes(reply)
}

func (w *world) person(method, path string, body any) gjson.Result {
	w.Helper()
	status, reply := w.as(standin.PersonToken, method, path, body)
	require.Less(w, status, http.StatusMultipleChoices, reply.Raw)
	return reply
}

func add(path string, value any) []object {
	return []object{{"op": "add", "path": path, "value": value}}
}

func (w *world) table(fqn string) gjson.Result {
	w.Helper()
	return w.person(http.MethodGet, "/tables/name/"+url.PathEscape(fqn)+"?include=all&fields=columns,tags,owners,extension,lifeCycle", nil)
}

func (w *world) id(fqn string) string  { w.Helper(); return w.table(fqn).Get("id").Str }
func (w *world) ref(fqn string) object { return object{"id": w.id(fqn), "type": "table"} }
func (w *world) edgePath(from, to string) string {
	return "/lineage/table/" + w.id(from) + "/table/" + w.id(to)
}

// ingest creates a table as one of the server's own connectors would.
func (w *world) ingest(fqn string, columnNames ...string) {
	parts, columns := strings.Split(fqn, "."), []object{}
	for _, name := range columnNames {
		columns = append(columns, object{"name": name, "dataType": "STRING", "description": "Typed by hand."})
	}
	w.person(http.MethodPut, "/services/databaseServices", object{"name": parts[0], "serviceType": "Snowflake"})
	w.person(http.MethodPut, "/databases", object{"name": parts[1], "service": parts[0]})
	w.person(http.MethodPut, "/databaseSchemas", object{"name": parts[2], "database": strings.Join(parts[:2], ".")})
	w.person(http.MethodPut, "/tables", object{"name": parts[3], "databaseSchema": strings.Join(parts[:3], "."), "columns": columns, "description": "Curated."})
}

func (w *world) draw(from, to string, details object) {
	w.person(http.MethodPut, "/lineage", object{"edge": object{"fromEntity": w.ref(from), "toEntity": w.ref(to), "lineageDetails": details}})
}

func columnEdge(from, to string) object { return object{"fromColumns": []string{from}, "toColumn": to} }

// stored returns one thing of the server's snapshot.
func (w *world) stored(key string) gjson.Result { return gjson.Parse(w.Snapshot()[key]) }

func (w *world) edge(from, to string) gjson.Result { return w.stored("edge " + from + " -> " + to) }

// mapped lists an edge's column mappings as from>to.
func (w *world) mapped(from, to string) (pairs []string) {
	for _, mapping := range w.edge(from, to).Get("columnsLineage").Array() {
		for _, source := range mapping.Get("fromColumns").Array() {
			pairs = append(pairs, strings.TrimPrefix(source.Str, from+".")+">"+strings.TrimPrefix(mapping.Get("toColumn").Str, to+"."))
		}
	}
	slices.Sort(pairs)
	return pairs
}

func texts(list gjson.Result) (all []string) {
	for _, item := range list.Array() {
		all = append(all, item.String())
	}
	return all
}
