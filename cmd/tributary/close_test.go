package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"
)

// books plays random runs, closes, late rows and changes of rules, and keeps what must not change.
type books struct {
	workspace
	random *rand.Rand
	files  int
	bills  map[string]map[int]int64 // By period and day, the cents of the last line exported.
	closed map[string][][]string
}

var months = []string{"2026-01", "2026-02", "2026-03"}

func (b *books) configure() {
	brands := []string{"a", "b"}
	b.random.Shuffle(2, func(i, j int) { brands[i], brands[j] = brands[j], brands[i] })
	b.write("tributary.yaml", fmt.Sprintf(`
currency: EUR
brands: {%s: {principals: [u0]}, %s: {principals: [u1, u%d]}}
sources: {sf: {engine: snowflake, queries: queries, metering: metering, bill: bill}}`, brands[0], brands[1], b.random.IntN(3)))
}

// export adds or corrects a day. Its statement may start in the month before.
func (b *books) export(period string) {
	b.files++
	day, cents := 1+b.random.IntN(2), b.random.Int64N(100_000)
	b.bills[period][day] = cents
	date, name := fmt.Sprintf("%s-%02d", period, day), fmt.Sprintf("%03d.csv", b.files)
	b.write("bill/"+name, fmt.Sprintf("USAGE_DATE,USAGE_TYPE,CURRENCY,USAGE_IN_CURRENCY\n%s,compute,EUR,%s\n", date, decimal.New(cents, -2).StringFixed(2)))
	b.write("metering/"+name, "START_TIME,WAREHOUSE_NAME,CREDITS_USED_COMPUTE\n"+date+" 00:00,W,1\n")
	b.write("queries/"+name, fmt.Sprintf(
		"QUERY_ID,USER_NAME,WAREHOUSE_NAME,WAREHOUSE_SIZE,EXECUTION_STATUS,END_TIME,EXECUTION_TIME\nq%d,u%d,W,S,SUCCESS,%s 00:10,%d\n",
		b.files, b.random.IntN(3), date, 1+b.random.IntN(1_200_000)))
}

func (b *books) lines(period string) [][]string {
	return b.rows("select * from gold.chargeback where period = '" + period + "' order by all")
}

func (b *books) check() {
	for period, lines := range b.closed {
		require.Equal(b.t, lines, b.lines(period))
	}
	var want [][]string
	for _, period := range months {
		var cents int64
		for _, day := range b.bills[period] {
			cents += day
		}
		want = append(want, []string{period, decimal.New(cents, -2).StringFixed(2)})
	}
	require.Equal(b.t, want, b.rows("select coalesce(corrects, period), sum(amount) from gold.chargeback group by 1 order by 1"))
}

func TestClosedLinesNeverChangeAndEveryBillIsChargedOnce(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			b := &books{
				workspace: workspace{t, t.TempDir()}, random: rand.New(rand.NewPCG(seed, 1)),
				bills: map[string]map[int]int64{}, closed: map[string][][]string{},
			}
			b.configure()
			for _, period := range months {
				b.bills[period] = map[int]int64{}
				b.export(period)
			}
			b.must("run")
			for _, month := range b.random.Perm(len(months)) {
				b.closed[months[month]] = b.lines(months[month])
				b.must("close", months[month], "--accept")
				b.export(months[month])
				b.export(months[b.random.IntN(len(months))])
				b.must("run")
				b.check()

				// Rules alone book nothing.
				trueUps := "select * from gold.chargeback where category = 'true_up' order by all"
				before := b.rows(trueUps)
				require.NotEmpty(t, before)
				b.configure()
				b.must(slices.Concat([]string{"run"}, strings.Fields([]string{"", "--rebuild"}[b.random.IntN(2)]))...)
				b.check()
				require.Equal(t, before, b.rows(trueUps))
			}
		})
	}
}

func TestChangingASourceDoesNotChargeItsClosedMonthAgain(t *testing.T) {
	t.Parallel()
	w := workspace{t, t.TempDir()}
	for file, line := range map[string]string{"march.csv": "2026-03-01,storage,EUR,80", "april.csv": "2026-04-01,storage,EUR,5"} {
		w.write("bill/"+file, "USAGE_DATE,USAGE_TYPE,CURRENCY,USAGE_IN_CURRENCY\n"+line+"\n")
	}
	w.write("queries/1.csv", "QUERY_ID,USER_NAME,WAREHOUSE_NAME,WAREHOUSE_SIZE,EXECUTION_STATUS,END_TIME,EXECUTION_TIME\nq,u,W,S,SUCCESS,2026-03-01 00:10,1\n")
	w.write("metering/1.csv", "START_TIME,WAREHOUSE_NAME,CREDITS_USED_COMPUTE\n2026-03-01 00:00,W,1\n")
	run := func(name, region, bill, brand string) {
		w.write("tributary.yaml", fmt.Sprintf(`
currency: EUR
brands: {a: {}, b: {}}
sources: {%s: {engine: snowflake, region: %s, bill: %s, brand: %s, queries: queries, metering: metering}}`, name, region, bill, brand))
		w.must("run")
		require.Equal(t, [][]string{{"80.00"}}, w.rows("select sum(abs(amount)) from gold.chargeback where coalesce(corrects, period) = '2026-03'"))
	}
	run("sf", "eu", "bill", "a")
	w.must("close", "2026-03", "--accept")
	run("renamed", "eu", "bill", "a")
	run("sf", "eu", "bill/april.csv", "a")
	run("sf", "uk", "bill", "b")
}

func TestRemovingAReaderDoesNotMoveAClosedMonthsSharedCost(t *testing.T) {
	t.Parallel()
	w := workspace{t, t.TempDir()}
	const header = "QUERY_ID,USER_NAME,WAREHOUSE_NAME,WAREHOUSE_SIZE,EXECUTION_STATUS,END_TIME,EXECUTION_TIME,QUERY_TEXT\n"
	w.write("builder.csv", header+"q1,u,W,S,SUCCESS,2026-03-01 00:10,1000,insert into lake.s.t select x from lake.s.raw\n")
	w.write("reader.csv", header+"q2,u,W,S,SUCCESS,2026-03-01 00:20,1000,select x from lake.s.t\n")
	w.write("builder_bill.csv", "USAGE_DATE,USAGE_TYPE,CURRENCY,USAGE_IN_CURRENCY\n2026-03-01,compute,EUR,80\n")
	w.write("reader_bill.csv", "USAGE_DATE,USAGE_TYPE,CURRENCY,USAGE_IN_CURRENCY\n2026-03-01,compute,EUR,10\n")
	w.write("metering.csv", "START_TIME,WAREHOUSE_NAME,CREDITS_USED_COMPUTE\n2026-03-01 00:00,W,1\n")
	w.write("contract.yaml", `
servers: [{server: builder, database: dw, schema: s}]
schema: [{name: t}]
customProperties: [{property: chargebackLabel, value: a}, {property: chargebackMode, value: usage}]`)
	source := func(name, brand string) string {
		return fmt.Sprintf("\n  %s: {engine: snowflake, brand: %s, queries: %[1]s.csv, metering: metering.csv, bill: %[1]s_bill.csv, mounts: {lake: builder.dw}}", name, brand)
	}
	settings := "currency: EUR\ncontracts: contract.yaml\nbrands: {a: {}, b: {}}\nsources:" + source("builder", "a")
	w.write("tributary.yaml", settings+source("reader", "b"))
	w.must("run")
	require.NotEmpty(t, w.rows("select * from gold.chargeback where source = 'builder' and brand = 'b' and category = 'shared'"))
	w.must("close", "2026-03", "--accept")
	w.write("tributary.yaml", settings)
	w.must("run")
	require.Empty(t, w.rows("select * from gold.chargeback where category = 'true_up'"))
}
