package main

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"tributary/internal/lake"
	"tributary/internal/policy/token/issuer"
)

const shopModel = `version: "0.1.1"
semantic_model:
  - name: shop
    datasets:
      - name: orders
        source: lh.shop.orders
        primary_key: [id]
        fields:
          - {name: id, expression: {dialects: [{dialect: ANSI_SQL, expression: id}]}}
          - {name: email, expression: {dialects: [{dialect: ANSI_SQL, expression: email}]}}
          - {name: town, expression: {dialects: [{dialect: ANSI_SQL, expression: town}]}}
    metrics:
      - {name: revenue, expression: {dialects: [{dialect: ANSI_SQL, expression: SUM(orders.net)}]}}
      - {name: sold, expression: {dialects: [{dialect: ANSI_SQL, expression: COUNT(*)}]}}
      - {name: buyers, expression: {dialects: [{dialect: ANSI_SQL, expression: COUNT(DISTINCT orders.email)}]}}
      - {name: adas, expression: {dialects: [{dialect: ANSI_SQL, expression: "SUM(CASE WHEN orders.email = 'ada@example.com' THEN orders.net END)"}]}}
`

const costModel = `version: "0.1.1"
semantic_model:
  - name: costs
    datasets: [{name: charges, source: gold.chargeback}]
    metrics: [{name: cost, expression: {dialects: [{dialect: ANSI_SQL, expression: SUM(charges.amount)}]}}]
`

const awkwardTown = `=L'Aquila\ --`

// newShop has three verified orders, whose total a float can't hold.
func newShop(t *testing.T, settings string) sharedTable {
	s := newSharedTable(t, "      - {name: town, logicalType: string}\ncustomProperties: [{property: readerPrincipals, value: north_bi}]\n")
	s.write("tributary.yaml", s.read("tributary.yaml")+"metrics: {models: metrics}\n"+settings)
	s.write("metrics/shop.yaml", shopModel)
	s.sell(1, `(1, 9007199254740993.01, 'Izmir'), (2, 0.10, 'Izmir'), (3, -0.20, '=L''Aquila\ --')`)
	s.verify(0)
	return s
}

func (s sharedTable) sell(day int, rows string) {
	s.commit(day, 0, "0", func(a *lake.Append) {
		a.Select = "select id::bigint as id, net::decimal(18,2) as net, 'ada@example.com' as email, town from (values " + rows + ") as sold (id, net, town)"
	})
}

type metricAPI struct {
	t       *testing.T
	url     string
	headers []string // Names and values.
}

type apiReply struct {
	gjson.Result
	status int
	text   string
	header http.Header
}

func (w workspace) serveMetrics(t *testing.T, flags ...string) metricAPI {
	return metricAPI{t: t, url: serving(t, w, append([]string{"serve"}, flags...)...)}
}

func (a metricAPI) with(headers ...string) metricAPI { a.headers = headers; return a }
func (a metricAPI) as(token string) metricAPI        { return a.with("Authorization", "Bearer "+token) }
func (a metricAPI) get(path string) apiReply         { return a.send(http.MethodGet, path, "") }
func (a metricAPI) query(text string) apiReply       { return a.get("/v1/query?" + text) }
func (a metricAPI) post(body string) apiReply        { return a.send(http.MethodPost, "/v1/query", body) }

func (a metricAPI) send(method, path, body string) apiReply {
	request, _ := http.NewRequestWithContext(a.t.Context(), method, a.url+path, strings.NewReader(body))
	for i := 0; i < len(a.headers); i += 2 {
		request.Header.Set(a.headers[i], a.headers[i+1])
	}
	request.Host, request.Close = request.Header.Get("Host"), true
	response, err := http.DefaultClient.Do(request)
	if !assert.NoError(a.t, err) {
		return apiReply{}
	}
	text, _ := io.ReadAll(response.Body)
	assert.NoError(a.t, response.Body.Close())
	return apiReply{gjson.ParseBytes(text), response.StatusCode, string(text), response.Header}
}

func (r apiReply) hasRows(t *testing.T, rows string) apiReply {
	t.Helper()
	require.Equal(t, rows, r.Get("rows").Raw, r.text)
	return r
}

func (r apiReply) isRefusal(t *testing.T, status int, words string) {
	t.Helper()
	require.Equal(t, status, r.status, r.text)
	require.Contains(t, r.Get("error").Str, words)
}

const shopTotal = `[["9007199254740992.91"]]`

func TestServeAnswersFromVerifiedSnapshots(t *testing.T) {
	t.Parallel()
	s := newShop(t, "serve: {max_rows: 2}")
	api := s.serveMetrics(t)

	first := api.query("metrics=revenue").hasRows(t, shopTotal)
	require.False(t, first.Get("cached").Bool())
	id := first.Get("snapshots.0.snapshot_id")
	require.Equal(t, gjson.String, id.Type)
	require.Positive(t, first.Get("snapshots.0.age_seconds").Int())
	require.True(t, api.post(`{"metrics": ["revenue"]}`).hasRows(t, shopTotal).Get("cached").Bool())

	table := api.query("metrics=revenue,sold&by=orders.town&format=csv")
	require.Equal(t, "orders.town,revenue,sold\n'"+awkwardTown+",-0.20,1\nIzmir,9007199254740993.11,2\n", table.text)
	require.Contains(t, table.header.Get("Tributary-Snapshot"), `"lh.shop.orders";id="`+id.Str+`";age=`)
	require.Equal(t, first.Get("spec_version").Str, table.header.Get("Tributary-Spec-Version"))

	// A value is compared, whatever it holds.
	api.query("metrics=revenue&where="+url.QueryEscape(`orders.town = "`+awkwardTown+`"`)).hasRows(t, `[["-0.20"]]`)
	api.post(`{"metrics": ["sold"], "where": [{"field": "orders.town", "op": "=", "values": ["x' OR 'a'='a"]}]}`).hasRows(t, `[["0"]]`)
	api.post(`{"metrics": ["sold"], "by": ["orders.town"], "where": [{"field": "orders.id", "op": "in", "values": [7, "8"]}]}`).hasRows(t, `[]`)
	for body, words := range map[string]string{
		`{"metrics": ["revenu"]}`:                 `did you mean "revenue"`,
		`{"metrics": "revenue"}`:                  "`metrics`",
		`{"metrics": ["revenue"], "filters": []}`: `unknown field "filters"`,
		`{"metrics": ["revenue"]} {}`:             "follows",
		`{}`:                                      "at least one metric",
		`{"metrics": ["sold"], "by": ["orders.town || 'x'"]}`:                                            "orders.town",
		`{"metrics": ["sold"], "where": [{"field": "orders.id", "op": "=", "values": ["1 or true"]}]}`:   "1 or true",
		`{"metrics": ["sold"], "where": [{"field": "orders.id", "op": "= 1 or id =", "values": ["1"]}]}`: "= 1 or id =",
		`{"metrics": ["sold"], "where": [{"field": "orders.town", "op": "=", "values": [["Izmir"]]}]}`:   "a value must be",
	} {
		api.post(body).isRefusal(t, http.StatusBadRequest, words)
	}
	api.query("metrics=sold&were=orders.id=1").isRefusal(t, http.StatusBadRequest, `did you mean "where"`)
	api.query("metrics=sold&where=orders.town=100%").isRefusal(t, http.StatusBadRequest, "read the address")
	api.send(http.MethodPost, "/v1/query?where=orders.id=1", `{"metrics": ["sold"]}`).isRefusal(t, http.StatusBadRequest, "body")
	api.post(strings.Repeat(" ", 300_000)).isRefusal(t, http.StatusRequestEntityTooLarge, "256 KiB")
	api.query("metrics=sold&by=orders.id").isRefusal(t, http.StatusUnprocessableEntity, "the limit is 2")
	api.query("metrics=sold&by=orders.id&limit=1").hasRows(t, `[["1","1"]]`)
	api.query("metrics=sold&by=orders.email").isRefusal(t, http.StatusForbidden, "personal")
	require.Equal(t, `["orders.id","orders.town"]`, api.get("/v1/metrics").Get("models.0.metrics.0.dimensions").Raw)

	for _, header := range [][]string{{"Host", "shop.example.com"}, {"Origin", "https://example.com"}, {"Sec-Fetch-Site", "cross-site"}, {"X-Forwarded-For", "192.0.2.1"}} {
		for _, path := range []string{"/v1/query?metrics=revenue", "/mcp"} {
			require.Equal(t, http.StatusForbidden, api.with(header...).get(path).status, header)
		}
	}

	s.sell(2, "(4, 1.00, 'Bursa')")
	api.query("metrics=revenue").hasRows(t, shopTotal)
	s.verify(0)
	var callers sync.WaitGroup
	for range 12 {
		callers.Go(func() { assert.Equal(t, `[["9007199254740993.91"]]`, api.query("metrics=revenue").Get("rows").Raw) })
	}
	callers.Wait()

	s.write("lake/metric.verdicts/"+first.Get("spec_version").Str+".json", `{"engines": [{"name": "pool", "different": 1, "differences": [{"metric": "sold"}]}]}`)
	api.query("metrics=revenue").isRefusal(t, http.StatusConflict, "pool disagrees")
	require.Contains(t, api.get("/v1/metrics").Get("models.0.unavailable").Str, "blocked")
}

func TestServeAppliesThePolicyBeforeTheCache(t *testing.T) {
	t.Parallel()
	const north = "a-long-token-for-north"
	s := newShop(t, fmt.Sprintf("serve: {tokens: {north_bi: {token_file: north}}}\npolicy: {group: 'group_*', tokens: {issuer: %q, audience: %s, jwks_file: keys}}\n",
		issuer.Name, issuer.Audience))
	login := issuer.New(t)
	s.write("keys", login.Keys())
	s.write("north", north+"\r\n")
	s.write("metrics/costs.yaml", costModel)
	s.must("run")
	api := s.serveMetrics(t)
	group, stranger := api.as(login.Token("group_finance", nil)), api.as(login.Token("south_bi", nil))

	api.as(north).query("metrics=revenue").hasRows(t, shopTotal)
	require.True(t, group.query("metrics=revenue").hasRows(t, shopTotal).Get("cached").Bool())
	for _, name := range []string{"revenue", "sold", "cost"} {
		stranger.query("metrics="+name).isRefusal(t, http.StatusForbidden, "south_bi may not")
	}
	// The group gets totals, and not the rows or personal values that a reader has just been given.
	for query, words := range map[string]string{"metrics=revenue&by=orders.id": "whole key", "metrics=revenue&where=orders.id=2": "whole key", "metrics=adas": "email is personal"} {
		require.Equal(t, http.StatusOK, api.as(north).query(query).status)
		group.query(query).isRefusal(t, http.StatusForbidden, words)
	}
	group.query("metrics=buyers").hasRows(t, `[["1"]]`)
	require.NotContains(t, stranger.query("metrics=revenu").text, "revenue")
	require.Equal(t, "[]", stranger.get("/v1/metrics").Get("models").Raw)
	require.Equal(t, `["shop"]`, api.as(north).get("/v1/metrics").Get("models.#.name").Raw)
	require.Equal(t, http.StatusOK, group.query("metrics=cost").status)

	api.query("metrics=revenue").isRefusal(t, http.StatusUnauthorized, "send a token")
	api.as(north+"x").get("/mcp").isRefusal(t, http.StatusUnauthorized, "not a JWT")
	api.as(login.Token("north_bi", map[string]any{"exp": 1})).query("metrics=revenue").isRefusal(t, http.StatusUnauthorized, "expired")
	withPassword := metricAPI{t: t, url: strings.Replace(api.url, "//", "//powerbi:"+north+"@", 1)}
	withPassword.query("metrics=revenue").hasRows(t, shopTotal)
	s.serveMetrics(t, "--as", "south_bi").query("metrics=revenue").isRefusal(t, http.StatusForbidden, "south_bi may not")
}

func TestServeHasLimits(t *testing.T) {
	t.Parallel()
	w := workspace{t, t.TempDir()}
	const settings = "currency: EUR\nsources: {pool: {engine: trino, queries: events}}\nmetrics: {models: shop.yaml}\n"
	w.write("shop.yaml", strings.Replace(shopModel, "lh.shop.orders", "select 1 as id, 1 as net, 'a' as email, 'b' as town", 1))
	for more, words := range map[string]string{
		"":                                "set `serve.tokens`",
		"serve: {tokens: {north: short}}": "under 16 characters",
		"serve: {timeout: 30}":            "tributary.yaml:4",
	} {
		w.write("tributary.yaml", settings+more)
		code, _, stderr := w.try("serve", "--listen", ":0")
		require.Equal(t, exitUsage, code)
		require.Contains(t, stderr, words)
	}
	w.write("tributary.yaml", settings+"serve: {timeout: 1ns}")
	w.serveMetrics(t).query("metrics=revenue").isRefusal(t, http.StatusGatewayTimeout, "no answer within 1ns")
}
