package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const trueUpsQuery = "select period, source, brand, corrects, amount from gold.chargeback where corrects is not null order by all"

func (e estate) replace(file, old, with string) {
	require.Contains(e.t, e.read(file), old)
	e.write(file, strings.ReplaceAll(e.read(file), old, with))
}

func TestARemovedSourceKeepsItsLateBillsAndItsReads(t *testing.T) {
	e := twoRegions(t)
	const header = "QUERY_ID,USER_NAME,WAREHOUSE_NAME,WAREHOUSE_SIZE,EXECUTION_STATUS,END_TIME,EXECUTION_TIME,QUERY_TEXT\n"
	e.write("one/queries/2026-03-01.csv", header+"1,ann,W,S,SUCCESS,2026-03-01 00:10,1000,insert into lake.s.t select x from lake.s.raw\n"+
		"2,ann,W,,SUCCESS,2026-03-01 00:30,0,select x from lake.s.v\n")
	e.write("two/queries/2026-03-01.csv", header+"1,bob,W,S,SUCCESS,2026-03-01 00:20,1000,select x from lake.s.t\n"+
		"2,bob,W,,SUCCESS,2026-03-01 00:15,0,create view lake.s.v as select x from lake.s.t\n")
	e.write("contract.yaml", "servers: [{server: one, database: dw, schema: s}]\nschema: [{name: t}]\n"+
		"customProperties: [{property: chargebackLabel, value: a}, {property: chargebackMode, value: usage}]")
	const mounts, contracts = "mounts: {lake: one.dw}", "\ncontracts: contract.yaml"
	e.configure(sourceIn("eu", "one", "one", mounts), sourceIn("uk", "two", "two", mounts), contracts)
	e.must("run")
	e.expect("select brand, amount from gold.chargeback where source = 'one' order by 1", "[a 5.00]", "[b 5.00]")
	e.must("close", "2026-03")
	e.day("two", "2026-03-02", "bob", 3)
	e.must("run")

	e.configure(sourceIn("eu", "one", "one", mounts), contracts)
	e.must("run")
	e.expect(trueUpsQuery, "[2026-04 two b 2026-03 3.00]")
	e.must("close", "2026-04")
	e.replace("one/bill/2026-03-01.csv", "EUR,10", "EUR,14")
	e.must("run")
	e.expect(trueUpsQuery, "[2026-04 two b 2026-03 3.00]", "[2026-05 one a 2026-03 2.00]", "[2026-05 one b 2026-03 2.00]")
}

func TestALateBillIsChargedOnceAfterAMoveARenameAndAMerger(t *testing.T) {
	e := twoRegions(t)
	e.must("run")
	e.must("close", "2026-03")

	e.configure(sourceIn("uk", "one", "one", ""), sourceIn("uk", "second", "two", ""), sourceIn("uk", "new", "new", ""))
	e.day("one", "2026-03-02", "ann", 1)
	e.day("two", "2026-03-02", "bob", 2)
	e.day("new", "2026-03-03", "bob", 7)
	require.NoError(t, os.Remove(e.path("one/bill/2026-03-01.csv")))
	e.must("run")
	booked := []string{"[2026-04 new b 2026-03 7.00]", "[2026-04 one a 2026-03 1.00]", "[2026-04 two b 2026-03 2.00]"}
	e.expect(trueUpsQuery, booked...)
	e.must("close", "2026-04")

	e.configure(sourceIn("uk", "one", "one", ""), sourceIn("uk", "second", "two", ""))
	e.replace("tributary.yaml", "bill: one/bill", "bill: [one/bill, new/bill]")
	e.must("run")
	e.expect(trueUpsQuery, booked...)
}

func TestAMoveThatWouldLoseDeletedExportsPublishesNothing(t *testing.T) {
	e := twoRegions(t)
	e.day("one", "2026-03-02", "bob", 1)
	e.must("run")
	e.move("one/queries/2026-03-02.csv", "deleted.csv")
	e.move("lake/eu", "eu.away")
	_, stderr := e.exits(exitGate, "run")
	require.Contains(t, stderr, "one would lose rows of 2026-03")
	require.NoError(t, os.RemoveAll(e.path("lake/eu")))
	e.move("eu.away", "lake/eu")
	for _, moved := range []string{sourceIn("uk", "one", "one", ""), sourceIn("eu", "first", "one", "")} {
		e.configure(moved, sourceIn("uk", "two", "two", ""))
		_, stderr = e.exits(exitGate, "run")
		require.Regexp(t, `would lose rows of 2026-03: .* one/queries/2026-03-02.csv`, stderr)
	}
	e.move("deleted.csv", "one/queries/again.csv")
	e.must("run")
	e.expect(totalsQuery, "[first 11.00]", "[two 20.00]")
}

func TestARegionWithoutTheGroupsLakeCausesNoWrongTrueUp(t *testing.T) {
	e := newEstate(t)
	e.configure(sourceIn("eu", "one", "one", ""))
	runApart := func() {
		e.move("lake/group", "group.away")
		e.write("lake/group/catalog.db", "no catalog")
		e.must("run", "--region", "eu")
		require.NoError(t, os.RemoveAll(e.path("lake/group")))
		e.move("group.away", "lake/group")
	}
	e.day("one", "2026-02-01", "ann", 5)
	e.day("one", "2026-03-01", "ann", 10)
	e.must("run")
	e.must("close", "2026-02")
	e.must("run", "--region", "eu")
	e.must("run", "--group")
	e.must("close", "2026-03")

	// The region has seen February's close, and not March's.
	e.replace("tributary.yaml", "a: {principals: [ann]}, b: {principals: [bob]}", "a: {}, b: {principals: [ann]}")
	e.day("one", "2026-02-02", "ann", 1)
	e.day("one", "2026-03-02", "ann", 2)
	runApart()
	_, stderr := e.exits(exitIncomplete, "run", "--group")
	require.Contains(t, stderr, "its late bill for a closed month waits")
	e.expect(trueUpsQuery, "[2026-04 one a 2026-02 1.00]")
	e.must("run")
	e.expect(trueUpsQuery, "[2026-04 one a 2026-02 1.00]", "[2026-04 one a 2026-03 2.00]")
}

func TestATrueUpIsPostedAfterItsBrandIsRemovedOrChangesCurrency(t *testing.T) {
	e := newEstate(t)
	e.write("rates.csv", "Date,GBP,SEK,\n2026-03-02,0.5,10,\n")
	configure := func(brands string) {
		e.write("tributary.yaml", "currency: EUR\nrates: rates.csv\nbrands: {"+brands+"}\nsources:"+sourceIn("eu", "one", "one", ""))
	}
	configure("a: {principals: [ann], entity: A1, cost_centre: C1, currency: GBP}, b: {principals: [bob]}")
	e.day("one", "2026-03-01", "ann", 10)
	e.must("run")
	e.must("close", "2026-03")
	configure("b: {principals: [bob], currency: SEK}")
	e.day("one", "2026-03-02", "ann", 4)
	e.day("one", "2026-03-03", "bob", 3)
	e.must("run")
	require.Regexp(t, `,A1,.*,C1,2\.00,0\.00,GBP,0\.5\d*,average,2026-03,`, e.read("reports/2026-04/brands/a/journal.csv"))
	require.Regexp(t, `,30\.00,0\.00,SEK,10[.0]*,average,2026-03,`, e.read("reports/2026-04/brands/b/journal.csv"))
	e.expect("select charged from gold.budgets where period = '2026-04' and brand = 'b'", "[30.00]")
}

func TestCloseStopsForAnEstimatedTrueUpAndForReportsThatFail(t *testing.T) {
	e := newEstate(t)
	e.configure(sourceIn("eu", "one", "one", "price_per_credit: 2 EUR"))
	e.replace("tributary.yaml", "bill: one/bill, ", "")
	e.day("one", "2026-03-01", "ann", 0)
	e.must("run")

	const journal = "reports/2026-03/group/journal.csv"
	require.NoError(t, os.Remove(e.path(journal)))
	e.write(journal+"/in the way", "")
	_, stderr := e.exits(exitFailed, "close", "2026-03", "--accept")
	require.Contains(t, stderr, "2026-03 stays open")
	e.expect("select period from gold.closings")
	require.NotContains(t, e.read("reports/2026-03/index.html"), "Closed on")

	require.NoError(t, os.RemoveAll(e.path(journal)))
	e.must("close", "2026-03", "--accept")
	written := map[string]string{}
	for _, file := range e.files("reports") {
		written[file] = e.read(file)
	}
	require.NoError(t, os.RemoveAll(e.path("reports")))
	e.must("report")
	for file, content := range written {
		require.Equal(t, content, e.read(file), file)
	}

	e.day("one", "2026-03-02", "ann", 0)
	e.must("run")
	_, stderr = e.exits(exitGate, "close", "2026-04")
	require.Contains(t, stderr, "one has an estimated true-up of 2026-03")
}
