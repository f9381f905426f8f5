package benchmarks

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"tributary/ingest"
	"tributary/internal/config"
	"tributary/internal/dialect"
	"tributary/internal/duck"
	"tributary/internal/lake"
	"tributary/internal/metric"
	"tributary/internal/pipeline"
	"tributary/internal/policy"
	"tributary/internal/serve"
)

const servedToken = "a-token-for-the-benchmark"

var servedFiles = map[string]string{
	config.FileName: `
currency: EUR
contracts: contract.yaml
catalogs: {lh: {type: sqlite, path: lh/catalog.db}}
metrics: {models: model.yaml}
policy: {group: finance}
serve: {cache: 0, tokens: {finance: ` + servedToken + `}}`,
	"contract.yaml": `
apiVersion: v3.1.0
kind: DataContract
id: orders
version: 1.0.0
status: active
servers: [{server: lh, type: trino, host: example.com, port: 443, catalog: iceberg, schema: shop}]
schema: [{name: orders, properties: [{name: placed}, {name: country}, {name: gross}, {name: refund}]}]`,
	"model.yaml": `
version: "0.1.1"
semantic_model:
  - name: shop
    datasets:
      - name: orders
        source: lh.shop.orders
        fields:
          - {name: day, dimension: {is_time: true}, expression: {dialects: [{dialect: ANSI_SQL, expression: placed}]}}
          - {name: country, expression: {dialects: [{dialect: ANSI_SQL, expression: country}]}}
    metrics: [{name: net_revenue, expression: {dialects: [{dialect: ANSI_SQL, expression: SUM(orders.gross - orders.refund)}]}}]`,
}

// BenchmarkServe sets a request over HTTP, with a token, the policy and no cache, beside its SQL on a
// bare DuckDB over the same files. The two take turns, and are compared by median and in all.
func BenchmarkServe(b *testing.B) {
	const turns = 31
	workspace := tenMillionOrders(b)
	metrics, err := pipeline.OpenMetrics(workspace)
	require.NoError(b, err)
	data, _, err := pipeline.PolicyData(workspace)
	require.NoError(b, err)
	rules, err := policy.New(data)
	require.NoError(b, err)
	callers, err := serve.NewCallers(b.Context(), workspace)
	require.NoError(b, err)
	server := httptest.NewServer(serve.New(metrics, func() *policy.Policy { return rules }, workspace.Serve, log.Default()).Handler(callers.Of))
	defer server.Close()

	snapshot, err := pipeline.Verified(b.Context(), workspace, "lh.shop.orders")
	require.NoError(b, err)
	rows, err := snapshot.Rows(b.Context())
	require.NoError(b, err)
	db, err := duck.Open(b.Context())
	require.NoError(b, err)
	require.NoError(b, db.Exec(b.Context(), "set parquet_metadata_cache = true"))

	for name, by := range map[string][]string{"total": nil, "month-country": {"orders.day:month", "orders.country"}} {
		b.Run(name, func(b *testing.B) {
			request, address := metric.Request{Metrics: []string{"net_revenue"}}, server.URL+"/v1/query?metrics=net_revenue"
			for _, group := range by {
				request.By, address = append(request.By, metric.ParseGroup(group)), address+"&by="+group
			}
			resolved, err := metrics.Resolve(b.Context(), request)
			require.NoError(b, err)
			query, err := resolved.Plan.SQL(dialect.DuckDB, func(string) (string, error) { return "(" + rows.Select + ")", nil })
			require.NoError(b, err)
			fetchUncached(b, address) // Both start with the files' metadata read.
			require.NoError(b, ingest.EachTexts(b.Context(), db, query, func([]*string) error { return nil }))
			for b.Loop() {
				var bare, served []float64
				for range turns {
					started := time.Now()
					require.NoError(b, ingest.EachTexts(b.Context(), db, query, func([]*string) error { return nil }))
					between := time.Now()
					fetchUncached(b, address)
					bare, served = append(bare, between.Sub(started).Seconds()), append(served, time.Since(between).Seconds())
				}
				var bareTotal, servedTotal float64
				for i := range turns {
					bareTotal, servedTotal = bareTotal+bare[i], servedTotal+served[i]
				}
				b.ReportMetric(100*(servedTotal/bareTotal-1), "added-in-all-%")
				slices.Sort(bare)
				slices.Sort(served)
				b.ReportMetric(1000*bare[turns/2], "engine-ms")
				b.ReportMetric(1000*served[turns/2], "api-ms")
				b.ReportMetric(100*(served[turns/2]/bare[turns/2]-1), "added-%")
			}
		})
	}
	require.NoError(b, db.Close())
	require.NoError(b, metrics.Close())
}

func fetchUncached(b *testing.B, address string) {
	request, err := http.NewRequestWithContext(b.Context(), http.MethodGet, address, nil)
	require.NoError(b, err)
	request.Header.Set("Authorization", "Bearer "+servedToken)
	response, err := http.DefaultClient.Do(request)
	require.NoError(b, err)
	body, err := io.ReadAll(response.Body)
	require.NoError(b, err)
	require.NoError(b, response.Body.Close())
	require.Contains(b, string(body), `"cached":false`)
}

func tenMillionOrders(b *testing.B) *config.Config {
	dir := b.TempDir()
	for name, content := range servedFiles {
		require.NoError(b, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	warehouse, err := lake.OpenWarehouse(b.Context(), filepath.Join(dir, "lh"), "lh")
	require.NoError(b, err)
	require.NoError(b, warehouse.Append(b.Context(), lake.Append{Table: "shop.orders", At: lastDay, Select: `
		select date '2025-04-01' + (i * 365 // 10000000)::int as placed, ['DE', 'FI', 'AT', 'ES', 'GB', 'TR'][1 + (hash(i) % 6)::int] as country,
			((hash(i, 1) % 50000)::int * 0.01)::decimal(18,2) as gross, ((hash(i, 2) % 900)::int * 0.01)::decimal(18,2) as refund
		from range(10000000) as numbers (i)`}))
	require.NoError(b, warehouse.Close())
	workspace, err := config.Load(filepath.Join(dir, config.FileName))
	require.NoError(b, err)
	measure(b, workspace, lastDay) // The run verifies the table.
	return workspace
}
