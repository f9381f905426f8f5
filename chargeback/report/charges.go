package report

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"tributary/chargeback"
)

// This file has the tables that say what was charged, and whether to trust it.

var categories = map[chargeback.Category]struct{ name, meaning string }{
	chargeback.Query:    {"Queries", "Dashboards and analysis that write nothing"},
	chargeback.Product:  {"Own data products", "Contracted tables, paid for by their owner"},
	chargeback.Shared:   {"Shared data products", "Contracted tables, divided by who reads them"},
	chargeback.Staging:  {"Working tables", "Tables with no contract, paid for by their builder"},
	chargeback.Unread:   {"Unread tables", "Built this month and not read"},
	chargeback.Idle:     {"Idle", "Capacity that was billed while nothing ran"},
	chargeback.Overhead: {"Overhead", "Storage, services and other lines of the bills"},
	chargeback.TrueUp:   {"True-ups", "Late corrections of closed months"},
}

// comparison sets amounts beside last month's, with extra cells after each name.
func (s *statement) comparison(t *table, key func(chargeback.Line) string, cells func(name string) []any) *table {
	t.totals = true
	t.columns = append(t.columns, column{"Charged", money}, column{"Share", share})
	if s.previous != nil {
		t.columns = append(t.columns, column{"Last month", money}, column{"Change", change}, column{"Change %", growth})
	}
	now, before := sumBy(s.period.Lines, key), sumBy(s.previous, key)
	for name := range before {
		now[name] = now[name].Add(decimal.Zero)
	}
	for _, name := range now.largestFirst() {
		row := append(cells(name), now[name], ratio(now[name], s.total))
		if difference := now[name].Sub(before[name]); s.previous != nil {
			row = append(row, before[name], difference, ratio(difference, before[name]))
		}
		t.add(row...)
	}
	return t
}

func (s *statement) brandTable() *table {
	if !s.isGroup() {
		return &table{}
	}
	charged := sumBy(s.period.Lines, byBrand)
	t := &table{title: "By brand", sheet: "Brands", columns: []column{{"Brand", text}, {"Cost centre", text}}}
	s.comparison(t, byBrand, func(brand string) []any {
		var name any = brand
		if _, ok := charged[brand]; ok {
			name = link{brand, path.Join(brandFolder(brand), pageFile)}
		}
		return []any{name, s.period.booksOf(brand).costCentre}
	})
	if !slices.ContainsFunc(t.rows, func(row []any) bool { return row[1] != "" }) {
		t.without("Cost centre")
	}
	return t
}

func (s *statement) categoryTable() *table {
	t := &table{title: "By kind of cost", sheet: "Kinds", columns: []column{{"Kind", text}, {"What it is", text}}}
	return s.comparison(t, byCategory, func(name string) []any {
		category := categories[chargeback.Category(name)]
		return []any{category.name, category.meaning}
	})
}

// driverOf names what a line pays for, the same way from month to month.
func driverOf(l chargeback.Line) string {
	switch l.Category {
	case chargeback.Query:
		return "Queries on " + l.Source
	case chargeback.Idle:
		return "Idle " + l.Item + " on " + l.Source
	case chargeback.Overhead:
		return "Overhead on " + l.Source // Its items often cancel each other.
	case chargeback.TrueUp:
		return "True-up of " + monthName(l.Corrects) + " on " + l.Source
	default:
		return l.Table
	}
}

func (s *statement) driverTable() *table {
	t := &table{title: "What drove the change", sheet: "Change", totals: true, columns: []column{
		{"Table or service", text}, {"Last month", money}, {"Charged", money}, {"Change", change},
	}}
	if s.previous == nil {
		return t
	}
	now, before := sumBy(s.period.Lines, driverOf), sumBy(s.previous, driverOf)
	changes := maps.Clone(now)
	for name, amount := range before {
		changes[name] = changes[name].Sub(amount)
	}
	for _, name := range changes.largestFirst() {
		t.add(name, before[name], now[name], changes[name])
	}
	t.note = s.paceNote()
	return t
}

// paceNote separates the calendar's part in the change from the rest.
func (s *statement) paceNote() string {
	days, daysBefore := endOf(s.period.Name).AddDate(0, 0, -1).Day(), startOf(s.period.Name).AddDate(0, 0, -1).Day()
	scaled := func(lines []chargeback.Line, by int) decimal.Decimal {
		return sum(lines).Sub(sumBy(lines, byCategory)[string(chargeback.TrueUp)]).Mul(decimal.NewFromInt(int64(by)))
	}
	before := scaled(s.previous, days)
	if days == daysBefore || before.IsZero() || !s.period.runningUntil().IsZero() {
		return ""
	}
	return fmt.Sprintf("This compares %s with %d. Per day, and without true-ups, the change is %s.",
		formatCount(days, "day"), daysBefore, growth.format(ratio(scaled(s.period.Lines, daysBefore).Sub(before), before)))
}

func (s *statement) topTables() *table {
	t := &table{
		title: "Costliest tables", sheet: "Tables", totals: true, note: "What is charged for each table, after it has passed cost on to the tables built from it.",
		columns: []column{{"Table", text}, {"Kind", text}, {"Paid by", text}, {"Charged", money}},
	}
	lines := keep(s.period.Lines, func(l chargeback.Line) bool { return l.Table != "" })
	sums, byName := sumBy(lines, byTable), groupBy(lines, byTable)
	for _, name := range sums.largestFirst() {
		t.add(name, categories[byName[name][0].Category].name, listed(sumBy(byName[name], byBrand).largestFirst(), 2), sums[name])
	}
	return s.withoutBrand(t, "Paid by")
}

func (s *statement) withoutBrand(t *table, name string) *table {
	if s.isGroup() {
		return t
	}
	return t.without(name)
}

func (s *statement) billTable() *table {
	if !s.isGroup() {
		return s.ownBillTable()
	}
	t := &table{title: "Reconciliation to the bills", sheet: "Reconciliation", totals: true, columns: []column{
		{"Source", text}, {"As billed", figure}, {"In", text}, {"Rate", exchange}, {"Bill", money}, {"True-ups", money},
		{"Charged", money}, {"Difference", money}, {"State", verdict},
	}}
	charged := sumBy(s.period.Lines, bySource)
	for _, b := range s.period.bills {
		difference := b.amount.Add(b.trueUps).Sub(charged[b.source])
		t.add(b.source, b.billed, b.billedCurrency, b.rate, b.amount, b.trueUps, charged[b.source], difference, b.state(difference.IsZero(), s.sourceNamed(b.source)))
	}
	for _, stale := range s.period.unbilledStale() {
		t.add(stale.name, nil, nil, nil, nil, nil, nil, nil, alert(stale.staleness()))
	}
	if !slices.ContainsFunc(s.period.Lines, func(l chargeback.Line) bool { return l.Corrects != "" }) {
		t.without("True-ups")
	}
	return t
}

func (b bill) state(ties bool, from source) any {
	var doubts []string
	note := func(applies bool, doubt string) {
		if applies {
			doubts = append(doubts, doubt)
		}
	}
	note(!ties, "Does not tie")
	note(from.isStale(), from.staleness())
	note(b.isEstimate, "Estimate from unit prices")
	note(b.gaps > 0, formatCount(b.gaps, "billed day")+" without history")
	note(!b.notClaimed.IsZero(), formatMoney(b.notClaimed)+" "+b.billedCurrency+" belongs to no source")
	state := cmp.Or(strings.Join(doubts, "; "), "Ties")
	if !b.leftOut.IsZero() {
		state += "; " + formatMoney(b.leftOut) + " " + b.billedCurrency + " of other services left out"
	}
	if doubts != nil {
		return alert(state)
	}
	return state
}

// ownBillTable shows a brand its part of each bill, and not the bill.
func (s *statement) ownBillTable() *table {
	t := &table{
		title: "Reconciliation to the bills", sheet: "Reconciliation", totals: true,
		note:    "Your part of each bill. A bill ties when all brands' parts add up to it, to the cent.",
		columns: []column{{"Source", text}, {"Charged", money}, {"State", verdict}},
	}
	for _, b := range s.period.bills {
		t.add(b.source, b.charged, b.state(s.ties, s.sourceNamed(b.source)))
	}
	return t
}

func (s *statement) checkTable() *table {
	t := &table{title: "Checks", sheet: "Checks", columns: []column{{"Where", text}, {"Check", text}, {"Result", verdict}}}
	var passed int
	lakes := map[string]bool{}
	for _, c := range s.period.checks {
		switch {
		case c.failures > 0:
			t.add(c.lake, c.claim+" ("+c.model+")", alert("Warning on "+formatCount(c.failures, "row")))
		case c.model == "gold.reconciliation" && !strings.HasPrefix(c.claim, "one row"):
			t.add(c.lake, c.claim, "Passed")
		default:
			passed, lakes[c.lake] = passed+1, true
		}
	}
	if passed > 0 && s.isGroup() {
		t.add(listed(slices.Sorted(maps.Keys(lakes)), mostNamed), formatCount(passed, "other check")+" of the inputs and the models", "Passed")
	}
	for _, objection := range s.period.accepted {
		t.add("close", objection, alert("Accepted"))
	}
	return s.withoutBrand(t, "Where")
}

func (s *statement) freshnessTable() *table {
	t := &table{title: "Freshness", sheet: "Freshness", columns: []column{
		{"Source", text}, {"Engine", text}, {"Region", text}, {"History up to", date}, {"Bill up to", date}, {"State", verdict},
	}}
	t.note = "A fixed monthly cost has no bill."
	if s.period.IsClosed() {
		t.note = "As it was when the month was closed. " + t.note
	}
	for _, source := range s.period.sources {
		t.add(source.name, cmp.Or(serviceNames[source.engine], source.engine), source.region, source.lastStatement, source.lastBilled, source.state())
	}
	return t
}
