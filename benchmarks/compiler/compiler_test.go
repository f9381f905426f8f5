// Package compiler compares the metric compiler with MetricFlow.
package compiler

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"tributary/internal/dialect"
	"tributary/internal/metric"
)

const peerPython = "../../.tools/peers/metricflow/bin/python"

var model = []byte(strings.NewReplacer("<", `expression: {dialects: [{dialect: ANSI_SQL, expression: "`, ">", `"}]}`).Replace(`
name: shop
datasets:
  - name: orders
    source: shop.orders
    primary_key: [id]
    fields:
      - {name: day, datatype: Date, <day>}
      - {name: status, <status>}
      - {name: net, <gross - refund>}
  - {name: shops, source: shop.shops, primary_key: [id], fields: [{name: country, <country>}]}
relationships: [{name: sold_in, from: orders, to: shops, from_columns: [shop_id], to_columns: [id]}]
metrics:
  - {name: revenue, <SUM(orders.net)>}
  - {name: orders, <COUNT(orders.id)>}
  - {name: buyers, <COUNT(DISTINCT orders.customer_id)>}
  - {name: basket, <revenue / orders>}
  - {name: earlier, <revenue>, custom_extensions: [{vendor_name: COMMON, data: '{"offset": "1 year"}'}]}
  - {name: growth, <revenue / earlier - 1>}
  - {name: running, <revenue>, custom_extensions: [{vendor_name: COMMON, data: '{"cumulative": "all"}'}]}
`))

type request struct{ Metrics, By []string }

// BenchmarkCompile has both load one model and write Trino's SQL for 18 requests.
// MetricFlow is timed with warm caches, by its best of three rounds in CPU time;
// Tributary, which has no cache, by its mean on the clock.
func BenchmarkCompile(b *testing.B) {
	if _, err := os.Stat(peerPython); err != nil {
		b.Skip("make bench-metrics installs MetricFlow")
	}
	var requests []request
	for _, metrics := range []string{"revenue", "buyers", "basket", "growth", "running", "revenue orders buyers basket"} {
		for _, by := range []string{"", "shops.country", "shops.country orders.status"} {
			requests = append(requests, request{strings.Fields(metrics), strings.Fields("orders.day:month " + by)})
		}
	}
	input, err := json.Marshal(requests)
	require.NoError(b, err)
	command := exec.CommandContext(b.Context(), peerPython, "metricflow_peer.py")
	command.Stdin, command.Stderr = bytes.NewReader(input), os.Stderr
	output, err := command.Output()
	require.NoError(b, err)
	var peer, own struct{ Load, Compile float64 }
	require.NoError(b, json.Unmarshal(output, &peer))

	for b.Loop() {
		started := time.Now()
		parsed, err := metric.Parse("model.yaml", model)
		require.NoError(b, err)
		loaded := time.Now()
		for _, r := range requests {
			asked := metric.Request{Metrics: r.Metrics}
			for _, by := range r.By {
				asked.By = append(asked.By, metric.ParseGroup(by))
			}
			plan, err := parsed.Plan(asked)
			require.NoError(b, err)
			_, err = plan.SQL(dialect.Trino, nil)
			require.NoError(b, err)
		}
		own.Load, own.Compile = own.Load+loaded.Sub(started).Seconds(), own.Compile+time.Since(loaded).Seconds()
	}
	report := func(step string, theirs, ours float64) {
		fmt.Printf("%-10s MetricFlow %8.3f ms, Tributary %6.3f ms: %.0fx\n", step, theirs*1000, ours*1000, theirs/ours)
	}
	rounds, count := float64(b.N), float64(len(requests))
	report("load", peer.Load, own.Load/rounds)
	report("a request", peer.Compile/count, own.Compile/rounds/count)
	require.Greater(b, peer.Compile/(own.Compile/rounds), 20.0)
}
