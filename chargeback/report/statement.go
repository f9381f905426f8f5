package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/shopspring/decimal"

	"tributary/chargeback"
)

// statement is a period as one reader may see it. Every file is made from one, and
// a brand's has no way to other brands' figures but the ones that forBrand copies.
type statement struct {
	period   *Period // With only this reader's lines and findings.
	brand    string  // Empty for the group.
	previous []chargeback.Line
	total    decimal.Decimal
	ties     bool // Every bill behind the lines is charged to the cent.
	journal  []posting
}

// statements returns the group's, then each brand's.
func (p *Period) statements() ([]*statement, error) {
	group := &statement{period: p, total: sum(p.Lines), ties: true}
	if before := p.periods[startOf(p.Name).AddDate(0, -1, 0).Format(periodLayout)]; before != nil {
		group.previous = before.Lines
	}
	charged := sumBy(p.Lines, bySource)
	for _, b := range p.bills {
		group.ties = group.ties && charged[b.source].Equal(b.amount.Add(b.trueUps))
	}
	lines, previous := groupBy(p.Lines, byBrand), groupBy(group.previous, byBrand)
	for brand := range p.books {
		if brand != chargeback.Unallocated && lines[brand] == nil {
			lines[brand] = nil
		}
	}
	all := []*statement{group}
	for _, brand := range slices.Sorted(maps.Keys(lines)) {
		own := &statement{period: p.forBrand(brand, lines[brand]), brand: brand, previous: previous[brand], total: sum(lines[brand]), ties: group.ties}
		postings, err := p.postings(brand, lines[brand])
		if err != nil {
			return nil, err
		}
		group.journal = append(group.journal, postings...)
		own.journal = keep(postings, func(line posting) bool { return line.inBrandsBooks || brand == chargeback.Unallocated })
		all = append(all, own)
	}
	return all, nil
}

// forBrand keeps a brand's own lines and work. Of tables it names only those that it
// pays for or writes, and of bills only their state.
func (p *Period) forBrand(brand string, lines []chargeback.Line) *Period {
	own := &Period{
		Name: p.Name, Currency: p.Currency, Lines: lines, ClosedAt: p.ClosedAt, estimates: p.estimates,
		holding: &holding{books: map[string]books{brand: p.booksOf(brand)}},
	}
	tables, sources := sumBy(lines, byTable), sumBy(lines, bySource)
	hideReads := func(s *shape) {
		s.reads = keep(s.reads, func(table string) bool { _, ok := tables[table]; return ok })
	}
	for _, b := range p.bills {
		if charged, ok := sources[b.source]; ok {
			own.bills = append(own.bills, bill{source: b.source, charged: charged, isEstimate: b.isEstimate, asOf: b.asOf})
		}
	}
	own.sources = keep(p.sources, func(s source) bool { _, ok := sources[s.name]; return ok })
	own.hiddenStale = len(keep(p.sources, source.isStale)) - len(keep(own.sources, source.isStale))
	own.checks = keep(p.checks, func(c check) bool { return c.model == "gold.reconciliation" })
	own.contracts = keep(p.contracts, func(c contractState) bool { _, pays := tables[c.table]; return pays || c.brand == brand })
	own.budgets = keep(p.budgets, func(b budget) bool { return b.brand == brand })
	own.days = keep(p.days, func(d day) bool { return d.brand == brand })
	for i := range own.days {
		hideReads(&own.days[i].cause)
	}
	own.recurring = keep(p.recurring, func(r recurring) bool { return r.brand == brand })
	for i := range own.recurring {
		hideReads(&own.recurring[i].shape)
	}
	own.unread = keep(p.unread, func(w unreadWork) bool { return w.brand == brand })
	unread := sumOf(own.unread, func(w unreadWork) (string, decimal.Decimal) { return w.table, w.amount })
	own.unread = keep(own.unread, func(w unreadWork) bool { _, ok := unread[w.serves]; return ok })
	if brand == chargeback.Unallocated {
		own.unallocated = p.unallocated
	}
	return own
}

func (s *statement) isGroup() bool { return s.brand == "" }

func (s *statement) subject() string { return cmp.Or(s.brand, "All brands") }

func (s *statement) sourceNamed(name string) source {
	if i := slices.IndexFunc(s.period.sources, func(s source) bool { return s.name == name }); i >= 0 {
		return s.period.sources[i]
	}
	return source{name: name}
}

func bySource(l chargeback.Line) string   { return l.Source }
func byBrand(l chargeback.Line) string    { return l.Brand }
func byTable(l chargeback.Line) string    { return l.Table }
func byCategory(l chargeback.Line) string { return string(l.Category) }

func keep[T any](items []T, wanted func(T) bool) (kept []T) {
	for _, item := range items {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func groupBy[T any](items []T, key func(T) string) map[string][]T {
	groups := map[string][]T{}
	for _, item := range items {
		groups[key(item)] = append(groups[key(item)], item)
	}
	return groups
}
