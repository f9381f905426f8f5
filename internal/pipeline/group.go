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

// aggregates is the only namespace of a region's lake that the group opens.
const aggregates = "aggregates."

func buildGroup(ctx context.Context, l *lakeRun) error {
	d := &division{lakeRun: l, regions: map[string]map[string]string{}}
	if err := l.exposeAggregates(ctx, d.regions); err != nil {
		return err
	}
	l.state = map[string]string{}
	for region, state := range d.regions {
		l.state[region] = state[inputsState]
	}
	if _, err := l.AppendLog(ctx, "gold.closings", fixed()); err != nil {
		return err
	}
	var err error
	if d.closed, err = closedTerms(ctx, l.workspace, l.DB); err != nil {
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
		"gold.all_runs":         l.allRuns,
	})
	return l.buildModels(ctx, model.Plan{Compute: compute, Closed: sortedKeys(d.closed)})
}

// exposeAggregates shows each aggregate table as one, across the regions, and notes their states.
func (l *lakeRun) exposeAggregates(ctx context.Context, states map[string]map[string]string) error {
	ready := model.Result{Model: "aggregates.runs", Name: "ready", Claim: "every region has published for these sources and this currency", Blocking: true}
	current := model.Result{Model: "aggregates.runs", Name: "current", Claim: "every region has published under these rules"}
	queries := map[string][]string{}
	for _, name := range l.workspace.Regions() {
		tables, state, err := readLake(ctx, Place(l.workspace, name), func(table string) bool { return strings.HasPrefix(table, aggregates) })
		if err != nil && !errors.Is(err, lake.ErrNoLake) {
			return err
		}
		for table, version := range tables {
			queries[table] = append(queries[table], fmt.Sprintf("select %s as region, * from (%s)", duck.Literal(name), version.Select()))
		}
		states[name] = state
		complain := func(result *model.Result, problem string) {
			result.Failures++
			result.Examples = append(result.Examples, fmt.Sprintf("region %s %s: run `tributary run --region %[1]s`", name, problem))
		}
		switch want := regionState(l.workspace, name); {
		case state[inputsState] == "":
			complain(&ready, "has not been published")
		case state[currencyState] != want[currencyState] || state[sourcesState] != want[sourcesState]:
			complain(&ready, "was published with other sources or another currency")
		case state[rulesState] != want[rulesState]:
			complain(&current, "was published under other settings")
		}
	}
	if err := errors.Join(l.Judge(ready), l.Judge(current)); err != nil {
		return err
	}
	unions := map[string]string{}
	for table, parts := range queries {
		unions[table] = strings.Join(parts, " union all by name ")
		if err := l.Expose(ctx, table, unions[table]); err != nil {
			return err
		}
	}
	return l.respell(ctx, unions)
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

func (l *lakeRun) allRuns(ctx context.Context) (model.Rows, error) {
	query := "select run_id, lake, started_at, stages, checks from aggregates.runs"
	earlier, err := l.published(ctx, "gold.runs")
	if err != nil {
		return nil, err
	}
	if earlier != "" {
		query += " union all select run_id, lake, started_at, stages, checks from (" + earlier + ")"
	}
	if err := l.DB.Exec(ctx, "insert into gold.all_runs "+query); err != nil {
		return nil, err
	}
	return listed([]driver.Value{l.id, l.name, l.startedAt, asJSON(l.Stages), asJSON(l.Results)}), nil
}
