// Package benchmarks measures whole runs. Its figures are in docs/performance.md.
package benchmarks

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"tributary/fixtures"
	"tributary/internal/config"
	"tributary/internal/pipeline"
)

var lastDay = time.Date(2026, time.March, 31, 0, 0, 0, 0, time.UTC)

// BenchmarkRun times a first run, the same day again, and the next night with nothing new. Regions run
// side by side, so stages' seconds add up to more than the run's, and a stage's
// memory is the whole process's while it ran.
func BenchmarkRun(b *testing.B) {
	for _, statements := range []int{10_000, 1_000_000} {
		b.Run(fmt.Sprint(statements), func(b *testing.B) {
			dir := b.TempDir()
			_, err := fixtures.Write(b.Context(), dir, fixtures.Options{Statements: statements, Seed: 2, End: lastDay})
			require.NoError(b, err)
			workspace, err := config.Load(filepath.Join(dir, config.FileName))
			require.NoError(b, err)
			for b.Loop() {
				require.NoError(b, os.RemoveAll(workspace.Path(workspace.Lake)))
				first := measure(b, workspace, lastDay)
				measure(b, workspace, lastDay) // The first run's tags are news in the catalogs' logs.
				again := measure(b, workspace, lastDay)
				quiet := measure(b, workspace, lastDay.AddDate(0, 0, 1))
				b.ReportMetric(first.seconds["run"], "first-run-s")
				b.ReportMetric(first.peakMiB["run"], "peak-MiB")
				b.ReportMetric(first.seconds["run"]/floorSeconds(b, workspace.Path("exports")), "x-floor")
				b.ReportMetric(again.seconds["run"], "same-day-s")
				b.ReportMetric(quiet.seconds["run"], "quiet-night-s")
				b.Log("\n" + first.table())
			}
		})
	}
}

var stages = []string{"ingest", "typing", "silver", "lineage", "cost", "publish", "group", "run"}

func stageOf(lake, model string) string {
	switch {
	case model == "":
		return ""
	case lake == config.Group:
		return "group"
	case model == "ingest" || model == "publish":
		return model
	case model == "silver.history_rows" || strings.HasPrefix(model, "typed."):
		return "typing"
	case model == "silver.learned_schemas" || strings.Contains(model, "effect"):
		return "lineage"
	case strings.HasPrefix(model, "gold.") || strings.HasPrefix(model, "aggregates."):
		return "cost"
	default:
		return "silver"
	}
}

// meter is a pipeline.Observer that keeps time and resident memory per stage.
type meter struct {
	mutex            sync.Mutex
	current          map[string]string // By lake.
	since            map[string]time.Time
	seconds, peakMiB map[string]float64
}

func newMeter() *meter {
	return &meter{current: map[string]string{}, since: map[string]time.Time{}, seconds: map[string]float64{}, peakMiB: map[string]float64{}}
}

func measure(b *testing.B, workspace *config.Config, asOf time.Time) *meter {
	debug.FreeOSMemory()
	m := newMeter()
	done := make(chan error)
	started := time.Now()
	go func() {
		_, err := pipeline.Run(b.Context(), workspace, pipeline.Options{AsOf: asOf, Observer: m})
		done <- err
	}()
	for tick := time.Tick(10 * time.Millisecond); ; {
		select {
		case <-tick:
			m.sample(residentMiB(b))
		case err := <-done:
			require.NoError(b, err)
			m.seconds["run"] = time.Since(started).Seconds()
			return m
		}
	}
}

// residentMiB asks Linux, since Go's own figures leave out DuckDB.
func residentMiB(b *testing.B) float64 {
	statm, err := os.ReadFile("/proc/self/statm")
	require.NoError(b, err)
	var size, resident int
	_, err = fmt.Sscan(string(statm), &size, &resident)
	require.NoError(b, err)
	return float64(resident*os.Getpagesize()) / (1 << 20)
}

func (m *meter) sample(mib float64) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for _, stage := range m.current {
		m.peakMiB[stage] = max(m.peakMiB[stage], mib)
	}
	m.peakMiB["run"] = max(m.peakMiB["run"], mib)
}

func (m *meter) Began(lake, model string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.seconds[m.current[lake]] += time.Since(m.since[lake]).Seconds()
	m.current[lake], m.since[lake] = stageOf(lake, model), time.Now()
}

func (m *meter) Did(pipeline.Step) {}

func (m *meter) table() string {
	var table strings.Builder
	for _, stage := range stages {
		fmt.Fprintf(&table, "%-8s %6.2f s %6.0f MiB\n", stage, m.seconds[stage], m.peakMiB[stage])
	}
	return table.String()
}
