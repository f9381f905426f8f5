package main

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

// estate is a workspace of Snowflake sources whose exports lie in a folder each.
type estate struct{ workspace }

func newEstate(t *testing.T) estate {
	t.Parallel()
	return estate{workspace{t, t.TempDir()}}
}

func sourceIn(region, name, folder, more string) string {
	return fmt.Sprintf("\n  %s: {engine: snowflake, region: %s, queries: %s/queries, metering: %[3]s/metering, bill: %[3]s/bill, %s}", name, region, folder, more)
}

func (e estate) configure(sources ...string) {
	settings := "currency: EUR\nbrands: {a: {principals: [ann]}, b: {principals: [bob]}}\nsources:"
	for _, source := range sources {
		settings += source
	}
	e.write("tributary.yaml", settings)
}

// day exports a day on which one user ran one statement.
func (e estate) day(folder, date, user string, euros int) {
	e.write(folder+"/bill/"+date+".csv", fmt.Sprintf("USAGE_DATE,USAGE_TYPE,CURRENCY,USAGE_IN_CURRENCY\n%s,compute,EUR,%d\n", date, euros))
	e.write(folder+"/metering/"+date+".csv", "START_TIME,WAREHOUSE_NAME,CREDITS_USED_COMPUTE\n"+date+" 00:00,W,1\n")
	e.write(folder+"/queries/"+date+".csv", fmt.Sprintf(
		"QUERY_ID,USER_NAME,WAREHOUSE_NAME,WAREHOUSE_SIZE,EXECUTION_STATUS,END_TIME,EXECUTION_TIME\n%s,%s,W,S,SUCCESS,%[1]s 00:10,1000\n", date, user))
}

func (e estate) exits(want int, args ...string) (stdout, stderr string) {
	code, stdout, stderr := e.try(args...)
	require.Equal(e.t, want, code, "%v: %s", args, stderr)
	return stdout, stderr
}

func (e estate) expect(query string, lines ...string) {
	got := []string{}
	for _, row := range e.rows(query) {
		got = append(got, fmt.Sprint(row))
	}
	require.Equal(e.t, append([]string{}, lines...), got)
}

func (e estate) move(from, to string) { require.NoError(e.t, os.Rename(e.path(from), e.path(to))) }

// cutOff leaves a link to nowhere in a folder's place, until the returned function is called.
func (e estate) cutOff(folder string) (restore func()) {
	e.move(folder, folder+".away")
	require.NoError(e.t, os.Symlink("unmounted", e.path(folder)))
	return func() {
		require.NoError(e.t, os.Remove(e.path(folder)))
		e.move(folder+".away", folder)
	}
}

const (
	totalsQuery = "select source, sum(amount) from gold.chargeback group by all order by all"
	staleQuery  = "select source, good_at is not null, stale_reason from gold.source_freshness where is_stale order by all"
)

func twoRegions(t *testing.T) estate {
	e := newEstate(t)
	e.configure(sourceIn("eu", "one", "one", ""), sourceIn("uk", "two", "two", ""))
	e.day("one", "2026-03-01", "ann", 10)
	e.day("two", "2026-03-01", "bob", 20)
	return e
}

func TestARegionThatIsDownKeepsItsFiguresAndCatchesUp(t *testing.T) {
	e := twoRegions(t)
	e.must("run")
	e.day("one", "2026-04-01", "ann", 1)
	e.day("two", "2026-04-01", "bob", 2)
	e.move("lake/uk", "uk.away")
	e.write("lake/uk/catalog.db", "no catalog")

	stdout, stderr := e.exits(exitIncomplete, "run")
	require.Regexp(t, `b +20\.00 +unknown\n`, stdout)
	require.Regexp(t, `two is stale, last read \d{4}-\d\d-\d\d \d\d:\d\d UTC: region uk failed`, stdout)
	require.NotContains(t, stderr, "Nothing was published")
	e.expect(totalsQuery, "[one 11.00]", "[two 20.00]")
	require.Contains(t, e.read("reports/2026-04/index.html"), "Stale, last read")
	require.Contains(t, e.read("reports/2026-04/brands/b/index.html"), "The totals are incomplete")
	require.Regexp(t, `(?s)The lake of uk can't be read.*stale: region uk failed`, e.must("status"))
	_, stderr = e.exits(exitGate, "close", "2026-03")
	require.Contains(t, stderr, "two is stale")

	// The copy lasts, and is not written again while nothing changes.
	copied := e.files("lake/group/copies/bills/data")
	e.exits(exitIncomplete, "run", "--group")
	e.expect(staleQuery, "[two true region uk can't be read]")
	e.expect(totalsQuery, "[one 11.00]", "[two 20.00]")
	require.Subset(t, copied, e.files("lake/group/copies/bills/data"))

	require.NoError(t, os.RemoveAll(e.path("lake/uk")))
	e.move("uk.away", "lake/uk")
	e.must("run")
	e.expect(totalsQuery, "[one 11.00]", "[two 22.00]")
	require.NotContains(t, e.read("reports/2026-04/index.html"), "incomplete")
	e.must("close", "2026-03")
}

func TestARegionIsMissingUntilItRunsAndStaleWhenItIsLate(t *testing.T) {
	e := twoRegions(t)
	e.exits(exitGate, "run", "--group")
	e.must("run", "--region", "eu", "--as-of", "2026-03-05")
	stdout, _ := e.exits(exitIncomplete, "run", "--group", "--as-of", "2026-03-05")
	require.Contains(t, stdout, "two is missing: region uk has not been published")
	e.expect("select statements is null, good_at is null from gold.source_freshness where is_stale", "[true true]")
	require.Contains(t, e.read("reports/2026-03/index.html"), "Missing, never read")

	e.must("run", "--region", "uk", "--as-of", "2026-03-08")
	e.exits(exitIncomplete, "run", "--group", "--as-of", "2026-03-08")
	e.expect(staleQuery, "[one true region eu hasn't run lately]")
	e.expect(totalsQuery, "[one 10.00]", "[two 20.00]")
}

func TestUnreadableExportsMakeOnlyTheirSourceStale(t *testing.T) {
	e := twoRegions(t)
	e.configure(sourceIn("eu", "one", "one", ""), sourceIn("eu", "two", "two", ""))
	restore := e.cutOff("two")
	e.exits(exitIncomplete, "run")
	e.expect(staleQuery, "[two false it couldn't be reached]")
	restore()
	e.must("run")

	e.day("one", "2026-03-02", "ann", 1)
	e.day("two", "2026-03-02", "bob", 2)
	restore = e.cutOff("two/queries")
	e.exits(exitIncomplete, "run")
	e.expect(staleQuery, "[two true it couldn't be reached]")
	e.expect(totalsQuery, "[one 11.00]", "[two 20.00]")
	e.exits(exitGate, "close", "2026-03")
	e.must("close", "2026-03", "--accept")

	restore()
	e.must("run")
	e.expect(staleQuery)
	e.expect("select period, brand, amount from gold.chargeback where corrects is not null", "[2026-04 b 2.00]")
}
