package chargeback

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"
)

var money = decimal.RequireFromString

func billed(p Period) Period {
	bills := amounts{}
	for _, cost := range p.Costs {
		bills.add(cost.Source, cost.Amount)
	}
	for _, residue := range p.Residues {
		bills.add(residue.Source, residue.Amount)
	}
	p.Bills = bills
	return p
}

func divided(t testing.TB, p Period) (texts []string) {
	result, err := Divide(billed(p))
	require.NoError(t, err)
	for _, l := range result.Lines {
		texts = append(texts, fmt.Sprint(l.Brand, " ", l.Category, " ", l.Table, l.Item, " ", l.Amount.StringFixed(2)))
	}
	return texts
}

func cost(runner, table, amount string) Cost {
	return Cost{Source: "s", Pool: "p", Runner: runner, Table: table, Amount: money(amount)}
}

func TestTheRule(t *testing.T) {
	for name, test := range map[string]struct {
		Period
		want []string
	}{
		"cost follows lineage to the readers of a contract": {Period{
			Costs:     []Cost{cost("a", "stg", "6"), cost("a", "sales", "3"), cost("a", "", "3")},
			Reads:     []Read{{"stg", "a", "sales", 1}, {"stg", "a", "", 1}, {"sales", "d", "", 3}, {"sales", "a", "", 1}},
			Contracts: map[string]Terms{"sales": {Brand: "a", ByUsage: true}},
		}, []string{"a query  3.00", "a shared sales 1.50", "a staging stg 3.00", "d shared sales 4.50"}},
		"without a contract another brand's read costs it nothing": {Period{
			Costs: []Cost{cost("a", "stg", "4"), cost("b", "copy", "1")},
			Reads: []Read{{"stg", "b", "copy", 1}},
		}, []string{"a staging stg 4.00", "b unread copy 1.00"}},
		"an owner pays whoever reads, and a label beats the builder": {Period{
			Costs:     []Cost{cost("a", "owned", "4"), cost("a", "idle", "1")},
			Reads:     []Read{{"owned", "c", "", 9}},
			Contracts: map[string]Terms{"owned": {Brand: "b"}, "idle": {Brand: "b", ByUsage: true}},
		}, []string{"b product owned 4.00", "b unread idle 1.00"}},
		"equal builders go by name, whatever the twelfth place says": {Period{
			Costs: []Cost{cost("b", "t", "0.333333333334"), cost("a", "t", "0.333333333333")},
		}, []string{"a unread t 0.67"}},
		"a cycle with a leak is solved": {Period{
			Costs: []Cost{cost("a", "x", "3"), cost("a", "y", "0")},
			Reads: []Read{{"x", "a", "y", 1}, {"x", "a", "", 1}, {"y", "a", "x", 1}, {"y", "a", "", 1}},
		}, []string{"a staging x 2.00", "a staging y 1.00"}},
		"a closed cycle is unread, and keeps what flows in": {Period{
			Costs: []Cost{cost("a", "x", "3"), cost("a", "y", "1"), cost("a", "feed", "2")},
			Reads: []Read{{"x", "a", "y", 1}, {"y", "a", "x", 1}, {"feed", "a", "y", 1}},
		}, []string{"a unread x 3.00", "a unread y 3.00"}},
		"temporary tables of two sessions stay apart, and show as one": {Period{
			Costs: []Cost{cost("a", "tmp#1", "1"), cost("a", "tmp#2", "2"), cost("a", "tmp#3", "4"), cost("a", "t", "0")},
			Reads: []Read{{"tmp#1", "a", "t", 1}},
		}, []string{"a unread t 1.00", "a unread tmp 6.00"}},
		"idle follows its pool, and is overhead where nothing ran": {Period{
			Costs: []Cost{cost("a", "", "3"), cost("b", "", "1")},
			Residues: []Residue{
				{Source: "s", Category: Idle, Pool: "p", Amount: money("8")},
				{Source: "s", Category: Idle, Pool: "q", Item: "compute", Amount: money("4")},
				{Source: "s", Category: Overhead, Item: "jobs", Brand: "c", Amount: money("-0.5")},
				{Source: "z", Category: Overhead, Item: "storage", Amount: money("1")},
			},
		}, []string{
			"a idle p 6.00", "a overhead compute 3.00", "a query  3.00", "b idle p 2.00", "b overhead compute 1.00", "b query  1.00",
			"c overhead jobs -0.50", "unallocated overhead storage 1.00",
		}},
		"storage goes into tables by size, and flows on": {Period{
			Costs:    []Cost{cost("a", "hot", "1")},
			Stored:   []Stored{{"s", "hot", 300, "b"}, {"s", "cold", 100, "b"}},
			Residues: []Residue{{Source: "s", Category: Overhead, Item: "Storage", Amount: money("8")}, {Source: "s", Category: Overhead, Item: "tax", Amount: money("1")}},
		}, []string{"a overhead tax 1.00", "a unread hot 7.00", "b unread cold 2.00"}},
		"the odd cent goes to the first name": {Period{
			Costs: []Cost{cost("c", "", "0.333333333334"), cost("b", "", "0.333333333333"), cost("a", "", "0.333333333333")},
		}, []string{"a query  0.34", "b query  0.33", "c query  0.33"}},
		"half a cent rounds away from zero": {Period{Costs: []Cost{cost("a", "", "-0.125")}}, []string{"a query  -0.13"}},
	} {
		t.Run(name, func(t *testing.T) { require.Equal(t, test.want, divided(t, test.Period)) })
	}
}

func TestLostMoneyIsRefused(t *testing.T) {
	_, err := Divide(Period{Bills: amounts{"s": money("1.01")}, Costs: []Cost{cost("a", "", "1")}})
	require.ErrorContains(t, err, "its bill is 1.0100")
}

func randomPeriod(random *rand.Rand, tables int) Period {
	pick := func(prefix string, n int) string { return fmt.Sprint(prefix, random.IntN(n)) }
	amount := func() decimal.Decimal { return decimal.New(random.Int64N(1e15)-1e14, -12) }
	p := Period{Contracts: map[string]Terms{}, SourceBrands: map[string]string{"s0": "b0"}}
	for range 2 * tables {
		p.Costs = append(p.Costs, Cost{pick("s", 3), pick("p", 2), pick("b", 2), pick("t", tables), amount()})
		p.Reads = append(p.Reads, Read{pick("t", tables), pick("b", 2), pick("t", tables+2), 1 + random.Int64N(31)})
	}
	for range tables / 2 {
		p.Contracts[pick("t", tables)] = Terms{Brand: pick("b", 4), ByUsage: random.IntN(4) > 0}
		p.Residues = append(p.Residues, Residue{Source: pick("s", 4), Category: []Category{Idle, Overhead}[random.IntN(2)], Pool: pick("p", 3), Amount: amount()})
	}
	return billed(p)
}

func TestMoneyIsConservedInAnyOrder(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		p := randomPeriod(random, 1+random.IntN(25))
		result, err := Divide(p)
		require.NoError(t, err, "seed %d", seed)
		_, sums := group(result.Lines, func(l Line) string { return l.Source })
		for source, bill := range p.Bills {
			require.Equal(t, bill.StringFixed(2), sums[source].StringFixed(2), "seed %d", seed)
		}
		before := divided(t, p)
		slices.Reverse(p.Costs)
		slices.Reverse(p.Reads)
		require.Equal(t, before, divided(t, p), "seed %d", seed)
	}
}

func TestAViewIsReadByTheDefinitionInForce(t *testing.T) {
	day := func(n int) time.Time { return time.Date(2026, 3, n, 0, 0, 0, 0, time.UTC) }
	views := Views{
		"v":     {{day(2), true, []string{"old", "inner"}}, {day(4), true, []string{"new"}}, {day(6), false, nil}},
		"inner": {{day(2), true, []string{"deep", "v"}}},
	}
	for n, want := range map[int][]string{1: {"deep", "old"}, 3: {"deep", "old"}, 4: {"new"}, 7: {"v"}} {
		tables, _ := views.Expand(Access{Reads: []string{"v"}, First: day(n), Last: day(n)})
		require.Equal(t, want, tables, "day %d", n)
	}
	tables, _ := views.Expand(Access{Reads: []string{"v"}, Writes: []string{"old"}, Through: []string{"v"}, Beneath: []string{"other"}, First: day(3), Last: day(3)})
	require.Equal(t, []string{"deep"}, tables)
	tables, _ = views.Expand(Access{Reads: []string{"w"}, Through: []string{"w"}, Beneath: []string{"base"}})
	require.Equal(t, []string{"base", "w"}, tables)
}

func BenchmarkRingOf100000Tables(b *testing.B) {
	const n = 100_000
	var p Period
	for i := range n {
		table := fmt.Sprint("t", i)
		p.Costs = append(p.Costs, cost("a", table, "1.01"))
		p.Reads = append(p.Reads, Read{table, "a", fmt.Sprint("t", (i+1)%n), 30}, Read{table, "a", "", 1})
	}
	for b.Loop() {
		divided(b, p)
	}
}
