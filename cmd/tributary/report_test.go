package main

import (
	"encoding/csv"
	"io/fs"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"github.com/xitongsys/parquet-go-source/local"
	"github.com/xitongsys/parquet-go/reader"
	"github.com/xuri/excelize/v2"
)

const (
	marchReports = "reports/2026-03/"
	turkishBrand = "Şişli Çarşı İğne"
)

// awkwardNames runs testdata/awkward_names, whose amounts can be worked out by hand.
func awkwardNames(t *testing.T, asOf string) workspace {
	t.Parallel()
	w := workspace{t, filepath.Join(t.TempDir(), "workspace")}
	require.NoError(t, os.CopyFS(w.dir, os.DirFS("testdata/awkward_names")))
	w.must("run", "--as-of", asOf)
	return w
}

// pick returns some columns of a CSV file, joined by bars.
func (w workspace) pick(name string, columns ...string) (picked []string) {
	records, err := csv.NewReader(strings.NewReader(w.read(name))).ReadAll()
	require.NoError(w.t, err)
	at := map[string]int{}
	for i, column := range records[0] {
		at[column] = i
	}
	for _, record := range records[1:] {
		var cells []string
		for _, column := range columns {
			require.Contains(w.t, at, column)
			cells = append(cells, record[at[column]])
		}
		picked = append(picked, strings.Join(cells, "|"))
	}
	return picked
}

func (w workspace) contents(dir string) map[string]string {
	contents := map[string]string{}
	for _, name := range w.files(dir) {
		contents[name] = w.read(name)
	}
	return contents
}

// readable returns a report's text, also from the formats that compress it.
func (w workspace) readable(name string) string {
	var cells []string
	switch filepath.Ext(name) {
	case ".xlsx":
		book, err := excelize.OpenFile(w.path(name))
		require.NoError(w.t, err)
		for _, sheet := range book.GetSheetList() {
			rows, err := book.GetRows(sheet)
			require.NoError(w.t, err)
			for _, row := range rows {
				cells = append(cells, strings.Join(row, "|"))
			}
		}
		require.NoError(w.t, book.Close())
	case ".parquet":
		cells = w.parquetLines(name)
	default:
		return strings.ReplaceAll(w.read(name), "<wbr>", "")
	}
	return strings.Join(cells, "\n")
}

// parquetLines uses a reader that shares no code with the writer.
func (w workspace) parquetLines(name string) []string {
	file, err := local.NewLocalFileReader(w.path(name))
	require.NoError(w.t, err)
	defer func() { require.NoError(w.t, file.Close()) }()
	columns, err := reader.NewParquetColumnReader(file, 1)
	require.NoError(w.t, err)
	lines := make([]string, columns.GetNumRows())
	const brand, table, amount = 2, 4, 6
	for _, column := range []int64{brand, table, amount} {
		values, _, _, err := columns.ReadColumnByIndex(column, columns.GetNumRows())
		require.NoError(w.t, err)
		for i, value := range values {
			text, _ := value.(string)
			if column == amount {
				scale := columns.Footer.Schema[amount+1].GetScale()
				lines[i] += decimal.NewFromBigInt(new(big.Int).SetBytes([]byte(text)), -scale).StringFixed(2)
			} else {
				lines[i] += text + "|"
			}
		}
	}
	return lines
}

func TestReports(t *testing.T) {
	w := awkwardNames(t, "2026-03-10")

	t.Run("no name leaves the folder, and the top-level files give the total once", func(t *testing.T) {
		w := workspace{t, w.dir}
		beside, err := os.ReadDir(filepath.Dir(w.dir))
		require.NoError(t, err)
		require.Len(t, beside, 1)
		names, err := fs.Glob(os.DirFS(w.path(marchReports)), "*.csv")
		require.NoError(t, err)
		require.Equal(t, []string{"%2E%2E%2F%2E%2E%2Fout.csv", "%3Cb%3Ex.csv", "%3D1%2B1.csv", "%63on.csv", "unallocated.csv", turkishBrand + ".csv"}, names)
		var total decimal.Decimal
		for _, name := range names {
			for _, amount := range w.pick(marchReports+name, "amount") {
				total = total.Add(decimal.RequireFromString(amount))
			}
		}
		require.Equal(t, "132", total.String())
	})

	t.Run("names stay text", func(t *testing.T) {
		w := workspace{t, w.dir}
		for _, name := range w.files("reports") {
			switch filepath.Ext(name) {
			case ".html":
				require.NotContains(t, w.read(name), "<b>", name)
			case ".csv":
				require.NotRegexp(t, `(?m)(^|,)"?[=@+]`, w.read(name), name)
			}
		}
		for _, name := range []string{"index.html", "group/statement.xlsx", "group/lines.csv", "group/lines.parquet", "group/journal.csv", "group/focus.csv"} {
			require.Contains(t, w.readable(marchReports+name), turkishBrand, name)
		}
		book, err := excelize.OpenFile(w.path(marchReports + "brands/%3D1%2B1/statement.xlsx"))
		require.NoError(t, err)
		defer func() { require.NoError(t, book.Close()) }()
		for cell, want := range map[[2]string]struct {
			kind       excelize.CellType
			raw, shown string
		}{
			{"Lines", "C2"}:   {excelize.CellTypeInlineString, "=1+1", "=1+1"},
			{"Journal", "I2"}: {excelize.CellTypeUnset, "2950.3", "2,950.30"},
			{"Journal", "D2"}: {excelize.CellTypeUnset, "46112", "2026-03-31"},
		} {
			kind, _ := book.GetCellType(cell[0], cell[1])
			raw, _ := book.GetCellValue(cell[0], cell[1], excelize.Options{RawCellValue: true})
			shown, _ := book.GetCellValue(cell[0], cell[1])
			require.Equal(t, []any{want.kind, want.raw, want.shown}, []any{kind, raw, shown}, cell)
		}
	})

	t.Run("a brand sees nothing of the others, and nobody sees SQL or users", func(t *testing.T) {
		w := workspace{t, w.dir}
		own := w.files(marchReports + "brands/%3D1%2B1")
		require.Len(t, own, 6)
		for _, name := range own {
			// The bill was 132.00, and the other reader of the shared table paid 26.00.
			require.NotRegexp(t, `Şişli|TR01|private_plans|/out|JPY|132\.00|26\.00|AllocatedRatio`, w.readable(name), name)
		}
		for _, name := range w.files("reports") {
			require.NotRegexp(t, `_user|hidden_column|select `, w.readable(name), name)
		}
	})

	t.Run("another reader gets the lines from Parquet", func(t *testing.T) {
		w := workspace{t, w.dir}
		var want []string
		for _, row := range w.rows("select 'x' || brand, table_name, amount from gold.chargeback where period = '2026-03' order by brand, category") {
			want = append(want, strings.Join(row, "|")[1:])
		}
		require.Contains(t, want, "=1+1|sf.db.s.<b>x|15.00")
		require.Equal(t, want, w.parquetLines(marchReports+"group/lines.parquet"))
	})

	t.Run("the journal balances in each company and currency", func(t *testing.T) {
		require.Equal(t, []string{
			"HQ|../../out|1460|0100|22.00|0.00|EUR|1", "HQ|../../out|4830|0100|0.00|22.00|EUR|1",
			"../../out|HQ|Data platform expense||22.00|0.00|EUR|1", "../../out|HQ|Intercompany payable||0.00|22.00|EUR|1",
			"HQ|<b>x|1460|0100|26.00|0.00|EUR|1", "HQ|<b>x|4830|0100|0.00|26.00|EUR|1",
			"<b>x|HQ|Data platform expense||2582.00|0.00|JPY|99.3", "<b>x|HQ|Intercompany payable||0.00|2582.00|JPY|99.3",
			"HQ|'=1+1|1460|0100|59.00|0.00|EUR|1", "HQ|'=1+1|4830|0100|0.00|59.00|EUR|1",
			"'=1+1|HQ|Data platform expense|'@home|2950.30|0.00|TRY|50.005", "'=1+1|HQ|Intercompany payable|'@home|0.00|2950.30|TRY|50.005",
			"HQ||Unallocated data cost|0100|22.00|0.00|EUR|1", "HQ||4830|0100|0.00|22.00|EUR|1",
			"HQ|TR01|1460|0100|3.00|0.00|EUR|1", "HQ|TR01|4830|0100|0.00|3.00|EUR|1",
			"TR01|HQ|770.01||3.00|0.00|EUR|1", "TR01|HQ|Intercompany payable||0.00|3.00|EUR|1",
		}, workspace{t, w.dir}.pick(marchReports+"group/journal.csv", "entity", "counterparty", "account", "cost_centre", "debit", "credit", "currency", "rate"))
	})

	t.Run("a bill's FOCUS ratios add up to one", func(t *testing.T) {
		w := workspace{t, w.dir}
		var total decimal.Decimal
		for _, details := range w.pick(marchReports+"group/focus.csv", "AllocatedMethodDetails") {
			total = total.Add(decimal.RequireFromString(gjson.Get(details, "Elements.0.AllocatedRatio").Raw))
		}
		require.Equal(t, "1", total.String())
		require.Contains(t, w.pick(marchReports+"group/focus.csv", "BilledCost", "ResourceId", "AllocatedResourceId"), "20.00|sf|")
	})

	t.Run("the findings are tables", func(t *testing.T) {
		w := workspace{t, w.dir}
		for query, want := range map[string][][]string{
			"select table_name, serves, amount::int from gold.unread_work order by 1": {
				{"sf.db.s.=1+1", "sf.db.s.=1+1", "20"}, {"sf.db.s.private_plans", "sf.db.s.private_plans", "20"}, {"sf.db.s.stg", "sf.db.s.=1+1", "10"},
			},
			"select full_amount::int, consumer_amount::int from gold.product_cost": {{"30", "15"}, {"30", "15"}},
			"select idle_amount::int, busy_amount::int from gold.idle_pools":       {{"12", "120"}},
			"select sum(amount)::int, sum(statements) from gold.daily_cost":        {{"120", "7"}},
			"select period, cause, amount, remedy like '%sources.sf.brand%' from gold.unallocated_cost order by 1": {
				{"2026-02", "overhead", "10.00", "true"}, {"2026-03", "statements", "22.00", "true"},
			},
			// The bill covers two days of 31.
			"select charged, forecast from gold.budgets where period = '2026-03' and currency = 'TRY'": {{"2950.30", "45729.57"}},
		} {
			require.Equal(t, want, w.rows(query), query)
		}
		page := w.readable(marchReports + "index.html")
		require.Contains(t, page, "Heading 5,729.57 over")
		require.Contains(t, page, "up to 10 Mar 2026")
	})

	t.Run("only a published period can be asked for", func(t *testing.T) {
		for period, complaint := range map[string]string{"../x": "not a period such as", "2026-13": "not a period", "2025-01": "from 2026-02 to 2026-03"} {
			code, _, stderr := w.try("report", period)
			require.Equal(t, exitUsage, code)
			require.Contains(t, stderr, complaint)
		}
	})
}

func TestReportsAreReplacedWholeAndSpareOtherFiles(t *testing.T) {
	w := awkwardNames(t, "2026-04-02")
	ids := w.pick(marchReports+"brands/%3D1%2B1/journal.csv", "line_id")
	mine := []string{marchReports + "notes.csv", marchReports + "brands/%3Cb%3Ex/reply.txt"}
	for _, name := range mine {
		w.write(name, "mine")
	}

	// One file can't be written, so none is.
	blocked := w.path(marchReports + "unallocated.csv")
	require.NoError(t, os.Remove(blocked))
	require.NoError(t, os.Mkdir(blocked, 0o700))
	before := w.contents("reports")
	w.write("tributary.yaml", strings.Replace(w.read("tributary.yaml"), "<b>x:", "renamed:", 1))
	w.write("bill/b.csv", "USAGE_DATE,USAGE_TYPE,CURRENCY,USAGE_IN_CURRENCY\n2026-03-02,compute,EUR,264.00\n")
	code, _, stderr := w.try("run", "--as-of", "2026-04-02")
	require.Equal(t, exitFailed, code)
	require.Contains(t, stderr, "gold is published, but the reports")
	require.Equal(t, before, w.contents("reports"))

	require.NoError(t, os.Remove(blocked))
	require.Equal(t, "reports/2026-02/index.html\nreports/2026-03/index.html\n", w.must("report"))
	require.Equal(t, mine[1:], w.files(marchReports+"brands/%3Cb%3Ex"))
	require.NoFileExists(t, w.path(marchReports+"%3Cb%3Ex.csv"))
	require.Equal(t, "mine", w.read(mine[0]))
	require.Equal(t, []string{ids[0] + "|118.00", ids[1] + "|0.00"}, w.pick(marchReports+"brands/%3D1%2B1/journal.csv", "line_id", "reporting_debit"))
}

func TestClosedReportsComeBackByteForByte(t *testing.T) {
	w := awkwardNames(t, "2026-04-02")
	w.must("close", "2026-03", "--accept")
	closed := w.contents("reports/2026-03")
	require.Contains(t, closed[marchReports+"index.html"], `class="status closed"`)
	require.Contains(t, closed[marchReports+"index.html"], "is unallocated, which is over 1%")

	w.write("tributary.yaml", strings.NewReplacer("1460", "9999", "@home", "away", "40000", "1", "path_user", "nobody").Replace(w.read("tributary.yaml")))
	w.write("contracts/x.odcs.yaml", strings.Replace(w.read("contracts/x.odcs.yaml"), "usage", "owner", 1))
	w.write("bill/b.csv", "USAGE_DATE,USAGE_TYPE,CURRENCY,USAGE_IN_CURRENCY\n2026-03-02,compute,EUR,66.00\n2026-04-01,storage,EUR,1.00\n")
	_, _, stderr := w.try("run", "--as-of", "2026-04-03")
	require.Contains(t, stderr, "2 periods in reports/")

	// The bill halved, so half comes back, at March's rate.
	require.Equal(t, []string{"Data platform expense|0.00|1475.15|2026-03|2026-03", "Intercompany payable|1475.15|0.00|2026-03|2026-03"},
		w.pick("reports/2026-04/brands/%3D1%2B1/journal.csv", "account", "debit", "credit", "rate_period", "corrects"))
	require.Equal(t, []string{"-29.50|Correction|2026-04-01T00:00:00Z|2026-03-01T00:00:00Z"},
		w.pick("reports/2026-04/brands/%3D1%2B1/focus.csv", "BilledCost", "ChargeClass", "BillingPeriodStart", "ChargePeriodStart"))

	require.NoError(t, os.RemoveAll(w.path("reports")))
	w.must("report", "2026-03")
	require.Equal(t, closed, w.contents("reports"))

	require.NoError(t, os.Remove(w.path(marchReports+"group/statement.xlsx")))
	w.must("run", "--as-of", "2026-04-03")
	require.Equal(t, closed, w.contents("reports/2026-03"))
}

func TestReportsNameWhatRecursAndWhatStandsOut(t *testing.T) {
	t.Parallel()
	w := workspace{t, t.TempDir()}
	w.write("tributary.yaml", "currency: EUR\nbrands: {a: {}}\nsources: {sf: {engine: snowflake, brand: a, database: db, schema: s, queries: q.csv, metering: m.csv, bill: b.csv}}")
	queries := "QUERY_ID,QUERY_TEXT,USER_NAME,WAREHOUSE_NAME,WAREHOUSE_SIZE,EXECUTION_STATUS,END_TIME,EXECUTION_TIME\n" +
		"spike,insert into backfill select * from sales,u,WH,Small,SUCCESS,2026-03-19T10:50:00Z,9000\n"
	metering, bill := "START_TIME,WAREHOUSE_NAME,CREDITS_USED_COMPUTE\n", "USAGE_DATE,USAGE_TYPE,CURRENCY,USAGE_IN_CURRENCY\n"
	for _, day := range strings.Fields("10 11 12 13 14 15 16 17 18 19") {
		queries += day + ",select * from sales where day = " + day + ",u,WH,Small,SUCCESS,2026-03-" + day + "T10:30:00Z,1000\n"
		metering += "2026-03-" + day + "T10:00:00Z,WH,1\n"
		bill += "2026-03-" + day + ",compute,EUR,10\n"
	}
	w.write("q.csv", queries)
	w.write("m.csv", metering)
	w.write("b.csv", strings.Replace(bill, "19,compute,EUR,10", "19,compute,EUR,100", 1))
	w.must("run")

	require.Equal(t, [][]string{{"sf.db.s.sales", "10", "100"}}, w.rows("select reads[1], days, amount::int from gold.recurring_statements"))
	require.Equal(t, [][]string{{"2026-03-19", "10", "sf.db.s.backfill", "90"}},
		w.rows("select day, usual_amount::int, cause_writes[1], cause_amount::int from gold.daily_cost where is_unusual"))
	require.Contains(t, w.readable(marchReports+"brands/a/index.html"), "Builds sf.db.s.backfill on sf")
	// The brand neither builds nor pays for the table that it reads.
	require.Contains(t, w.readable(marchReports+"index.html"), "Reads sf.db.s.sales")
	require.NotContains(t, w.readable(marchReports+"brands/a/index.html"), "sf.db.s.sales")
}
