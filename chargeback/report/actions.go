package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shopspring/decimal"

	"tributary/chargeback"
)

// This file has the tables that say what could be done about the cost.

func (s *statement) budgetTable() *table {
	t := &table{title: "Budgets", sheet: "Budgets", note: "In each brand's own currency.", columns: []column{
		{"Brand", text}, {"Currency", text}, {"Budget", figure}, {"Charged", figure}, {"Forecast", figure}, {"Of budget", share}, {"State", verdict},
	}}
	// On a month's last day a bill may still be behind.
	isRunning := !s.period.runningUntil().IsZero() || slices.ContainsFunc(s.period.budgets, func(b budget) bool { return !b.forecast.Equal(b.charged) })
	for _, b := range s.period.budgets {
		switch {
		case b.limit != nil:
			t.add(b.brand, b.currency, b.limit, b.charged, b.forecast, ratio(b.forecast, *b.limit), b.state())
		case isRunning && !b.charged.IsZero():
			t.add(b.brand, b.currency, nil, b.charged, b.forecast, nil, nil)
		}
	}
	if !isRunning {
		return t.without("Forecast")
	}
	t.note += " The forecast carries each bill's daily pace on to the end of the month."
	return t
}

func (b budget) state() any {
	switch {
	case b.charged.GreaterThan(*b.limit):
		return alert("Over by " + formatMoney(b.charged.Sub(*b.limit)))
	case b.forecast.GreaterThan(*b.limit):
		return alert("Heading " + formatMoney(b.forecast.Sub(*b.limit)) + " over")
	default:
		return "Within budget"
	}
}

// savings is the cost of each unread table with the work that exists only for it.
func (s *statement) savings() amounts {
	return sumOf(s.period.unread, func(w unreadWork) (string, decimal.Decimal) { return w.serves, w.amount.Round(2) })
}

func (s *statement) unreadTable() *table {
	t := &table{
		title: "Built but not read", sheet: "Unread", totals: true,
		note: "The saving is what this month's statements cost for the table, and for the tables upstream that feed nothing else; " +
			"cost from inputs that have other uses would stay. " +
			"Ask the owner first: a read outside the query histories is not seen.",
		columns: []column{{"Table", text}, {"Brand", text}, {"Last read", date}, {"Only for it", text}, {"Own cost", money}, {"Upstream", money}, {"Saving", money}},
	}
	savings, work := s.savings(), groupBy(s.period.unread, func(w unreadWork) string { return w.serves })
	for _, name := range savings.largestFirst() {
		if savings[name].IsZero() {
			continue
		}
		var (
			own      unreadWork
			upstream []string
		)
		for _, w := range work[name] {
			if w.table == name {
				own = w
			} else {
				upstream = append(upstream, w.table)
			}
		}
		t.add(cmp.Or(name, "Several unread tables together"), own.brand, own.lastRead, listed(upstream, 3),
			own.amount, savings[name].Sub(own.amount.Round(2)), savings[name])
	}
	// Columns that have nothing to say would crowd out the names.
	if !slices.ContainsFunc(t.rows, func(row []any) bool { return row[2] != nil }) {
		t.without("Last read")
	}
	if !slices.ContainsFunc(t.rows, func(row []any) bool { return row[len(row)-4] != "" }) {
		t.without("Only for it").without("Own cost").without("Upstream")
	}
	return s.withoutBrand(t, "Brand")
}

var payers = map[string]string{"owner": "its owner", "usage": "its readers"}

func (s *statement) productTable() *table {
	t := &table{
		title: "Data products", sheet: "Products",
		note: "Full cost includes what flows in from upstream, so one product's may be part of another's. A consumer is a brand that read it.",
		columns: []column{
			{"Product", text}, {"Owner", text}, {"Paid by", text}, {"Full cost", figure}, {"Consumers", count}, {"Per consumer", figure},
		},
	}
	uses := groupBy(s.period.products, func(u productUse) string { return u.table })
	for _, u := range s.period.products {
		if consumers := uses[u.table]; u.consumer == "" {
			t.add(u.table, u.owner, payers[u.mode], u.full, int64(0), nil)
		} else if u.consumer == consumers[0].consumer {
			n := int64(len(consumers))
			t.add(u.table, u.owner, payers[u.mode], u.full, n, u.full.DivRound(decimal.NewFromInt(n), 2))
		}
	}
	return t
}

func (s *statement) consumerTable() *table {
	t := &table{sheet: "Consumers", columns: []column{{"Product", text}, {"Consumer", text}, {"Reads", count}, {"Part of full cost", figure}}}
	for _, u := range s.period.products {
		if u.consumer != "" {
			t.add(u.table, u.consumer, u.reads, u.part)
		}
	}
	return t
}

func (s *statement) idleTable() *table {
	t := &table{
		title: "Idle by pool", sheet: "Idle", totals: true, note: "Billed while nothing ran. A pool that suspends sooner, or shares its work with another, idles less.",
		columns: []column{{"Pool", text}, {"Source", text}, {"Idle", money}},
	}
	if s.isGroup() {
		t.columns = append(t.columns, column{"Busy", money}, column{"Idle share", share})
		for _, pool := range s.period.pools {
			t.add(pool.name, pool.source, pool.idle, pool.busy, ratio(pool.idle, pool.idle.Add(pool.busy)))
		}
		return t
	}
	lines := keep(s.period.Lines, func(l chargeback.Line) bool { return l.Category == chargeback.Idle })
	slices.SortStableFunc(lines, func(a, b chargeback.Line) int { return b.Amount.Cmp(a.Amount) })
	for _, l := range lines {
		t.add(l.Item, l.Source, l.Amount)
	}
	return t
}

func (s shape) work() string {
	switch {
	case s.id == 0:
		return "Many small statements"
	case len(s.writes) > 0:
		return "Builds " + listed(s.writes, 1)
	case len(s.reads) > 0:
		return "Reads " + listed(s.reads, 1)
	default:
		return "A query"
	}
}

// name is text because a spreadsheet keeps only 15 digits of a number.
func (s shape) name() string {
	if s.id == 0 {
		return ""
	}
	return fmt.Sprint(s.id)
}

const moreInRegion = "SQL and user names stay in their region; with access to it, tributary explain shows more."

func (s *statement) recurringTable() *table {
	t := &table{
		title: "Costliest recurring statements", sheet: "Recurring", note: "Run on three days or more; a shape is a statement without its literals. " + moreInRegion,
		columns: []column{{"Statement", text}, {"Run by", text}, {"Source", text}, {"Shape", id}, {"Runs", count}, {"Cost", money}},
	}
	for _, r := range s.period.recurring {
		t.add(r.work(), r.brand, r.source, r.name(), r.statements, r.amount)
	}
	return s.withoutBrand(t, "Run by")
}

func (s *statement) unusualTable() *table {
	t := &table{
		title: "Unusual days", sheet: "Unusual days", note: "Days on which a brand's statements cost far more than in the four weeks before.",
		columns: []column{{"Day", date}, {"Brand", text}, {"Cost", figure}, {"Usual", figure}, {"What rose most", text}, {"Shape", id}, {"By", change}},
	}
	days := keep(s.period.days, func(d day) bool { return d.rise != nil })
	slices.SortStableFunc(days, func(a, b day) int { return b.amount.Sub(*b.usual).Cmp(a.amount.Sub(*a.usual)) })
	for _, d := range days {
		t.add(d.date, d.brand, d.amount, d.usual, d.cause.work()+" on "+d.cause.source, d.cause.name(), d.rise)
	}
	return s.withoutBrand(t, "Brand")
}

func (s *statement) dayTable() *table {
	t := &table{sheet: "Days", totals: true, columns: []column{{"Brand", text}, {"Day", date}, {"Statements", count}, {"Cost of statements", money}, {"Usual", figure}}}
	for _, d := range s.period.days {
		t.add(d.brand, d.date, d.statements, d.amount, d.usual)
	}
	return t
}

var causes = map[string]string{
	"statements": "Statements of no brand on ", "reads": "Reads of shared tables by no brand on ", "overhead": "Overhead on ", "true_up": "True-ups on ",
}

func (s *statement) unallocatedTable() *table {
	t := &table{
		title: "Unallocated cost", sheet: "Unallocated", totals: true, note: moreInRegion,
		columns: []column{{"Cause", text}, {"What would claim it", text}, {"Amount", money}},
	}
	for _, u := range s.period.unallocated {
		t.add(cmp.Or(u.table, causes[u.cause]+u.source), u.remedy, u.amount)
	}
	return t
}
