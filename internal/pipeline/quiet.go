package pipeline

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"tributary/internal/model"
)

// figuresState is the key of what the group's figures and reports were made from. It is
// left out when a source is stale, since what is said of that changes with the clock.
const figuresState = "figures"

// datedModels are those of the group that every run changes, and datedInputs the stored tables that they read.
var (
	datedModels = []string{"gold.contacts", "gold.source_freshness", "gold.verdicts", "gold.contract_status", "gold.all_runs", "gold.checks", "gold.stages"}
	datedInputs = []string{"silver.contracts", "gold.table_freshness", "gold.contract_checks"}
)

// figures is a fingerprint of all that the group's other models read.
func (d *division) figures(ctx context.Context, contracts map[string]string) (string, error) {
	if notices(d.freshness) != nil {
		return "", nil
	}
	var verdicts string
	err := d.DB.QueryRowContext(ctx,
		"select coalesce(string_agg(v::varchar, '' order by v), '') from (select * exclude (checked_at) from aggregates.verdicts) as v").Scan(&verdicts)
	state := maps.Clone(d.state)
	maps.DeleteFunc(state, func(key, _ string) bool {
		return key == copies+"runs" || key == copies+"verdicts" || strings.HasSuffix(key, "/"+reachState)
	})
	return fingerprint(program(), d.workspace.Digest, d.AsOf, state, verdicts, contracts, sortedKeys(d.closed)), err
}

// keepFigures ends a group's run that has nothing new, by building only what tells the time.
func (d *division) keepFigures(ctx context.Context, plan model.Plan) error {
	for _, table := range datedInputs {
		query, err := d.published(ctx, table)
		if err == nil {
			err = d.Expose(ctx, table, query)
		}
		if err != nil {
			return err
		}
	}
	plan.Only = datedModels
	return d.keepPublished(ctx, plan)
}

// keepPublished ends a run that has nothing new, but for the plan's few models. What the checks found still holds.
func (l *lakeRun) keepPublished(ctx context.Context, plan model.Plan) error {
	started := time.Now()
	runs, err := l.published(ctx, Place(l.workspace, l.name).RunsTable)
	if err != nil {
		return err
	}
	var (
		checks  []byte
		earlier []model.Result
	)
	if err := l.DB.QueryRowContext(ctx, "select arg_max(checks, started_at) from ("+runs+") where status in (?, ?)", Published, Unchanged).Scan(&checks); err != nil {
		return err
	}
	if err := json.Unmarshal(checks, &earlier); err != nil {
		return err
	}
	l.Results = append(l.Results, slices.DeleteFunc(earlier, func(old model.Result) bool {
		return slices.Contains(plan.Only, old.Model) || slices.ContainsFunc(l.Results, func(r model.Result) bool { return r.Model == old.Model && r.Name == old.Name })
	})...)
	if plan.Only != nil {
		if err := l.Build(ctx, plan); err != nil {
			return err
		}
	}
	l.status = Unchanged
	l.warnOfChecks()
	l.did("models", started, "nothing new")
	return nil
}
