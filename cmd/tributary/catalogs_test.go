package main

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"tributary/internal/lake/standin"
)

const bigSnapshot = 7205759403792793601 // A float would round it.

// inRegion returns a query's rows as lines.
func (w workspace) inRegion(region, query string) (lines []string) {
	for _, row := range w.rows(query, "--region", region) {
		lines = append(lines, strings.Join(row, " "))
	}
	return lines
}

func TestARESTCatalogIsFollowedThroughFaultsRenamesAndDrops(t *testing.T) {
	t.Parallel()
	server := standin.Start(t, standin.Options{ClientID: "id", ClientSecret: "sesame", PageSize: 2})
	for i, name := range []string{"a.one", "a.two", "a.three", "a.deep.er.four", "b.five", "closed.six"} {
		server.Create(name)
		server.Append(name, bigSnapshot+int64(i), map[string]string{"total-files-size": "10"})
	}
	w := workspace{t, t.TempDir()}
	w.write("tributary.yaml", fmt.Sprintf("currency: EUR\ncatalogs: {lh: {type: rest, uri: %q, credential: 'id:sesame', skip: closed}}", server.URL))

	// Each request fails once in some way, and the tokens end early.
	var (
		asked    sync.Map
		requests atomic.Int64
		expire   sync.Once
	)
	server.Intercept(func(r *http.Request) standin.Fault {
		if _, isLoad := standin.IsLoad(r); isLoad {
			expire.Do(server.ExpireTokens)
		}
		if strings.Contains(r.URL.String(), "closed") {
			return standin.Fault{Status: http.StatusForbidden}
		}
		if _, again := asked.LoadOrStore(r.URL.String(), true); again {
			return standin.Fault{}
		}
		return []standin.Fault{{Status: 429}, {Status: 503}, {Status: 500}, {Drop: true}}[requests.Add(1)%4]
	})
	w.must("run")
	const tables = "select table_name, snapshot_id - 7205759403792793601 from aggregates.table_states order by 2"
	require.Equal(t, []string{"lh.a.one 0", "lh.a.two 1", "lh.a.three 2", "lh.a.deep.er.four 3", "lh.b.five 4"}, w.inRegion("main", tables))

	var conditional atomic.Int64
	server.Intercept(func(r *http.Request) standin.Fault {
		if r.Header.Get("If-None-Match") != "" && r.Header.Get("X-Iceberg-Access-Delegation") == "" {
			conditional.Add(1)
		}
		return standin.Fault{}
	})
	_, _, stderr := w.try("run", "--region", "main")
	require.Contains(t, stderr, "nothing new")
	require.EqualValues(t, 5, conditional.Load())

	// While a namespace can't be listed, nothing counts as dropped, and the rest is read.
	server.Rename("a.one", "b.uno")
	server.Drop("a.two")
	server.Drop("a.three")
	server.Create("a.three")
	server.Append("a.three", bigSnapshot+7, map[string]string{"total-files-size": "70"})
	server.Intercept(func(r *http.Request) standin.Fault {
		if strings.HasSuffix(r.URL.Path, "/b/tables") {
			return standin.Fault{Status: http.StatusForbidden}
		}
		return standin.Fault{}
	})
	code, _, stderr := w.try("run", "--region", "main")
	require.Equal(t, exitIncomplete, code, stderr)
	require.Contains(t, stderr, "catalog lh: list namespace b")
	require.NotContains(t, stderr, "sesame")
	require.Equal(t, []string{"lh.a.one 0", "lh.a.two 1", "lh.a.deep.er.four 3", "lh.b.five 4", "lh.a.three 7"}, w.inRegion("main", tables))

	server.Intercept(nil)
	w.must("run")
	require.Equal(t, []string{"lh.b.uno 0", "lh.a.deep.er.four 3", "lh.b.five 4", "lh.a.three 7"}, w.inRegion("main", tables))
	require.Equal(t, []string{"lh.a.three", "lh.a.two"}, w.inRegion("main", "select table_name from silver.commits where kind = 'drop' order by 1"))
	require.Equal(t, []string{"lh.a.three 70", "lh.a.two 0"},
		w.inRegion("main", "select table_name, max_by(size_bytes, period) from aggregates.table_sizes where table_name like 'lh.a.t%' group by 1 order by 1"))
}

func TestCatalogEventsNameWhoCommittedInTheirOwnRegion(t *testing.T) {
	t.Parallel()
	server := standin.Start(t, standin.Options{NoETags: true})
	for _, name := range []string{"shop.keeper", "shop.polaris", "shop.lost", "shop.kafka", "shop.crowded", "shop.uk.orders"} {
		server.Create(name)
		server.Append(name, bigSnapshot, nil)
	}
	server.Tag("shop.keeper", "verified", bigSnapshot)
	after := func(name string, delay time.Duration) time.Time {
		return time.UnixMilli(server.Metadata(name).CurrentSnapshot().TimestampMs).Add(delay)
	}
	lakekeeper := func(name, principal, update string) string {
		dot := strings.LastIndex(name, ".")
		return fmt.Sprintf(`{"specversion":"1.0","id":"019b7c00-0000-7000-8000-000000000001","type":"updateTable","tabular-id":"%s","warehouse-id":"eu",`+
			`"namespace":%q,"name":%q,"actor":"{\"type\":\"principal\",\"principal\":\"%s\"}","data":{"updates":[%s]}}`+"\n",
			server.Metadata(name).TableUUID(), name[:dot], name[dot+1:], principal, update)
	}
	polaris := func(name, principal string, delay time.Duration) string {
		return fmt.Sprintf(`eu,AFTER_UPDATE_TABLE,%d,%s,%s,"{""table_uuid"":""%s"",""table_current_snapshot_id"":""%d""}"`+"\n",
			after(name, delay).UnixMilli(), principal, name, server.Metadata(name).TableUUID(), bigSnapshot)
	}
	kafka := func(catalog, table, principal string) string {
		return fmt.Sprintf(`{"event_type":"AFTER_UPDATE_TABLE","timestamp":%q,"catalog_name":%q,"namespace":["shop"],"table_name":%q,"principal":%q}`+"\n",
			after("shop."+table, time.Second).Format(time.RFC3339Nano), catalog, table, principal)
	}
	added := `{"action":"add-snapshot","snapshot":{"snapshot-id":7205759403792793601}}`
	w := workspace{t, t.TempDir()}
	w.write("tributary.yaml", fmt.Sprintf(
		"currency: EUR\ncatalogs: {lh: {type: rest, uri: %q, region: eu, namespaces: {shop.uk: uk}, events: events, event_catalog: eu}}", server.URL))
	w.write("events/lakekeeper.ndjson", lakekeeper("shop.keeper", "ada", added)+lakekeeper("shop.uk.orders", "briton", added)+
		lakekeeper("shop.keeper", "verifier", `{"action":"set-snapshot-ref","ref-name":"verified","snapshot-id":7205759403792793601}`)+
		`{"level":"INFO","message":"started"}`+"\n"+
		`{"timestamp":"2026-01-01T02:00:00Z","event_source":"audit","decision":"denied","actor":{"principal":"intruder"},`+
		`"action":{"action_name":"commit"},"entities":[{"entity_type":"table","namespace":"shop","table":"lost"}]}`+"\n")
	w.write("events/polaris.csv", "catalog_id,event_type,timestamp_ms,principal_name,resource_identifier,additional_properties\n"+
		polaris("shop.polaris", "verifier", 9*time.Second)+polaris("shop.polaris", "bob", time.Second)+polaris("shop.lost", "verifier", time.Hour))
	messages := kafka("eu", "kafka", "cem") + kafka("other", "kafka", "stranger") + kafka("eu", "crowded", "cem") + kafka("eu", "crowded", "dee")
	w.write("events/kafka.ndjson", messages+`{"event_type":"AFT`)
	code, _, stderr := w.try("run")
	require.Zero(t, code, stderr)
	require.Contains(t, stderr, "events/kafka.ndjson:5: the row is not a valid JSON object")

	const committers = "select table_name, kind, principal, principal_basis from silver.commits where principal is not null order by all"
	require.Equal(t, []string{
		"lh.shop.kafka snapshot cem time", "lh.shop.keeper ref verifier commit", "lh.shop.keeper snapshot ada commit",
		"lh.shop.polaris snapshot bob current snapshot",
	}, w.inRegion("eu", committers))
	require.Equal(t, []string{"lh.shop.uk.orders snapshot briton commit"}, w.inRegion("uk", committers))
	require.Equal(t, []string{"lh.shop.lost intruder"}, w.inRegion("eu", "select table_name, principal from silver.catalog_requests where outcome = 'denied'"))
	require.Empty(t, w.inRegion("eu", "from bronze.iceberg_log where content similar to '.*(briton|stranger).*'"))
	require.Equal(t, []string{"1"}, w.inRegion("uk", "select count(*) from bronze.iceberg_log where kind = 'event'"))

	const logged = "select count(*) from bronze.iceberg_log where kind <> 'event file'"
	before := w.inRegion("eu", logged)
	w.write("events/kafka.ndjson", messages)
	_, _, stderr = w.try("run", "--region", "eu")
	require.NotContains(t, stderr, "kafka.ndjson")
	require.Equal(t, before, w.inRegion("eu", logged))

	w.write("tributary.yaml", strings.Replace(w.read("tributary.yaml"), ", event_catalog: eu", "", 1))
	code, _, stderr = w.try("run", "--region", "eu")
	require.Equal(t, exitIncomplete, code)
	require.Contains(t, stderr, "set `event_catalog` to one of eu, other")
}
