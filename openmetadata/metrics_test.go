package openmetadata_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	om "tributary/openmetadata"
)

const revenue = "net_revenue"

func withMetric(t *testing.T, version string) *world {
	w := newWorld(t)
	w.Version = version
	w.catalog.Metrics = []om.Metric{{
		Name: "net_revenue", Description: "Sales less refunds.", Expression: "SUM(orders.net)", Currency: "EUR",
		Columns: map[string][]string{shared: {"net"}, raw: {"tax"}},
	}}
	return w
}

func TestMetricsArriveWithTheirLineage(t *testing.T) {
	for version, mapped := range map[string][]string{"2.0.7": nil, "2.1.0": {"net>" + revenue}} {
		w := withMetric(t, version)
		w.options.DryRun = true
		planned, traffic, err := w.try(t.Context())
		require.NoError(t, err)
		require.Empty(t, traffic.Writes)
		require.Contains(t, planned.Changes, om.Change{Verb: om.Create, Kind: "metric", Subject: revenue})

		w.options.DryRun = false
		w.push()
		metric := w.stored("metric " + revenue)
		require.Contains(t, metric.Get("metricExpression.code").Str, "SUM(orders.net)\n")
		require.Equal(t, "EUR", metric.Get("customUnitOfMeasurement").Str)
		require.Contains(t, w.edge(lakeFQN, revenue).Get("description").Str, "The metric reads: net.")
		require.Equal(t, mapped, w.mapped(lakeFQN, revenue))
	}
}

func TestMetricsFollowTheirDefinitionAndKeepPeoplesWords(t *testing.T) {
	w := withMetric(t, "2.1.0")
	w.push()
	metric := &w.catalog.Metrics[0]
	metric.Description = "After refunds."
	w.push()
	require.Equal(t, "After refunds.", w.stored("metric "+revenue).Get("description").Str)

	w.person(http.MethodPatch, "/metrics/"+w.person(http.MethodGet, "/metrics/name/"+revenue, nil).Get("id").Str, add("/description", "Ask finance."))
	require.True(t, w.edge(rawFQN, revenue).Exists())
	metric.Description, metric.Expression = "Net.", "SUM(orders.net) / 2"
	delete(metric.Columns, raw)
	w.push()
	require.Equal(t, "Ask finance.", w.stored("metric "+revenue).Get("description").Str)
	require.Contains(t, w.stored("metric "+revenue).Get("metricExpression.code").Str, "/ 2")
	require.False(t, w.edge(rawFQN, revenue).Exists())

	defined := w.catalog.Metrics
	w.catalog.Metrics = nil
	w.push()
	require.True(t, w.stored("metric "+revenue).Get("deleted").Bool())
	w.catalog.Metrics = defined
	w.push()
	require.False(t, w.stored("metric "+revenue).Get("deleted").Bool())
}

func TestSomeoneElsesMetricIsLeftAlone(t *testing.T) {
	w := withMetric(t, "2.1.0")
	for _, name := range []string{revenue, "margin"} {
		w.person(http.MethodPut, "/metrics", object{"name": name, "metricExpression": object{"language": "SQL", "code": "theirs"}})
	}
	require.Contains(t, w.push().Skipped, "metric "+revenue+": someone else has defined one of that name")
	require.Equal(t, "theirs", w.stored("metric "+revenue).Get("metricExpression.code").Str)
	require.False(t, w.stored("metric margin").Get("deleted").Bool())
}
