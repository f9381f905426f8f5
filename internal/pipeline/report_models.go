package pipeline

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"tributary/chargeback/report/insight"
	"tributary/internal/config"
	"tributary/internal/duck"
	"tributary/internal/model"
)

// reportModels computes what only the reports need.
func (l *lakeRun) reportModels() map[string]model.Compute {
	found := &insights{db: l.DB}
	return map[string]model.Compute{
		"gold.brands":               model.Ready(brandRows(l.workspace)),
		"gold.daily_cost":           found.days,
		"gold.recurring_statements": found.recurring,
		"gold.unread_work":          found.unread,
	}
}

func brandRows(workspace *config.Config) model.Rows {
	journal := workspace.Journal
	nobody := config.Brand{Name: config.Unallocated, Books: config.Books{Entity: journal.Entity, CostCentre: journal.CostCentre}}
	return model.Each(append(slices.Clone(workspace.Brands), nobody), func(brand config.Brand) []driver.Value {
		books := brand.Books
		var budget driver.Value
		if books.Budget != nil {
			budget = duck.Decimal(*books.Budget, 20, 2)
		}
		return []driver.Value{
			brand.Name, cmp.Or(books.Entity, brand.Name), duck.OrNull(books.CostCentre), cmp.Or(books.Currency, workspace.Currency), budget,
			cmp.Or(books.ExpenseAccount, journal.Expense), journal.Payable,
			journal.Entity, duck.OrNull(journal.CostCentre), workspace.Currency, journal.Receivable, journal.Recovery, journal.Unallocated,
		}
	})
}

// insights carries the aggregates to the insight package, and its findings to the models.
type insights struct {
	db   *duck.DB
	work []insight.Work
}

// Closed periods keep their findings.
const isOpen = "period not in (select period from gold.closings)"

// loadWork includes the weeks before the open periods, which say what is usual.
func (i *insights) loadWork(ctx context.Context) (err error) {
	if i.work == nil {
		i.work, err = duck.Collect(ctx, i.db, `
			select period, day, source, runner, shape_id, reads, writes, statements, amount from aggregates.workloads
			where day >= (select plus_days(period_start(min(period)), -31) from aggregates.workloads where `+isOpen+`)`,
			func(w *insight.Work) []any {
				return []any{
					&w.Period, &w.Day, &w.Source, &w.Brand, duck.Optional(&w.ID),
					duck.Strings(&w.Reads), duck.Strings(&w.Writes), &w.Statements, duck.Exact(&w.Amount),
				}
			})
	}
	return err
}

func (i *insights) days(ctx context.Context) (model.Rows, error) {
	err := i.loadWork(ctx)
	return model.Each(insight.Days(i.work), func(d insight.Day) []driver.Value {
		var usual driver.Value
		if d.Usual != nil {
			usual = duck.Money(*d.Usual)
		}
		row := []driver.Value{d.Day.Format("2006-01"), d.Day, d.Brand, d.Statements, duck.Money(d.Amount), usual, d.Cause != nil}
		if d.Cause == nil {
			return append(row, nil, nil, nil, nil, nil)
		}
		return append(row, d.Cause.Source, duck.OrNull(d.Cause.ID), d.Cause.Reads, d.Cause.Writes, duck.Money(d.Cause.Amount))
	}), err
}

func (i *insights) recurring(ctx context.Context) (model.Rows, error) {
	err := i.loadWork(ctx)
	return model.Each(insight.Recurring(i.work), func(h insight.Habit) []driver.Value {
		return []driver.Value{h.Period, h.Source, h.Brand, h.ID, h.Reads, h.Writes, h.Days, h.Statements, duck.Money(h.Amount)}
	}), err
}

func (i *insights) unread(ctx context.Context) (model.Rows, error) {
	type facts struct {
		brand    string
		lastRead time.Time
	}
	var (
		period, table string
		amount        decimal.Decimal
		read          insight.Read
		fact          facts
	)
	built, reads, known := map[string]map[string]decimal.Decimal{}, map[string][]insight.Read{}, map[[2]string]facts{}
	err := errors.Join(
		i.db.Each(ctx, "select period, table_name, sum(amount) from gold.direct_costs where table_name is not null and "+isOpen+" group by all",
			[]any{&period, &table, duck.Exact(&amount)},
			func() error {
				if built[period] == nil {
					built[period] = map[string]decimal.Decimal{}
				}
				built[period][table] = amount
				return nil
			}),
		i.db.Each(ctx, "select distinct period, table_name, written from gold.read_days where "+isOpen,
			[]any{&period, &read.Table, duck.Optional(&read.Written)},
			func() error { reads[period] = append(reads[period], read); return nil }),
		i.db.Each(ctx, `
			select costs.period, costs.table_name, min(coalesce(contracts.brand, costs.builder)), max(usage.day)
			from gold.table_cost as costs
			left join silver.contracts as contracts on costs.table_name = contracts.table_name
			left join (select period, table_name, max(day) as day from gold.table_usage group by all) as usage
				on costs.table_name = usage.table_name and usage.period <= costs.period
			where costs.`+isOpen+`
			group by all`,
			[]any{&period, &table, &fact.brand, duck.Optional(&fact.lastRead)},
			func() error { known[[2]string{period, table}] = fact; return nil }),
	)
	var rows [][]driver.Value
	for _, period := range slices.Sorted(maps.Keys(built)) {
		for _, waste := range insight.Unread(built[period], reads[period]) {
			fact := known[[2]string{period, waste.Table}]
			rows = append(rows, []driver.Value{
				period, waste.Table, duck.OrNull(fact.brand), duck.OrNull(waste.Serves), duck.OrNull(fact.lastRead), duck.Money(waste.Amount),
			})
		}
	}
	return model.Each(rows, func(row []driver.Value) []driver.Value { return row }), err
}
