package benchmarks

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"tributary/openmetadata"
	"tributary/openmetadata/standin"
)

const (
	pushedTables   = 10_000
	requestLatency = 20 * time.Millisecond
	officialPython = "../.tools/venv-openmetadata/bin/python"
)

// BenchmarkPush pushes 20,000 edges between 10,000 tables to the stand-in, with the
// default settings. The official client then adds the same edges, which takes
// minutes; with -short, it adds one in twenty and its time is scaled.
func BenchmarkPush(b *testing.B) {
	for b.Loop() {
		server := standin.New()
		server.Latency = requestLatency
		listening := httptest.NewServer(server)
		catalog, edges := wideCatalog()
		push := func() (float64, standin.Traffic) {
			started := time.Now()
			report, err := openmetadata.Push(b.Context(), catalog, openmetadata.Options{URL: listening.URL, Token: standin.BotToken})
			require.NoError(b, err)
			require.Empty(b, append(report.Failures, report.Dropped...))
			return time.Since(started).Seconds(), server.TakeTraffic()
		}
		tablesSeconds, created := push()
		catalog.Edges = edges
		seconds, linked := push()
		quietSeconds, quiet := push()
		require.Empty(b, quiet.Writes)
		b.ReportMetric(tablesSeconds, "tables-s")
		b.ReportMetric(seconds, "edges-s")
		b.ReportMetric(float64(len(created.Writes)+len(linked.Writes))/float64(len(edges)), "writes/edge")
		b.ReportMetric(quietSeconds, "quiet-night-s")

		const everyHundredth = 100
		for i := 0; i < len(edges); i += everyHundredth {
			edges[i].Columns = edges[i].Columns[1:]
		}
		_, changed := push()
		b.ReportMetric(float64(len(changed.Writes))/float64(len(edges)/everyHundredth), "writes/changed-edge")

		if _, err := os.Stat(officialPython); err != nil {
			b.Log("the official client is not installed")
		} else {
			official := officialSeconds(b, listening.URL, linked.Writes)
			b.ReportMetric(official, "official-s")
			b.ReportMetric(official/seconds, "x-official")
		}
		listening.Close()
	}
}

// wideCatalog builds each table from two others, in ten databases.
func wideCatalog() (catalog *openmetadata.Catalog, edges []openmetadata.Edge) {
	name := func(i int) string {
		i %= pushedTables
		return fmt.Sprintf("warehouse.db%d.schema%d.table%d", i%10, i%100, i)
	}
	columns := strings.Fields("id day country channel gross tax net updated_at")
	var mappings []openmetadata.Mapping
	for _, column := range columns {
		mappings = append(mappings, openmetadata.Mapping{From: column, To: column})
	}
	catalog = &openmetadata.Catalog{Complete: true}
	for i := range pushedTables {
		catalog.Table(name(i)).Columns = columns
		edges = append(edges,
			openmetadata.Edge{From: name(i + 1), To: name(i), Columns: mappings[:4]},
			openmetadata.Edge{From: name(i + 137), To: name(i), Columns: mappings[4:]})
	}
	return catalog, edges
}

// officialSeconds hands the client finished requests, so it is spared every lookup.
func officialSeconds(b *testing.B, url string, writes []standin.Request) float64 {
	sample := writes
	if testing.Short() {
		sample = writes[:len(writes)/20]
	}
	var bodies []json.RawMessage
	for _, write := range sample {
		bodies = append(bodies, write.Body)
	}
	input, err := json.Marshal(bodies)
	require.NoError(b, err)
	client := exec.CommandContext(b.Context(), officialPython, "openmetadata_client.py", url, standin.BotToken)
	client.Stdin, client.Stderr = bytes.NewReader(input), os.Stderr
	output, err := client.Output()
	require.NoError(b, err)
	seconds, err := strconv.ParseFloat(strings.TrimSpace(string(output)), 64)
	require.NoError(b, err)
	return seconds * float64(len(writes)) / float64(len(sample))
}
