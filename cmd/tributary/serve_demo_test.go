package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func TestTheDemoServesAndPushesItsMetrics(t *testing.T) {
	t.Parallel()
	w := workspace{t, filepath.Join(t.TempDir(), "demo")}
	w.must("demo", w.dir, "--statements", "300")
	api := w.serveMetrics(t, "--as", "group_finance")

	revenue := api.query("metrics=net_revenue,orders,revenue_per_order&by=sales.brand")
	require.Equal(t, `["fjell","kiez","lodos","solera","thistle","wren"]`, revenue.Get("rows.#.0").Raw, revenue.text)
	require.Equal(t, `["eu","eu","tr","eu","uk","uk"]`, revenue.Get("snapshots.#.region").Raw)
	require.Equal(t, "EUR", revenue.Get("columns.1.currency").Str)
	billed := w.rows("select sum(bill) from gold.reconciliation")[0][0]
	require.Equal(t, billed, api.query("metrics=warehouse_cost,wasted_share").Get("rows.0.0").Str)

	p := startPushing(t, w)
	p.must("push")
	require.Empty(t, p.server.TakeTraffic().Invalid)
	stored := p.server.Snapshot()
	for edge, columns := range map[string]string{
		"lakehouse.default.lodos.daily_sales -> net_revenue":       "currency, gross_amount, refund_amount.",
		"lakehouse.default.fjell.daily_sales -> revenue_per_order": "currency, gross_amount, orders, refund_amount.",
		"tributary.lake.gold.chargeback -> wasted_share":           "amount, category.",
	} {
		require.Contains(t, gjson.Get(stored["edge "+edge], "description").Str, "The metric reads: "+columns, edge)
	}
	p.must("push")
	require.Empty(t, p.server.TakeTraffic().Writes)
}
