package pipeline

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/shopspring/decimal"

	"tributary/chargeback"
	"tributary/chargeback/report"
	"tributary/internal/config"
	"tributary/internal/duck"
)

// report writes the reports from the published run.
func (r run) report(ctx context.Context) (periods []report.Period, err error) {
	started := time.Now()
	gold, err := OpenReader(ctx, r.workspace, config.Group, "gold.chargeback gold.lineage_coverage")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, gold.Close()) }()
	coverage, err := coverageOf(ctx, gold)
	if err != nil {
		return nil, err
	}
	r.Observer.Did(coverage)

	var (
		period, currency string
		line             chargeback.Line
	)
	err = gold.Each(ctx, "select period, source, brand, category, table_name, item, amount, currency from gold.chargeback order by all",
		[]any{&period, &line.Source, &line.Brand, &line.Category, duck.Optional(&line.Table), duck.Optional(&line.Item), duck.Exact(&line.Amount), &currency},
		func() error {
			if n := len(periods); n == 0 || periods[n-1].Name != period {
				periods = append(periods, report.Period{Name: period, Currency: currency})
			}
			last := &periods[len(periods)-1]
			last.Lines = append(last.Lines, line)
			return nil
		})
	if err != nil {
		return nil, err
	}
	if err := report.Write(r.workspace.Path(r.workspace.Reports), r.workspace.BrandNames(), periods); err != nil {
		return nil, fmt.Errorf("gold is published, but the reports couldn't be written: %w", err)
	}
	r.Observer.Did(Step{
		Lake: config.Group, Name: "reports", Took: time.Since(started),
		Summary: Count(len(periods), "period") + " in " + r.workspace.Reports + "/",
	})
	return periods, nil
}

// coverageOf says for how many statements, and how much of their cost, the tables are known.
func coverageOf(ctx context.Context, gold *duck.DB) (Step, error) {
	var (
		all, unknown         int64
		allCost, unknownCost decimal.Decimal
	)
	err := gold.QueryRowContext(ctx, `
		select coalesce(sum(statements), 0)::bigint, coalesce(sum(statements) filter (lineage_status = 'unknown'), 0)::bigint,
			coalesce(sum(abs(amount)), 0), coalesce(sum(abs(amount)) filter (lineage_status = 'unknown'), 0)
		from gold.lineage_coverage where lineage_status not in ('failed', 'script')`,
	).Scan(&all, &unknown, duck.Exact(&allCost), duck.Exact(&unknownCost))
	known := func(unknown, all decimal.Decimal) string {
		if all.IsZero() {
			return "100.0"
		}
		return all.Sub(unknown).Shift(2).Div(all).RoundFloor(1).StringFixed(1)
	}
	return Step{Lake: config.Group, Name: "lineage", Warning: unknown*100 > all, Summary: fmt.Sprintf(
		"covers %s%% of %s, %s%% of their cost",
		known(decimal.NewFromInt(unknown), decimal.NewFromInt(all)), Count(all, "statement"), known(unknownCost, allCost),
	)}, err
}
