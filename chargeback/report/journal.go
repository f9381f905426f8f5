package report

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shopspring/decimal"
	"golang.org/x/text/currency"

	"tributary/chargeback"
)

// posting is one line of the journal.
type posting struct {
	id, entry                                   string
	entity, counterparty, account, costCentre   string
	currency, brand, source, corrects, describe string
	amount, reported                            decimal.Decimal // Debits are positive.
	rate                                        rate
	inBrandsBooks                               bool
}

// postings books what a brand pays of each bill twice: the payer recovers it, and the
// brand owes it in its own currency. Unallocated cost stays in the payer's books.
func (p *Period) postings(brand string, lines []chargeback.Line) (all []posting, err error) {
	byRate := groupBy(lines, func(l chargeback.Line) string { return l.Corrects })
	for _, corrects := range slices.Sorted(maps.Keys(byRate)) {
		b := p.booksFor(brand, corrects)
		own, err := p.rateFor(b.currency, corrects)
		if err != nil {
			return nil, err
		}
		sums := sumBy(byRate[corrects], bySource)
		maps.DeleteFunc(sums, func(_ string, amount decimal.Decimal) bool { return amount.IsZero() })
		sources := slices.Sorted(maps.Keys(sums))
		converted := make([]decimal.Decimal, len(sources))
		for i, source := range sources {
			converted[i] = sums[source].Mul(own.value)
		}
		for i, amount := range roundTogether(converted, minorDigits(b.currency)) {
			source := sources[i]
			payers := posting{
				entry: entryID(p.Name, brand, source, corrects) + "-P", brand: brand, source: source, corrects: corrects,
				describe: describeEntry(p.Name, source, corrects), reported: sums[source],
				entity: b.payer, counterparty: b.entity, costCentre: b.payerCostCentre,
				currency: p.Currency, amount: sums[source], rate: identity(p.Name),
			}
			if brand == chargeback.Unallocated {
				payers.counterparty = ""
				all = payers.book(all, b.unallocated, b.recovery)
				continue
			}
			brands := payers
			brands.entry, brands.inBrandsBooks = entryID(p.Name, brand, source, corrects)+"-B", true
			brands.entity, brands.counterparty, brands.costCentre = b.entity, b.payer, b.costCentre
			brands.currency, brands.amount, brands.rate = b.currency, amount, own
			all = brands.book(payers.book(all, b.receivable, b.recovery), b.expense, b.payable)
		}
	}
	return all, nil
}

// book appends an entry's two lines.
func (line posting) book(journal []posting, debit, credit string) []posting {
	other := line
	line.id, line.account = line.entry+"1", debit
	other.id, other.account, other.amount, other.reported = line.entry+"2", credit, line.amount.Neg(), line.reported.Neg()
	return append(journal, line, other)
}

// entryID leaves the amount out, so that a ledger catches a second import even of changed figures.
func entryID(period, brand, source, corrects string) string {
	hash := sha256.Sum256([]byte(strings.Join([]string{brand, source, corrects}, "\x00")))
	return fmt.Sprintf("%s-%X", documentID(period), hash[:6])
}

// documentID names a period's data charges.
func documentID(period string) string { return "DC" + strings.ReplaceAll(period, "-", "") }

func describeEntry(period, source, corrects string) string {
	if corrects != "" {
		return fmt.Sprintf("Data platform true-up of %s, %s", corrects, source)
	}
	return fmt.Sprintf("Data platform %s, %s", period, source)
}

func identity(period string) rate {
	return rate{period: period, method: "reporting", value: decimal.NewFromInt(1)}
}

// rateFor converts a true-up at the rate of the period it corrects, unless that
// was closed before any brand had the currency.
func (p *Period) rateFor(code, corrects string) (rate, error) {
	if code == p.Currency {
		return identity(cmp.Or(corrects, p.Name)), nil
	}
	for _, period := range []string{corrects, p.Name} {
		if found, ok := p.rates[[2]string{period, code}]; ok {
			return found, nil
		}
	}
	return rate{}, fmt.Errorf("gold.rates has no %s rate for %s", code, p.Name)
}

// minorDigits is 0 for the yen and its like; the lines themselves have no more than cents.
func minorDigits(code string) int32 {
	unit, err := currency.ParseISO(code)
	if err != nil {
		return 2
	}
	digits, _ := currency.Standard.Rounding(unit)
	return int32(min(digits, 2))
}

func (s *statement) journalTable() *table {
	t := &table{sheet: "Journal", columns: []column{
		{"line_id", text}, {"entry_id", text}, {"period", text}, {"posting_date", date}, {"entity", text}, {"counterparty", text},
		{"account", text}, {"cost_centre", text}, {"debit", figure}, {"credit", figure}, {"currency", text},
		{"rate", exchange}, {"rate_method", text}, {"rate_period", text},
		{"reporting_debit", money}, {"reporting_credit", money}, {"reporting_currency", text},
		{"brand", text}, {"source", text}, {"corrects", text}, {"description", text}, {"status", text},
	}}
	p := s.period
	side := func(amount decimal.Decimal) decimal.Decimal { return decimal.Max(amount, decimal.Zero) }
	for _, l := range s.journal {
		t.add(l.id, l.entry, p.Name, endOf(p.Name).AddDate(0, 0, -1), l.entity, l.counterparty,
			l.account, l.costCentre, side(l.amount), side(l.amount.Neg()), l.currency,
			l.rate.value, l.rate.method, l.rate.period,
			side(l.reported), side(l.reported.Neg()), p.Currency,
			l.brand, l.source, l.corrects, l.describe, p.status())
	}
	return t
}
