package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"tributary/internal/config"
	"tributary/internal/lake"
	"tributary/internal/metric"
	"tributary/internal/metric/answer"
	"tributary/internal/pipeline"
)

const unionWorkspace = `currency: EUR
contracts: contracts
catalogs: {lh: {type: sqlite, path: lh/catalog.db, region: eu, namespaces: {east: tr}}}
metrics:
  models: metrics
  unions:
    all.orders:
      lh.shop.orders: {values: {brand: north}}
      lh.east.orders: {values: {brand: east}, columns: {net: tutar, email: eposta}}
`

// ossieModel takes datasets as NAME=SOURCE and metrics as NAME=EXPRESSION. Each dataset has the same fields.
func ossieModel(name string, datasets, fields, metrics []string, more string) string {
	defined := func(name, sql string) string {
		return fmt.Sprintf("{name: %s, expression: {dialects: [{dialect: ANSI_SQL, expression: %q}]}}, ", name, sql)
	}
	text := "version: 0.2.0.dev0\nname: " + name + "\n" + more + "\ndatasets:\n"
	for _, dataset := range datasets {
		name, source, _ := strings.Cut(dataset, "=")
		text += fmt.Sprintf("- name: %s\n  source: %q\n  fields: [", name, source)
		for _, field := range fields {
			name, sql, _ := strings.Cut(field, "=")
			text += defined(name, sql)
		}
		text += "]\n"
	}
	text += "metrics: ["
	for _, definition := range metrics {
		name, sql, _ := strings.Cut(definition, "=")
		text += defined(name, sql)
	}
	return text + "]\n"
}

// newHolding has two orders in the EU, and one in Turkey whose columns have other names and more places.
func newHolding(t *testing.T) sharedTable {
	s := newSharedTable(t, "")
	s.write("tributary.yaml", unionWorkspace)
	s.write("contracts/east.yaml", strings.NewReplacer("id: orders", "id: east", "schema: shop", "schema: east",
		"name: net", "name: tutar", "18,2", "18,3", "name: email", "name: eposta").Replace(ordersContract))
	s.write("metrics/sales.yaml", ossieModel("sales",
		[]string{"orders=all.orders", "eu=lh.shop.orders", "tr=lh.east.orders", "renamed=select net, email as contact from lh.shop.orders",
			"mixed=select net from lh.shop.orders union all select tutar from lh.east.orders", "loose=north_pg.dwh.public.orders",
			"whole=select net, cast(o as varchar) as contact from lh.shop.orders as o", "spread=select net, #3 as contact from lh.shop.orders",
			"matched=select net, contact from (select net, columns('em.*') from lh.shop.orders) as t (net, contact)"},
		[]string{"id=id", "brand=brand", "email=email", "domain=SUBSTR(email, 5)", "contact=contact"},
		[]string{
			"net=SUM(orders.net)", "mean=AVG(orders.net)", "buyers=COUNT(DISTINCT orders.email)", "first_buyer=MIN(eu.email)",
			"both=SUM(eu.net) + SUM(tr.tutar)", "buyers_apart=COUNT(DISTINCT eu.email) + COUNT(DISTINCT tr.eposta)",
			"whole_net=SUM(whole.net)", "spread_net=SUM(spread.net)", "matched_net=SUM(matched.net)",
			"renamed_net=SUM(renamed.net)", "mixed_net=SUM(mixed.net)", "loose_net=SUM(loose.net)", "joined=SUM(eu.net * tr.tutar)",
		}, "relationships: [{name: twin, from: eu, to: tr, from_columns: [id], to_columns: [id]}]"))
	s.commit(1, 1, "10.10")
	s.commit(2, 2, "20.20")
	s.commit(3, 1, "0", func(c *lake.Append) {
		c.Table, c.Select = "east.orders", "select 1::bigint as id, -0.295::decimal(18,3) as tutar, 'ada@example.com' as eposta"
	})
	return s
}

func (s sharedTable) metrics(args ...string) string {
	return s.must(append([]string{"metric", "query", "--format", "csv", "--metrics"}, args...)...)
}

func (s sharedTable) refuses(reason string, args ...string) {
	code, stdout, stderr := s.try(append([]string{"metric", "query", "--metrics"}, args...)...)
	require.Equal(s.t, exitGate, code, stderr)
	require.Empty(s.t, stdout)
	require.Contains(s.t, stderr, reason)
}

func TestMetricsCombineOnlyAggregatesOfVerifiedSnapshots(t *testing.T) {
	t.Parallel()
	s := newHolding(t)
	s.refuses("no snapshot is verified", "net")
	s.verify(0)
	require.Equal(t, "net,mean\n30.005,10.001667\n", s.metrics("net,mean"))
	require.Equal(t, "orders.brand,net\neast,-0.295\nnorth,30.30\n", s.metrics("net", "--by", "orders.brand"))
	require.Equal(t, "both,buyers_apart\n30.005,2\n", s.metrics("both,buyers_apart"))

	s.refuses("buyers doesn't add up across regions", "buyers")
	s.refuses("would move rows between regions", "joined")
	s.refuses("list such tables under `unions`", "mixed_net")
	s.refuses("it is in no Iceberg catalog", "loose_net")
	s.refuses("lh.east.orders.eposta is personal", "net", "--by", "orders.domain")
	s.refuses("lh.shop.orders.email is personal", "renamed_net", "--by", "renamed.contact")
	s.refuses("lh.shop.orders.email is personal", "first_buyer")
	for _, dataset := range []string{"whole", "spread", "matched"} {
		code, stdout, stderr := s.try("metric", "query", "--metrics", dataset+"_net", "--by", dataset+".contact")
		assert.NotZero(t, code, stdout)
		assert.NotContains(t, stderr, "ada@")
	}

	// The writer renames a column, commits and tags. Readers keep the old figure, under the old name.
	s.asEngine(func(w *lake.Warehouse) error { return w.RenameColumn(s.ctx, "shop.orders", "net", "amount") })
	s.commit(5, 3, "40", func(c *lake.Append) {
		c.Select, c.Tag = strings.Replace(c.Select, "as net", "as amount", 1), lake.VerifiedTag
	})
	code, stdout, stderr := s.try("metric", "query", "--format", "csv", "--metrics", "renamed_net")
	require.Equal(t, "renamed_net\n30.30\n", stdout, code, stderr)
	require.Regexp(t, `spec version \w{16}\nlh.shop.orders at snapshot \d+, committed 2026-03-02T06:00:00Z, .* ago \(eu, on duckdb\)`, stderr)

	// A new contract that renames a personal column doesn't open the old snapshot's.
	s.write("contracts/orders.yaml", strings.NewReplacer("1.0.0", "2.0.0", "name: email", "name: mail").Replace(ordersContract))
	s.refuses("lh.shop.orders.email is personal", "renamed_net", "--by", "renamed.contact")

	// A region compares what it can without the others' lakes, and names the rest.
	require.NoError(t, os.RemoveAll(s.path("lake/eu")))
	code, stdout, _ = s.try("metric", "conform", "--region", "tr")
	require.Equal(t, exitIncomplete, code)
	require.Contains(t, stdout, "skipped both: lh.shop.orders is not in tr")
	require.Contains(t, stdout, "lh.east.orders at snapshot")
	require.NotContains(t, stdout, "skipped net")
	require.Contains(t, stdout, "duckdb: north_pg.dwh.public.orders: no snapshot is verified")
	require.NotContains(t, stdout, "lh.shop.orders at")
}

func TestAResolvedRequestKeepsItsSnapshots(t *testing.T) {
	t.Parallel()
	s := newHolding(t)
	s.verify(0)
	workspace, err := config.Load(s.path("tributary.yaml"))
	require.NoError(t, err)
	metrics, err := pipeline.OpenMetrics(workspace)
	require.NoError(t, err)
	request := metric.Request{Metrics: []string{"net"}}
	before, err := metrics.Resolve(s.ctx, request)
	require.NoError(t, err)
	encoded, err := json.Marshal(before.Provenance)
	require.NoError(t, err)
	require.Contains(t, string(encoded), fmt.Sprintf(`"snapshot_id":"%d"`, before.Snapshots[0].ID))

	all := []*answer.Resolved{before}
	for id := 3; id < 5; id++ {
		s.commit(id+1, id, "100")
		s.verify(0)
		resolved, err := metrics.Resolve(s.ctx, request)
		require.NoError(t, err)
		require.NotEqual(t, before.Key, resolved.Key)
		all = append(all, resolved)
	}
	var group errgroup.Group
	got := make([]string, 4*len(all))
	for i := range got {
		group.Go(func() error {
			found, err := metrics.Run(s.ctx, all[i%len(all)], answer.Limits{})
			if err == nil {
				got[i] = *found.Rows[0][0]
			}
			return err
		})
	}
	require.NoError(t, group.Wait())
	for i, figure := range got {
		require.Equal(t, []string{"30.005", "130.005", "230.005"}[i%len(all)], figure)
	}

	_, err = metrics.Run(s.ctx, before, answer.Limits{Time: time.Nanosecond})
	require.ErrorIs(t, err, context.DeadlineExceeded)
	request.By = []metric.Group{{Field: "orders.id"}}
	long, err := metrics.Resolve(s.ctx, request)
	require.NoError(t, err)
	_, err = metrics.Run(s.ctx, long, answer.Limits{Rows: 3})
	require.Equal(t, &answer.Refusal{Kind: answer.TooManyRows, Reason: "the result has 4 rows, and the limit is 3: filter it, or group by less"}, err)
	request.Filters = []metric.Filter{{Field: "orders.email", Operator: metric.IsNull}}
	_, err = metrics.Resolve(s.ctx, request)
	require.ErrorContains(t, err, "is personal")
	require.NoError(t, metrics.Close())
}

func TestMetricsReadPublishedGoldAndNoFiles(t *testing.T) {
	t.Parallel()
	s := newSharedTable(t, "")
	s.write("tributary.yaml", s.read("tributary.yaml")+"metrics: {models: own.yaml}\n")
	s.write("figures.csv", "n\n1\n")
	s.write("own.yaml", ossieModel("own",
		[]string{"checked=gold.contract_status", "orders=lh.shop.orders", "file=select * from read_csv('" + s.path("figures.csv") + "')"}, nil,
		[]string{"per_table=SUM(orders.net) / COUNT(checked.status)", "from_file=SUM(file.n)"}, ""))
	s.commit(1, 1, "10.10")
	s.refuses("gold.contract_status is not published yet", "per_table")
	s.must("run", "--as-of", "2026-03-01")
	require.Equal(t, "per_table\n10.100000\n", s.metrics("per_table"))
	code, stdout, _ := s.try("metric", "query", "--metrics", "from_file")
	require.NotZero(t, code)
	require.Empty(t, stdout)
}
