package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func loadMetrics(t *testing.T, metrics string) (*Config, error) {
	file := filepath.Join(t.TempDir(), FileName)
	require.NoError(t, os.WriteFile(file, []byte(`currency: EUR
sources:
  pg: {engine: postgres, region: tr, mounts: {dwh: lakehouse}, live: {url: "${UNSET_UNTIL_USED}"}}
  pool: {engine: trino, region: eu, queries: events}
metrics: `+metrics), 0o600))
	return Load(file)
}

func TestAMetricEngineTakesItsSourcesSettings(t *testing.T) {
	c, err := loadMetrics(t, "{engines: {copy: {source: pg, serves: true}}}")
	require.NoError(t, err)
	require.Equal(t, []MetricEngine{{
		Name: "copy", Engine: Postgres, Region: "tr", Serves: true, Pin: PinComment, Mounts: map[string]string{"dwh": "lakehouse"}, Live: c.Sources[0].Live,
	}}, c.Metrics.Engines)
}

func TestFaultsInMetricsNameTheirLine(t *testing.T) {
	for metrics, cause := range map[string]string{
		"{model: a.yaml}":                                                    `did you mean "models"?`,
		"{engines: {a: {source: pool}}}":                                     "needs `live`",
		"{engines: {a: {source: pool, live: {url: x}}}}":                     "needs `user`",
		"{engines: {a: {source: pol}}}":                                      `did you mean "pool"?`,
		"{engines: {a: {source: pg, region: eu}}}":                           "source pg is postgres in region tr",
		"{engines: {a: {source: pg, pin: version}}}":                         "unknown pin for postgres",
		"{engines: {a: {engine: trino, live: {url: x, user: u}}}}":           "needs a `region`: one of eu, tr",
		"{engines: {duckdb: {source: pg}}}":                                  "the embedded engine",
		"{engines: {a: &a {source: pg, serves: true}, b: *a}}":               "both a and b serve region tr",
		"{unions: {all.orders: {lake.north.orders: , LAKE.north.orders: }}}": "would be counted twice",
		"{unions: {all.orders: }}":                                           "lists no tables",
	} {
		_, err := loadMetrics(t, metrics)
		require.ErrorContains(t, err, FileName+":5: ", metrics)
		require.ErrorContains(t, err, cause)
	}
}
