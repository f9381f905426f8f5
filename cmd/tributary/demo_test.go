package main

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xitongsys/parquet-go-source/local"
	"github.com/xitongsys/parquet-go/reader"
)

func TestDemo(t *testing.T) {
	t.Parallel()
	w := workspace{t, filepath.Join(t.TempDir(), "demo")}
	require.Contains(t, w.must("demo", w.dir, "--statements", "3000"), "total")
	code, _, _ := w.try("demo", w.dir)
	require.Equal(t, exitUsage, code)

	require.Equal(t, [][]string{{"6", "3", "7"}},
		w.rows("select count(distinct brand), count(distinct period), count(distinct category) from gold.chargeback where brand <> 'unallocated'"))
	require.Equal(t, [][]string{{"true"}}, w.rows("select count(*) > 0 from gold.table_freshness where row_count > 0 and size_bytes > 0"))
	require.Equal(t, [][]string{{"true"}},
		w.rows("select count(*) > 0 and count(*) = count(statement_source) from silver.commits where statement_id is not null", "--region", "eu"))
	for _, brand := range w.rows("select distinct brand from gold.chargeback where period = '2026-03'") {
		require.FileExists(t, w.path("reports/2026-03/"+brand[0]+".csv"))
	}

	// One brand renamed a column before its last load, so its readers keep the load before.
	require.Equal(t, [][]string{{"failed", "true", "1"}, {"verified", "false", "6"}},
		w.rows("select status, verified_committed_at < '2026-03-31', count(*) from gold.contract_status where tag_agrees and tag_notice is null group by all order by all"))
	for _, page := range []string{"index.html", "brands/wren/index.html"} {
		require.Contains(t, w.read("reports/2026-03/"+page), "it was renamed to refunds")
	}

	// A reader that shares no code with either of our Parquet writers.
	for table, flags := range map[string][]string{"group/gold/chargeback": nil, "tr/bronze/postgres_log": {"--region", "tr"}} {
		var values int
		for _, name := range w.files("lake/" + table + "/data") {
			file, err := local.NewLocalFileReader(w.path(name))
			require.NoError(t, err)
			columns, err := reader.NewParquetColumnReader(file, 1)
			require.NoError(t, err)
			first, _, _, err := columns.ReadColumnByIndex(0, columns.GetNumRows())
			require.NoError(t, err)
			require.NotContains(t, first, nil)
			values += len(first)
			require.NoError(t, file.Close())
		}
		query := fmt.Sprintf("select count(*) from %s.%s", filepath.Base(filepath.Dir(table)), filepath.Base(table))
		require.Equal(t, [][]string{{fmt.Sprint(values)}}, w.rows(query, flags...))
	}
}
