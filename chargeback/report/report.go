// Package report turns the group's gold tables into what finance reads and books:
// a page, a workbook, lines, a journal and a FOCUS export, for the group and for
// each brand. It reads neither the configuration nor the clock, so the same
// tables always give the same bytes.
package report

import (
	"time"

	"github.com/shopspring/decimal"

	"tributary/chargeback"
)

// Period is one month's figures.
type Period struct {
	Name     string // YYYY-MM.
	Currency string
	Lines    []chargeback.Line
	ClosedAt time.Time // Zero while it is provisional.

	accepted  []string
	estimates map[[2]string]bool // By source and corrected period.
	*holding
	findings
}

// holding is what one run's periods share.
type holding struct {
	periods map[string]*Period
	books   map[string]books
	removed map[[2]string]books // Of brands that have left the configuration, by period and brand.
	rates   map[[2]string]rate  // By period and currency.
	sources []source
	checks  []check
	policy  []policyFinding // The group alone is shown these.

	contracts   []contractState
	hiddenStale int // Stale sources that a brand isn't shown.
}

// findings are a period's rows of the other gold tables. Each list is in the order in which it is shown.
type findings struct {
	bills       []bill
	budgets     []budget
	days        []day
	unread      []unreadWork
	products    []productUse
	pools       []idlePool
	recurring   []recurring
	unallocated []unclaimed
}

type books struct {
	brand, entity, costCentre, currency, expense, payable string
	payer, payerCostCentre, payerCurrency                 string
	receivable, recovery, unallocated                     string
}

type rate struct {
	period, method string
	value          decimal.Decimal
}

type source struct {
	name, engine, region      string
	lastStatement, lastBilled time.Time
	goodAt                    time.Time
	staleReason               string
}

type check struct {
	lake, model, claim string
	failures           int64
}

type bill struct {
	source, billedCurrency                        string
	billed, rate                                  *decimal.Decimal // Nil for a bill in several currencies.
	amount, trueUps, charged, leftOut, notClaimed decimal.Decimal
	isEstimate                                    bool
	gaps                                          int64
	asOf                                          time.Time
}

type budget struct {
	brand, currency   string
	limit             *decimal.Decimal
	charged, forecast decimal.Decimal
}

// shape names statements without their SQL.
type shape struct {
	source        string
	id            int64
	reads, writes []string
}

type day struct {
	date       time.Time
	brand      string
	statements int64
	amount     decimal.Decimal
	usual      *decimal.Decimal
	cause      shape
	rise       *decimal.Decimal // Of the cause; nil on a usual day.
}

type unreadWork struct {
	table, brand, serves string
	lastRead             time.Time
	amount               decimal.Decimal
}

type productUse struct {
	table, owner, mode, consumer string
	reads                        int64
	full                         decimal.Decimal
	part                         *decimal.Decimal
}

type idlePool struct {
	source, name string
	idle, busy   decimal.Decimal
}

type recurring struct {
	shape
	brand            string
	days, statements int64
	amount           decimal.Decimal
}

type unclaimed struct {
	cause, source, table, remedy string
	amount                       decimal.Decimal
}

const periodLayout = "2006-01"

// IsPeriod reports whether text is a month as YYYY-MM.
func IsPeriod(text string) bool {
	_, err := time.Parse(periodLayout, text)
	return err == nil
}

func startOf(period string) time.Time {
	start, _ := time.Parse(periodLayout, period) // The models write no other form.
	return start
}

func endOf(period string) time.Time { return startOf(period).AddDate(0, 1, 0) }

func monthName(period string) string { return startOf(period).Format("January 2006") }

// IsClosed reports whether the figures are frozen.
func (p *Period) IsClosed() bool { return !p.ClosedAt.IsZero() }

// Freeze makes the period what it will be once its close is published.
func (p *Period) Freeze(at time.Time, accepted []string) { p.ClosedAt, p.accepted = at, accepted }

func (p *Period) status() string {
	if p.IsClosed() {
		return "closed"
	}
	return "provisional"
}

// runningUntil returns the last day that is counted in a month that isn't over, else zero.
func (p *Period) runningUntil() (asOf time.Time) {
	for _, b := range p.bills {
		if b.asOf.After(asOf) {
			asOf = b.asOf
		}
	}
	if asOf.Before(startOf(p.Name)) || !asOf.AddDate(0, 0, 1).Before(endOf(p.Name)) {
		return time.Time{}
	}
	return asOf
}

// booksOf gives a brand that has left the configuration the books of the last period that it is charged for.
func (p *Period) booksOf(brand string) books {
	var last string
	if _, ok := p.books[brand]; !ok {
		for _, line := range p.Lines {
			if line.Brand == brand {
				last = max(last, line.Corrects)
			}
		}
	}
	return p.booksFor(brand, last)
}

// booksFor returns the books into which a brand's lines that correct a period are posted.
func (h *holding) booksFor(brand, corrects string) books {
	if b, ok := h.books[brand]; ok {
		return b
	}
	if b, ok := h.removed[[2]string{corrects, brand}]; ok {
		return b
	}
	b := h.books[chargeback.Unallocated]
	b.brand, b.entity, b.costCentre = brand, brand, ""
	return b
}
