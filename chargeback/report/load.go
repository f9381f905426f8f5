package report

import (
	"context"
	"database/sql"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"tributary/chargeback"
	"tributary/internal/duck"
)

// Tables names the gold tables that Load reads.
const Tables = `gold.chargeback gold.reconciliation gold.closings gold.rates gold.brands gold.books gold.source_freshness gold.checks
	gold.budgets gold.daily_cost gold.unread_work gold.product_cost gold.idle_pools gold.recurring_statements gold.unallocated_cost
	gold.policy_findings gold.contract_status`

// Load returns every period, oldest first. Only those for which wanted is true have more than their lines and can be written.
func Load(ctx context.Context, gold *duck.DB, wanted func(*Period) bool) ([]*Period, error) {
	l := &loader{gold: gold, holding: &holding{periods: map[string]*Period{}, books: map[string]books{}, removed: map[[2]string]books{}, rates: map[[2]string]rate{}}}
	if err := errors.Join(l.loadHolding(ctx), l.loadPolicy(ctx), l.loadContracts(ctx), l.loadPeriods(ctx)); err != nil {
		return nil, err
	}
	periods := slices.SortedFunc(maps.Values(l.periods), func(a, b *Period) int { return strings.Compare(a.Name, b.Name) })
	for _, period := range periods {
		if wanted(period) {
			l.wanted = append(l.wanted, period.Name)
		}
	}
	if l.wanted == nil {
		return periods, nil
	}
	return periods, l.loadFindings(ctx)
}

type loader struct {
	gold *duck.DB
	*holding
	wanted []string
}

// The checks of each lake's last run that built its gold and wasn't stopped.
const checksQuery = `
	with runs as (
		select lake, run_id from gold.checks
		group by lake, run_id, started_at
		having bool_or(model like 'gold.%') and not bool_or(blocking and not passed)
		qualify started_at = max(started_at) over (partition by lake)
	)
	select lake, model, claim, failures from gold.checks semi join runs using (lake, run_id) order by all`

func (l *loader) loadHolding(ctx context.Context) error {
	var (
		b                     books
		r                     rate
		period, currency      string
		sourcesErr, checksErr error
	)
	l.sources, sourcesErr = duck.Collect(ctx, l.gold,
		"select source, engine, region, last_statement_day, last_billed_day, good_at, stale_reason from gold.source_freshness order by source",
		func(s *source) []any {
			return []any{
				&s.name, &s.engine, &s.region, duck.Optional(&s.lastStatement), duck.Optional(&s.lastBilled), duck.Optional(&s.goodAt), duck.Optional(&s.staleReason),
			}
		})
	l.checks, checksErr = duck.Collect(ctx, l.gold, checksQuery, func(c *check) []any { return []any{&c.lake, &c.model, &c.claim, &c.failures} })
	const booksColumns = `brand, entity, cost_centre, currency, expense_account, payable_account, payer_entity, payer_cost_centre,
		payer_currency, receivable_account, recovery_account, unallocated_account`
	intoBooks := []any{
		&b.brand, &b.entity, duck.Optional(&b.costCentre), &b.currency, &b.expense, &b.payable,
		&b.payer, duck.Optional(&b.payerCostCentre), &b.payerCurrency, &b.receivable, &b.recovery, &b.unallocated,
	}
	return errors.Join(sourcesErr, checksErr,
		l.gold.Each(ctx, "select "+booksColumns+" from gold.brands", intoBooks, func() error { l.books[b.brand] = b; return nil }),
		l.gold.Each(ctx, "select period, "+booksColumns+" from gold.books anti join gold.brands using (brand)", append([]any{&period}, intoBooks...),
			func() error { l.removed[[2]string{period, b.brand}] = b; return nil }),
		l.gold.Each(ctx, "select period, currency, rate, method, rate_period from gold.rates", []any{&period, &currency, duck.Exact(&r.value), &r.method, &r.period},
			func() error { l.rates[[2]string{period, currency}] = r; return nil }),
	)
}

// each scans a query whose first column is the period.
func (l *loader) each(ctx context.Context, query string, into []any, visit func(*Period)) error {
	var name string
	return l.gold.Each(ctx, query, append([]any{&name}, into...), func() error {
		if l.periods[name] == nil {
			l.periods[name] = &Period{Name: name, Currency: l.books[chargeback.Unallocated].payerCurrency, estimates: map[[2]string]bool{}, holding: l.holding}
		}
		visit(l.periods[name])
		return nil
	})
}

func (l *loader) loadPeriods(ctx context.Context) error {
	var (
		line       chargeback.Line
		b          bill
		closing    Period
		isEstimate bool
	)
	return errors.Join(
		l.each(ctx, "select period, source, brand, category, table_name, item, corrects, amount, coalesce(is_estimate, false) from gold.chargeback order by all",
			[]any{
				&line.Source, &line.Brand, &line.Category, duck.Optional(&line.Table), duck.Optional(&line.Item),
				duck.Optional(&line.Corrects), duck.Exact(&line.Amount), &isEstimate,
			},
			func(p *Period) {
				p.Lines, p.estimates[[2]string{line.Source, line.Corrects}] = append(p.Lines, line), isEstimate
			}),
		l.each(ctx, `
			select period, source, billed_currency, billed_amount, rate, bill, true_ups, charged, left_out, unclaimed, is_estimate, days_without_history, as_of
			from gold.reconciliation order by period, source`,
			[]any{
				&b.source, duck.Optional(&b.billedCurrency), orNil{&b.billed}, orNil{&b.rate}, duck.Exact(&b.amount), duck.Exact(&b.trueUps), duck.Exact(&b.charged),
				duck.Exact(&b.leftOut), duck.Exact(&b.notClaimed), &b.isEstimate, &b.gaps, duck.Optional(&b.asOf),
			},
			func(p *Period) { p.bills = append(p.bills, b) }),
		l.each(ctx, "select period, closed_at, accepted from gold.closings", []any{&closing.ClosedAt, duck.Strings(&closing.accepted)},
			func(p *Period) { p.ClosedAt, p.accepted = closing.ClosedAt, closing.accepted }),
	)
}

func (l *loader) loadFindings(ctx context.Context) error {
	each := func(table, columns, order string, into []any, visit func(*Period)) error {
		query := "select period, " + columns + " from " + table + " where period in " + duck.List(l.wanted) + " order by " + order
		return l.each(ctx, query, into, visit)
	}
	var (
		b budget
		d day
		w unreadWork
		u productUse
		i idlePool
		r recurring
		c unclaimed
	)
	return errors.Join(
		each("gold.budgets", "brand, currency, budget, charged, forecast", "forecast / nullif(budget, 0) desc nulls last, brand",
			[]any{&b.brand, &b.currency, orNil{&b.limit}, duck.Exact(&b.charged), duck.Exact(&b.forecast)},
			func(p *Period) { p.budgets = append(p.budgets, b) }),
		each("gold.daily_cost", "day, brand, statements, amount, usual_amount, cause_source, cause_shape_id, cause_reads, cause_writes, cause_amount", "day, brand",
			[]any{
				&d.date, &d.brand, &d.statements, duck.Exact(&d.amount), orNil{&d.usual},
				duck.Optional(&d.cause.source), duck.Optional(&d.cause.id), duck.Strings(&d.cause.reads), duck.Strings(&d.cause.writes), orNil{&d.rise},
			},
			func(p *Period) { p.days = append(p.days, d) }),
		each("gold.unread_work", "table_name, brand, serves, last_read_day, amount", "amount desc, table_name, serves",
			[]any{&w.table, duck.Optional(&w.brand), duck.Optional(&w.serves), duck.Optional(&w.lastRead), duck.Exact(&w.amount)},
			func(p *Period) { p.unread = append(p.unread, w) }),
		each("gold.product_cost", "table_name, owner, mode, consumer, read_count, full_amount, consumer_amount", "full_amount desc, table_name, read_count desc, consumer",
			[]any{&u.table, &u.owner, &u.mode, duck.Optional(&u.consumer), duck.Optional(&u.reads), duck.Exact(&u.full), orNil{&u.part}},
			func(p *Period) { p.products = append(p.products, u) }),
		each("gold.idle_pools", "source, pool_name, idle_amount, busy_amount", "idle_amount desc, source, pool",
			[]any{&i.source, duck.Optional(&i.name), duck.Exact(&i.idle), duck.Exact(&i.busy)},
			func(p *Period) { p.pools = append(p.pools, i) }),
		each("gold.recurring_statements", "source, shape_id, reads, writes, brand, days, statements, amount", "amount desc, source, brand, shape_id",
			[]any{&r.source, &r.id, duck.Strings(&r.reads), duck.Strings(&r.writes), &r.brand, &r.days, &r.statements, duck.Exact(&r.amount)},
			func(p *Period) { p.recurring = append(p.recurring, r) }),
		each("gold.unallocated_cost", "cause, source, table_name, remedy, amount", "amount desc, cause, source, table_name",
			[]any{&c.cause, &c.source, duck.Optional(&c.table), &c.remedy, duck.Exact(&c.amount)},
			func(p *Period) { p.unallocated = append(p.unallocated, c) }),
	)
}

// orNil scans a decimal that may be null.
type orNil struct{ into **decimal.Decimal }

var _ sql.Scanner = orNil{}

func (o orNil) Scan(value any) error {
	if *o.into = nil; value == nil {
		return nil
	}
	*o.into = new(decimal.Decimal)
	return duck.Exact(*o.into).Scan(value)
}
