package monitor

import (
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Metrics shows the last run to Prometheus. It holds no amounts.
type Metrics struct {
	mutex sync.Mutex
	last  Summary
	next  time.Time
}

// Record replaces the last run. One that has no status gives only what the lakes hold.
func (m *Metrics) Record(summary Summary) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.last = summary
}

// Expect says when the next run is due.
func (m *Metrics) Expect(next time.Time) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.next = next
}

// Save writes a file for the node exporter's textfile collector.
func (m *Metrics) Save(path string) error { return prometheus.WriteToTextfile(path, m.registry()) }

// Handler answers scrapes.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry(), promhttp.HandlerOpts{})
}

func (m *Metrics) registry() *prometheus.Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(m)
	return registry
}

// Describe names nothing ahead, as the series depend on the run.
func (m *Metrics) Describe(chan<- *prometheus.Desc) {}

// Collect is prometheus.Collector's.
func (m *Metrics) Collect(into chan<- prometheus.Metric) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	run := m.last
	gauge := func(name, help string, value float64, labelsAndValues ...string) {
		labels := prometheus.Labels{"scope": run.Scope}
		for pair := range slices.Chunk(labelsAndValues, 2) {
			labels[pair[0]] = pair[1]
		}
		description := prometheus.NewDesc("tributary_"+name, help, nil, labels)
		metric, err := prometheus.NewConstMetric(description, prometheus.GaugeValue, value)
		if err != nil {
			metric = prometheus.NewInvalidMetric(description, err)
		}
		into <- metric
	}
	gauge("last_published_timestamp_seconds", "When all of the scope's lakes had last been published; 0 if never or unknown.", epoch(run.PublishedAt))
	gauge("stale_sources", "Sources whose last good figures are shown.", float64(len(run.Stale)))
	for _, stale := range run.Stale {
		if !stale.GoodAt.IsZero() {
			gauge("stale_source_good_timestamp_seconds", "When a stale source was last read.", epoch(stale.GoodAt), "source", stale.Source, "region", stale.Region)
		}
	}
	gauge("budget_overruns", "Brands over budget, counted once per open period.", float64(len(run.Overruns)))
	if !m.next.IsZero() {
		gauge("next_run_timestamp_seconds", "When the next run is due; in the past while it is going.", epoch(m.next))
	}
	if run.Status == "" {
		return
	}
	gauge("last_run_timestamp_seconds", "When the last run ended, well or not.", epoch(run.FinishedAt))
	gauge("last_run_exit_code", "The last run's exit code.", float64(run.ExitCode))
	gauge("last_run_duration_seconds", "How long the last run took.", run.FinishedAt.Sub(run.StartedAt).Seconds())
	gauge("last_run_warnings", "The last run's warnings.", float64(len(run.Warnings)))
	gauge("last_run_webhook_failed", "1 if the last run had something to say and couldn't.", map[string]float64{NotSent: 1}[run.Webhook])
	seconds := map[[2]string]float64{}
	for _, stage := range run.Stages {
		seconds[[2]string{stage.Lake, stage.Name}] += stage.Seconds
	}
	for stage, took := range seconds {
		gauge("last_run_stage_seconds", "How long each stage of the last run took.", took, "lake", stage[0], "stage", stage[1])
	}
}

func epoch(moment time.Time) float64 { return float64(max(0, moment.Unix())) }
