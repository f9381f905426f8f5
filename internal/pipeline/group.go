package pipeline

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"maps"
	"strings"

	"tributary/internal/duck"
	"tributary/internal/lake"
	"tributary/internal/model"
)

func buildGroup(ctx context.Context, l *lakeRun) error {
	d := &division{lakeRun: l, regions: map[string]map[string]string{}}
	l.state = map[string]string{}
	if err := d.gather(ctx); err != nil {
		return err
	}
	if _, err := l.AppendLog(ctx, "gold.closings", fixed()); err != nil {
		return err
	}
	var err error
	if d.closed, err = closedTerms(ctx, l.workspace, l.DB); err != nil && !errors.Is(err, lake.ErrNoLake) {
		return err
	}
	if err := errors.Join(checkCurrency(l.workspace, d.closed), d.checkClosings()); err != nil {
		return err
	}
	contracts, err := l.readContracts(ctx)
	if err != nil {
		return err
	}
	compute := l.settings(l.workspace.Sources, true)
	maps.Copy(compute, d.models())
	maps.Copy(compute, l.pushModels())
	maps.Copy(compute, l.reportModels())
	maps.Copy(compute, map[string]model.Compute{
		"bronze.contracts":      model.Ready(contracts.rows()),
		"silver.contracts":      l.contractTerms(contracts.current),
		"gold.pipeline_lineage": pipelineLineage,
		"gold.table_homes":      l.tableHomes,
		"gold.all_runs":         l.allRuns,
	})
	plan := model.Plan{Compute: compute, Closed: sortedKeys(d.closed)}
	figures, err := d.figures(ctx, contracts.current)
	if err != nil {
		return err
	}
	if figures != "" && figures == l.Lake.State()[figuresState] && !l.Rebuild {
		renewed := l.state
		l.state = maps.Clone(l.Lake.State())
		maps.Copy(l.state, renewed)
		return d.keepFigures(ctx, plan)
	}
	if err := l.buildModels(ctx, plan); err != nil {
		return err
	}
	for _, notice := range notices(d.freshness) {
		l.lacks = errors.Join(l.lacks, errors.New(notice))
	}
	if l.lacks = errors.Join(l.lacks, d.causes); l.lacks == nil {
		l.state[figuresState] = figures
	}
	return nil
}

// checkClosings finds a region that remembers a close which the group's lake has lost.
func (d *division) checkClosings() error {
	result := model.Result{Model: "gold.closings", Name: "agreed", Claim: "no region holds an open period closed", Blocking: true}
	for _, region := range sortedKeys(d.regions) {
		for period := range strings.FieldsSeq(d.regions[region][closedState]) {
			if _, ok := d.closed[period]; !ok {
				result.Failures++
				result.Examples = append(result.Examples, fmt.Sprintf(
					"region %s saw %s closed, and the group's lake has it open: restore that lake, or run the region again to open it", region, period))
			}
		}
	}
	return d.Judge(result)
}

func pipelineLineage(context.Context) (model.Rows, error) {
	seen := map[model.Edge]bool{}
	var edges []model.Edge
	for _, graphOfLake := range []func() (*model.Graph, error){regionGraph, groupGraph} {
		graph, err := graphOfLake()
		if err != nil {
			return nil, err
		}
		for _, edge := range graph.Edges {
			if !seen[edge] {
				seen[edge], edges = true, append(edges, edge)
			}
		}
	}
	return model.Each(edges, func(e model.Edge) []driver.Value {
		return []driver.Value{e.From.Table, duck.OrNull(e.From.Name), e.To.Table, duck.OrNull(e.To.Name)}
	}), nil
}

// listedRuns is how many of a lake's runs of each status have rows in gold.checks and gold.stages.
const listedRuns = 30

func (l *lakeRun) allRuns(ctx context.Context) (model.Rows, error) {
	query := "select run_id, lake, started_at, stages, checks, status from aggregates.runs"
	earlier, err := l.published(ctx, "gold.runs")
	if err != nil {
		return nil, err
	}
	if earlier != "" {
		query += " union all select run_id, lake, started_at, stages, checks, status from (" + earlier + ")"
	}
	err = l.DB.Exec(ctx, fmt.Sprintf(`insert into gold.all_runs select * exclude (status) from (%s)
		qualify row_number() over (partition by lake, status order by started_at desc) <= %d`, query, listedRuns))
	if err != nil {
		return nil, err
	}
	return listed([]driver.Value{l.id, l.name, l.startedAt, asJSON(l.Stages), asJSON(l.Results)}), nil
}
