package pipeline

import (
	"context"
	"database/sql/driver"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"tributary/chargeback"
	"tributary/internal/config"
	"tributary/internal/contract"
	"tributary/internal/duck"
	"tributary/internal/model"
)

// division carries the aggregates to the chargeback rule, and its result to the models.
type division struct {
	db        *duck.DB
	workspace *config.Config

	tableCosts [][]driver.Value
}

func (d *division) models() map[string]model.Compute {
	return map[string]model.Compute{
		"gold.table_reads": d.tableReads,
		"gold.chargeback":  d.lines,
		"gold.table_cost":  func(ctx context.Context) (model.Rows, error) { return fixed(d.tableCosts...)(ctx) },
	}
}

func (d *division) tableReads(ctx context.Context) (model.Rows, error) {
	var (
		table      string
		definition chargeback.Definition
	)
	views := chargeback.Views{}
	err := d.db.Each(ctx, `
		select table_name, defined_at, is_view, reads from aggregates.definitions
		where table_name in (select table_name from aggregates.definitions where is_view)
		order by defined_at, region, position`,
		[]any{&table, &definition.At, &definition.IsView, duck.Strings(&definition.Reads)},
		func() error { views[table] = append(views[table], definition); return nil })
	if err != nil {
		return nil, err
	}
	type access struct {
		chargeback.Access
		period, source, runner string
		day                    time.Time
		statements             int64
	}
	accesses, err := duck.Collect(ctx, d.db, `
		select period, day, source, runner, reads, writes, beneath, through, first_at, last_at, statements from aggregates.accesses`,
		func(a *access) []any {
			return []any{
				&a.period, &a.day, &a.source, &a.runner, duck.Strings(&a.Reads), duck.Strings(&a.Writes),
				duck.Strings(&a.Beneath), duck.Strings(&a.Through), &a.First, &a.Last, &a.statements,
			}
		})
	return func(add duck.AddRow) error {
		for _, a := range accesses {
			tables, through := views.Expand(a.Access)
			for i, name := range append(tables, through...) {
				if err := add(a.period, a.day, a.source, a.runner, name, i >= len(tables), a.Writes, a.Last, a.statements); err != nil {
					return err
				}
			}
		}
		return nil
	}, err
}

func (d *division) lines(ctx context.Context) (model.Rows, error) {
	periods, err := d.periods(ctx)
	if err != nil {
		return nil, err
	}
	currency := d.workspace.Currency
	var rows [][]driver.Value
	for _, name := range slices.Sorted(maps.Keys(periods)) {
		lines, tables, err := chargeback.Divide(*periods[name])
		if err != nil {
			return nil, &model.GateError{Result: model.Result{
				Model: "gold.chargeback", Name: "conserved", Claim: "no money is lost along lineage",
				Failures: 1, Examples: []string{name + ": " + err.Error()},
			}}
		}
		for _, l := range lines {
			rows = append(rows, []driver.Value{
				name, l.Source, l.Brand, string(l.Category), duck.OrNull(l.Table), duck.Decimal(l.Amount, 20, 2), currency, duck.OrNull(l.Item),
			})
		}
		for _, t := range tables {
			d.tableCosts = append(d.tableCosts, []driver.Value{
				name, t.Table, string(t.Category), t.Builder, t.Reads, duck.Money(t.Own), duck.Money(t.Total.Sub(t.Own)), duck.Money(t.Total), currency,
			})
		}
	}
	return fixed(rows...)(ctx)
}

func (d *division) periods(ctx context.Context) (map[string]*chargeback.Period, error) {
	periods, contracts, brands := map[string]*chargeback.Period{}, map[string]chargeback.Terms{}, map[string]string{}
	for _, source := range d.workspace.Sources {
		brands[source.Name] = source.Brand
	}
	var (
		name, source, table, mode string
		bill                      decimal.Decimal
		terms                     chargeback.Terms
		cost                      chargeback.Cost
		residue                   chargeback.Residue
		read                      chargeback.Read
	)
	perPeriod := func(query string, into []any, visit func(*chargeback.Period)) error {
		return d.db.Each(ctx, query, append([]any{&name}, into...), func() error {
			if periods[name] == nil {
				periods[name] = &chargeback.Period{Bills: map[string]decimal.Decimal{}, Contracts: contracts, SourceBrands: brands}
			}
			visit(periods[name])
			return nil
		})
	}
	return periods, errors.Join(
		d.db.Each(ctx, "select table_name, brand, mode from silver.contracts where table_name is not null",
			[]any{&table, duck.Optional(&terms.Brand), &mode},
			func() error { terms.ByUsage = mode == contract.ByUsage; contracts[table] = terms; return nil }),
		perPeriod("select period, source, sum(amount) from aggregates.bills group by all",
			[]any{&source, duck.Exact(&bill)},
			func(p *chargeback.Period) { p.Bills[source] = bill }),
		perPeriod("select period, source, pool, runner, table_name, amount from gold.direct_costs",
			[]any{&cost.Source, duck.Optional(&cost.Pool), &cost.Runner, duck.Optional(&cost.Table), duck.Exact(&cost.Amount)},
			func(p *chargeback.Period) { p.Costs = append(p.Costs, cost) }),
		perPeriod("select period, source, kind, pool, pool_name, item, labelled_brand, amount from aggregates.residue",
			[]any{
				&residue.Source, &residue.Category, duck.Optional(&residue.Pool), duck.Optional(&residue.PoolName),
				&residue.Item, duck.Optional(&residue.Brand), duck.Exact(&residue.Amount),
			},
			func(p *chargeback.Period) { p.Residues = append(p.Residues, residue) }),
		perPeriod("select period, table_name, runner, written, days from gold.read_days",
			[]any{&read.Table, &read.Runner, duck.Optional(&read.Written), &read.Days},
			func(p *chargeback.Period) { p.Reads = append(p.Reads, read) }),
	)
}
