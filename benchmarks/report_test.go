package benchmarks

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"tributary/internal/config"
	"tributary/internal/pipeline"
)

// BenchmarkReports writes one month's files for 50 brands and 20,000 tables into an empty folder.
func BenchmarkReports(b *testing.B) {
	const brands, tables = 50, 20_000
	workspace := wideHolding(b, brands, tables)
	measure(b, workspace, lastDay)
	gold, err := pipeline.OpenReader(b.Context(), workspace, config.Group, "gold.chargeback")
	require.NoError(b, err)
	var lines, chargedBrands, chargedTables int
	require.NoError(b, gold.QueryRowContext(b.Context(),
		"select count(*), count(distinct brand), count(distinct table_name) from gold.chargeback where period = '2026-03'",
	).Scan(&lines, &chargedBrands, &chargedTables))
	require.NoError(b, gold.Close())
	require.Equal(b, []int{brands, tables}, []int{chargedBrands, chargedTables})

	reports := workspace.Path(workspace.Reports)
	for b.Loop() {
		b.StopTimer()
		require.NoError(b, os.RemoveAll(reports))
		b.StartTimer()
		_, err := pipeline.Report(b.Context(), workspace, "2026-03")
		require.NoError(b, err)
	}
	page, err := os.Stat(filepath.Join(reports, "2026-03", "index.html"))
	require.NoError(b, err)
	b.ReportMetric(float64(lines), "lines")
	b.ReportMetric(float64(page.Size())/1024, "page-KiB")
	require.Less(b, b.Elapsed()/time.Duration(b.N), 10*time.Second)
}

// wideHolding builds each table from the one before, in chains of four, in February and
// in March. One table in ten is shared by contract and read by ten brands; one in twenty is unread.
func wideHolding(b *testing.B, brands, tables int) *config.Config {
	files := map[string]*strings.Builder{}
	add := func(file, format string, args ...any) {
		if files[file] == nil {
			files[file] = &strings.Builder{}
		}
		fmt.Fprintf(files[file], format+"\n", args...)
	}
	add(config.FileName, "currency: EUR\ncontracts: shared.yaml\nsources:\n"+
		"  sf: {engine: snowflake, database: db, schema: s, queries: queries.csv, metering: metering.csv, bill: bill.csv}\nbrands:")
	for brand := range brands {
		add(config.FileName, "  brand%d: {principals: [user%[1]d], cost_centre: cc-%[1]d, budget: 60000}", brand)
	}
	add("shared.yaml", "apiVersion: v3.0.2\nkind: DataContract\nid: shared\nversion: 1.0.0\nstatus: active\n"+
		"servers: [{server: sf, type: snowflake, account: a, database: db, schema: s}]\n"+
		"customProperties: [{property: chargebackMode, value: usage}]\nschema:")
	for table := 0; table < tables; table += 10 {
		add("shared.yaml", "  - name: t%d", table)
	}
	add("bill.csv", "USAGE_DATE,USAGE_TYPE,CURRENCY,USAGE_IN_CURRENCY")
	add("metering.csv", "START_TIME,WAREHOUSE_NAME,CREDITS_USED_COMPUTE")
	add("queries.csv", "QUERY_ID,QUERY_TEXT,USER_NAME,WAREHOUSE_NAME,WAREHOUSE_SIZE,EXECUTION_STATUS,END_TIME,EXECUTION_TIME")
	const days = 28
	var id int
	for month := 2; month <= 3; month++ {
		for day := 1; day <= days; day++ {
			add("bill.csv", "2026-%02d-%02d,compute,EUR,%d", month, day, 100_000+1000*day)
			add("metering.csv", "2026-%02d-%02dT10:00:00Z,WH,1", month, day)
		}
		for table := range tables {
			run := func(brand int, statement string) {
				id++
				add("queries.csv", "%d,%s,user%d,WH,Small,SUCCESS,2026-%02d-%02dT10:30:00Z,%d", id, statement, brand%brands, month, 1+table%days, 1000+id*7919%9000)
			}
			owner, input := table/4, "raw"
			if table%4 > 0 {
				input = fmt.Sprint("t", table-1)
			}
			run(owner, fmt.Sprintf("insert into t%d select a from %s", table, input))
			readers := 1
			if table%10 == 0 {
				readers = 10
			} else if table%20 == 3 {
				readers = 0
			}
			for reader := range readers {
				run(owner+reader, fmt.Sprint("select a from t", table))
			}
		}
	}
	dir := b.TempDir()
	for name, content := range files {
		require.NoError(b, os.WriteFile(filepath.Join(dir, name), []byte(content.String()), 0o600))
	}
	workspace, err := config.Load(filepath.Join(dir, config.FileName))
	require.NoError(b, err)
	return workspace
}
