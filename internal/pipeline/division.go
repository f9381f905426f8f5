package pipeline

import (
	"context"
	"database/sql/driver"
	"errors"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"tributary/chargeback"
	"tributary/internal/contract"
	"tributary/internal/duck"
	"tributary/internal/model"
)

// division carries the aggregates to the chargeback rule, and its result to the models.
type division struct {
	*lakeRun
	regions map[string]map[string]string // Each one's published state.
	closed  map[string]terms

	freshness []freshness
	causes    error // Why regions can't be read.

	terms             map[string]terms    // Of every period.
	present           map[string]terms    // What each closed period's would be today.
	unaware           map[string][]string // By closed period, the regions that worked it out under other terms.
	standings         map[part]standing
	tableCosts, flows [][]driver.Value
}

func (d *division) models() map[string]model.Compute {
	return map[string]model.Compute{
		"gold.contacts":       d.freshnessRows,
		"gold.table_reads":    d.tableReads,
		"gold.terms":          d.settleTerms,
		"gold.chargeback":     d.lines,
		"gold.table_cost":     func(context.Context) (model.Rows, error) { return listed(d.tableCosts...), nil },
		"gold.flows":          func(context.Context) (model.Rows, error) { return listed(d.flows...), nil },
		"gold.closed_sources": d.closedSources,
		"gold.late_bills":     d.lateBills,
		"gold.measured_reads": d.measuredReads,
	}
}

// settleTerms notes what each open period is worked out under.
func (d *division) settleTerms(ctx context.Context) (model.Rows, error) {
	type cover struct{ table, label, mode string }
	covers, err := duck.Collect(ctx, d.DB, "select table_name, label, mode from silver.contracts where table_name is not null",
		func(c *cover) []any { return []any{&c.table, duck.Optional(&c.label), &c.mode} })
	if err != nil {
		return nil, err
	}
	d.terms = map[string]terms{}
	termsOf := func(period string) terms {
		if t, ok := d.terms[period]; ok {
			return t
		}
		t := terms{d.workspace.Currency, map[string]regionTerms{}, map[string]chargeback.Terms{}, map[string]string{}, map[string]bool{}, map[string]string{}}
		for _, c := range covers {
			brand, _ := d.workspace.BrandFor(c.label, endOf(period))
			t.Contracts[c.table] = chargeback.Terms{Brand: brand, ByUsage: c.mode == contract.ByUsage}
		}
		for _, source := range d.workspace.Sources {
			t.SourceBrands[source.Name], t.BySize[source.Name] = source.BrandOn(endOf(period)), source.StorageBySize
			t.Homes[source.Name] = source.Region
		}
		for region, state := range d.regions {
			if len(state) > 0 {
				t.Regions[region] = regionTerms{Rules: state[rulesState]}
			}
		}
		d.terms[period] = t
		return t
	}
	var (
		period, region string
		own            regionTerms
		r              rate
	)
	err = d.DB.Each(ctx, "select period, region, as_of, currency, numerator, denominator, method from aggregates.rates order by all",
		[]any{&period, &region, &own.AsOf, &r.Currency, &r.Numerator, &r.Denominator, &r.Method}, func() error {
			before := termsOf(period).Regions[region]
			termsOf(period).Regions[region] = regionTerms{before.Rules, own.AsOf, append(before.Rates, r)}
			return nil
		})
	d.present, d.unaware = map[string]terms{}, map[string][]string{}
	for period, frozen := range d.closed {
		termsOf(d.openAfter(period))
		d.present[period], d.unaware[period] = termsOf(period), d.unfrozen(period, frozen, termsOf(period))
		for source, brand := range termsOf(period).SourceBrands {
			if _, ok := frozen.SourceBrands[source]; !ok {
				frozen.SourceBrands[source] = brand
			}
		}
		d.terms[period] = frozen
	}
	for _, region := range sortedKeys(d.regions) {
		periods := slices.DeleteFunc(sortedKeys(d.closed), func(period string) bool { return !slices.Contains(d.unaware[period], region) })
		if len(periods) > 0 {
			d.warn("true-ups", "region %s has other rules or rates, and doesn't know of the close of %s: its true-ups wait until it runs where it can read the group's lake",
				region, strings.Join(periods, ", "))
		}
	}
	return model.Each(sortedKeys(d.terms), func(period string) []driver.Value { return []driver.Value{period, asJSON(d.terms[period])} }), err
}

// unfrozen names the regions that worked out a closed period under other terms, not knowing of the close.
func (d *division) unfrozen(period string, frozen, present terms) (regions []string) {
	for region, then := range frozen.Regions {
		now, exists := present.Regions[region]
		changed := now.Rules != then.Rules || slices.ContainsFunc(now.Rates, func(r rate) bool {
			return slices.ContainsFunc(then.Rates, func(old rate) bool { return old.Currency == r.Currency && old != r })
		})
		if exists && changed && !strings.Contains(d.regions[region][closedState], period) {
			regions = append(regions, region)
		}
	}
	return regions
}

// openAfter returns the first open period after a closed one.
func (d *division) openAfter(period string) string {
	for {
		if _, closed := d.closed[period]; !closed {
			return period
		}
		period = startOf(period).AddDate(0, 1, 0).Format(periodLayout)
	}
}

func (d *division) lines(ctx context.Context) (model.Rows, error) {
	periods, estimated, err := d.periods(ctx)
	if err != nil {
		return nil, err
	}
	booked, err := d.booked(ctx)
	if err != nil {
		return nil, err
	}
	currency := d.workspace.Currency
	var rows [][]driver.Value
	for _, name := range sortedKeys(periods) {
		result, err := chargeback.Divide(*periods[name])
		if err != nil {
			return nil, d.Judge(model.Result{
				Model: "gold.chargeback", Name: "conserved", Claim: "no money is lost along lineage",
				Blocking: true, Failures: 1, Examples: []string{name + ": " + err.Error()},
			})
		}
		if _, closed := d.closed[name]; closed {
			result = chargeback.Result{Lines: chargeback.TrueUps(name, result.Lines, booked[name])}
		}
		for _, l := range result.Lines {
			rows = append(rows, []driver.Value{
				d.openAfter(name), l.Source, l.Brand, string(l.Category), duck.OrNull(l.Table), duck.Decimal(l.Amount, 20, 2), currency,
				duck.OrNull(l.Item), duck.OrNull(l.Corrects), estimated[[2]string{name, l.Source}],
			})
		}
		for _, t := range result.Tables {
			d.tableCosts = append(d.tableCosts, []driver.Value{
				name, t.Table, string(t.Category), t.Builder, t.Reads, duck.Money(t.Own), duck.Money(t.Total.Sub(t.Own)), duck.Money(t.Total), currency,
			})
		}
		for _, f := range result.Flows {
			d.flows = append(d.flows, []driver.Value{name, f.Source, duck.OrNull(f.From), duck.OrNull(f.To), duck.OrNull(f.Brand), f.Parts, f.Of, duck.Money(f.Amount)})
		}
	}
	return listed(rows...), nil
}

// booked returns what closed periods hold for each closed period.
func (d *division) booked(ctx context.Context) (map[string][]chargeback.Line, error) {
	var (
		period string
		line   chargeback.Line
	)
	booked := map[string][]chargeback.Line{}
	return booked, d.DB.Each(ctx, `
		select coalesce(corrects, period), source, brand, sum(amount) from previous.chargeback
		where period in (select period from gold.closings)
		group by all`,
		[]any{&period, &line.Source, &line.Brand, duck.Exact(&line.Amount)},
		func() error { booked[period] = append(booked[period], line); return nil })
}

// periods also says which periods and sources are estimates.
func (d *division) periods(ctx context.Context) (map[string]*chargeback.Period, map[[2]string]bool, error) {
	periods, estimated := map[string]*chargeback.Period{}, map[[2]string]bool{}
	for name, t := range d.terms {
		periods[name] = &chargeback.Period{Bills: map[string]decimal.Decimal{}, Contracts: t.Contracts, SourceBrands: t.SourceBrands}
	}
	var (
		name, source string
		isEstimate   bool
		bill         decimal.Decimal
		cost         chargeback.Cost
		residue      chargeback.Residue
		read         chargeback.Read
		stored       chargeback.Stored
	)
	// A month without a bill has no terms, and no money for its statements to move.
	perPeriod := func(query string, into []any, visit func(*chargeback.Period)) error {
		return d.DB.Each(ctx, query, append([]any{&name}, into...), func() error {
			if periods[name] != nil {
				visit(periods[name])
			}
			return nil
		})
	}
	return periods, estimated, errors.Join(
		perPeriod("select period, source, sum(amount), bool_or(is_estimate) from gold.measured_bills group by all",
			[]any{&source, duck.Exact(&bill), &isEstimate},
			func(p *chargeback.Period) { p.Bills[source], estimated[[2]string{name, source}] = bill, isEstimate }),
		perPeriod("select period, source, pool, runner, table_name, amount from gold.direct_costs",
			[]any{&cost.Source, duck.Optional(&cost.Pool), &cost.Runner, duck.Optional(&cost.Table), duck.Exact(&cost.Amount)},
			func(p *chargeback.Period) { p.Costs = append(p.Costs, cost) }),
		perPeriod("select period, source, kind, pool, pool_name, item, labelled_brand, amount from gold.measured_residue",
			[]any{
				&residue.Source, &residue.Category, duck.Optional(&residue.Pool), duck.Optional(&residue.PoolName),
				&residue.Item, duck.Optional(&residue.Brand), duck.Exact(&residue.Amount),
			},
			func(p *chargeback.Period) { p.Residues = append(p.Residues, residue) }),
		perPeriod("select period, table_name, runner, written, days from gold.read_days",
			[]any{&read.Table, &read.Runner, duck.Optional(&read.Written), &read.Days},
			func(p *chargeback.Period) { p.Reads = append(p.Reads, read) }),
		perPeriod("select period, source, table_name, size_bytes, writer from gold.stored_tables",
			[]any{&stored.Source, &stored.Table, &stored.Bytes, &stored.Writer},
			func(p *chargeback.Period) {
				if d.terms[name].BySize[stored.Source] {
					p.Stored = append(p.Stored, stored)
				}
			}),
	)
}
