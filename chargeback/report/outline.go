package report

import (
	"fmt"

	"github.com/shopspring/decimal"

	"tributary/chargeback"
)

// outline is the tables that the page and the workbook both show.
type outline struct {
	headlines []headline
	remarks   []string
	warnings  []string

	brands, drivers, kinds, tables *table
	actions, assurance             []*table
}

// headline is a figure at the top.
type headline struct {
	label  string
	kind   kind
	value  any
	detail string
}

func (s *statement) outline() outline {
	return outline{
		headlines: s.headlines(), remarks: s.remarks(), warnings: s.period.staleWarnings(),
		brands: s.brandTable(), drivers: s.driverTable(), kinds: s.categoryTable(), tables: s.topTables(),
		actions: []*table{
			s.budgetTable(), s.unreadTable(), s.unusualTable(), s.idleTable(), s.recurringTable(), s.productTable(), s.unallocatedTable(),
		},
		assurance: []*table{s.billTable(), s.checkTable(), s.contractTable(), s.policyTable(), s.freshnessTable()},
	}
}

func (s *statement) headlines() []headline {
	p := s.period
	all := []headline{{"Charged, " + p.Currency, money, s.total, s.totalDetail()}}
	if len(p.Lines) == 0 && p.staleWarnings() != nil {
		return []headline{{"Charged, " + p.Currency, text, "Unknown", "nothing so far"}}
	}
	if s.previous != nil {
		before := sum(s.previous)
		detail := "from " + formatMoney(before)
		if growing := ratio(s.total.Sub(before), before); growing != nil {
			detail = growth.format(growing) + " " + detail
		}
		all = append(all, headline{"Change on " + startOf(p.Name).AddDate(0, -1, 0).Format("January"), change, s.total.Sub(before), detail})
	}
	if s.isGroup() {
		var billed decimal.Decimal
		for _, b := range p.bills {
			billed = billed.Add(b.amount).Add(b.trueUps)
		}
		all = append(all, headline{"Difference to the bills", money, billed.Sub(s.total), "across " + formatCount(len(p.bills), "bill")})
	} else if own := p.booksOf(s.brand).currency; own != p.Currency && len(s.journal) > 0 && len(keep(s.journal, func(l posting) bool { return l.currency != own })) == 0 {
		var booked decimal.Decimal
		for i := 0; i < len(s.journal); i += 2 { // Each entry starts with its expense.
			booked = booked.Add(s.journal[i].amount)
		}
		used := s.journal[0].rate
		all = append(all, headline{"To book, " + own, money, booked, fmt.Sprintf("%s per %s, %s rate", exchange.format(used.value), p.Currency, used.method)})
	}
	if saving := s.savings().total(); saving.Round(0).IsPositive() {
		all = append(all, headline{"Built but not read", count, saving.Round(0).IntPart(), "could be saved"})
	}
	return all
}

func (s *statement) totalDetail() string {
	if !s.isGroup() {
		return "from " + formatCount(len(s.period.bills), "bill")
	}
	unallocated := sumBy(s.period.Lines, byBrand)[chargeback.Unallocated]
	if unallocated.IsZero() || s.total.IsZero() {
		return "to " + formatCount(len(sumBy(s.period.Lines, byBrand)), "brand")
	}
	return formatMoney(unallocated) + " (" + share.format(ratio(unallocated, s.total)) + ") unallocated"
}

// remarks say how far the figures can be relied on.
func (s *statement) remarks() (remarks []string) {
	p := s.period
	if p.IsClosed() {
		remarks = append(remarks, "Closed on "+date.format(p.ClosedAt)+". These figures will not change; a late correction is booked in a later month.")
	} else {
		remarks = append(remarks, "Provisional. These figures can change until the month is closed.")
	}
	if until := p.runningUntil(); !until.IsZero() {
		remarks = append(remarks, "They cover the month up to "+date.format(until)+", and are compared with all of the month before.")
	}
	var estimated []string
	for _, b := range p.bills {
		if b.isEstimate {
			estimated = append(estimated, b.source)
		}
	}
	if estimated != nil {
		remarks = append(remarks, "Estimated from unit prices, with no bill: "+listed(estimated, 5)+".")
	}
	if trueUps, ok := sumBy(p.Lines, byCategory)[string(chargeback.TrueUp)]; ok {
		remarks = append(remarks, "The total includes "+formatSigned(trueUps, 2)+" of true-ups for closed months.")
	}
	if len(p.accepted) > 0 {
		remarks = append(remarks, "It was closed despite "+formatCount(len(p.accepted), "objection")+", listed under Checks.")
	}
	return remarks
}
