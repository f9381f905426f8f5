package pipeline

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tributary/internal/config"
	"tributary/internal/duck"
	"tributary/internal/lake"
	"tributary/internal/model"
)

const (
	// aggregates is the only namespace of a region's lake that the group opens.
	aggregates = "aggregates."
	// copies is where the group keeps the aggregates of its last run, for a region that it can't read.
	copies = "copies."
)

// regionView is a region as the group finds it.
type regionView struct {
	tables  map[string]lake.Version // Nil when its lake can't be read.
	state   map[string]string       // Then, as the group last saw it.
	problem string                  // Why all of it is stale.
	cause   error                   // Printed, and never stored.
}

// viewRegion reads the wanted tables of a region, which must include its runs.
func (l *lakeRun) viewRegion(ctx context.Context, name string, wanted func(table string) bool) (regionView, error) {
	place := Place(l.workspace, name)
	tables, state, err := readLake(ctx, place, wanted)
	for _, version := range tables {
		for _, path := range version.Paths() {
			if err == nil {
				_, err = os.Stat(path)
			}
		}
	}
	var last string
	if runs, ok := tables[place.RunsTable]; ok && err == nil {
		err = l.DB.QueryRowContext(ctx, "select arg_max(status, started_at) from ("+runs.Select()+") where status <> ?", Checked).Scan(duck.Optional(&last))
	}
	view := regionView{tables: tables, state: state}
	if err != nil || state[inputsState] == "" {
		view = regionView{state: l.copiedState(name)}
	}
	switch {
	case l.failed[name] != nil || last == Failed:
		view.problem = "failed in its last run"
	case last == Stopped:
		view.problem = "was stopped by a gate in its last run"
	case err != nil && !errors.Is(err, lake.ErrNoLake):
		view.problem, view.cause = "can't be read", fmt.Errorf("region %s: %w", name, err)
	case view.tables == nil && len(view.state) > 0:
		view.problem = "has no lake where it had one"
	case view.tables == nil:
		view.problem = "has not been published"
	}
	return view, ctx.Err()
}

// copiedState is a region's state as of the group's last run.
func (l *lakeRun) copiedState(region string) map[string]string {
	state := map[string]string{}
	for key, value := range l.Lake.State() {
		if own, ok := strings.CutPrefix(key, region+"/"); ok {
			state[own] = value
		}
	}
	return state
}

// copiedStates are the parts of a region's state that go with the copy of its aggregates.
var copiedStates = []string{inputsState, rulesState, closedState, currencyState, sourcesState, reachState}

// gather shows each aggregate table as one across the regions, with the group's
// copy in place of a region that can't be read, and renews the copy.
func (d *division) gather(ctx context.Context) error {
	ready := model.Result{Model: "aggregates.runs", Name: "ready", Claim: "the regions have published for these sources and this currency", Blocking: true}
	current := model.Result{Model: "aggregates.runs", Name: "current", Claim: "every region has published under these rules"}
	complain := func(result *model.Result, region, problem string) {
		result.Failures++
		result.Examples = append(result.Examples, fmt.Sprintf("region %s %s: run `tributary run --region %[1]s`", region, problem))
	}
	parts, files := map[string][]string{}, map[string][]string{}
	for _, name := range d.workspace.Regions() {
		view, err := d.viewRegion(ctx, name, func(table string) bool { return strings.HasPrefix(table, aggregates) })
		if err != nil {
			return err
		}
		if view.problem == "" && d.isLate(reachOf(view.state)) {
			view.problem = "hasn't run lately"
		}
		d.regions[name], d.causes = view.state, errors.Join(d.causes, view.cause)
		d.freshness = append(d.freshness, freshnessIn(d.workspace, name, view.state, view.problem)...)
		if len(view.state) == 0 {
			continue
		}
		for _, key := range copiedStates {
			d.state[name+"/"+key] = view.state[key]
		}
		switch want := regionState(d.workspace, name); {
		case view.state[currencyState] != want[currencyState] || view.problem == "" && view.state[sourcesState] != want[sourcesState]:
			complain(&ready, name, "was published with other sources or another currency")
		case view.state[rulesState] != want[rulesState]:
			complain(&current, name, "was published under other settings")
		}
		if err := d.addRegion(ctx, name, view, parts, files); err != nil {
			return err
		}
	}
	if len(parts) == 0 {
		for _, name := range d.workspace.Regions() {
			complain(&ready, name, "has not been published")
		}
	}
	if err := errors.Join(d.Judge(ready), d.Judge(current)); err != nil {
		return errors.Join(d.causes, err)
	}
	unions := map[string]string{}
	for table, queries := range parts {
		unions[table] = strings.Join(queries, " union all by name ")
		if err := d.Expose(ctx, table, unions[table]); err != nil {
			return err
		}
	}
	if err := d.respell(ctx, unions); err != nil {
		return err
	}
	return d.renewCopies(ctx, files)
}

// addRegion notes a query for each of a region's aggregates, and what its rows come from.
func (d *division) addRegion(ctx context.Context, name string, view regionView, parts, files map[string][]string) error {
	queries := map[string]string{}
	for table, version := range view.tables {
		queries[table] = fmt.Sprintf("select %s as region, * from (%s)", duck.Literal(name), version.Select())
		files[table] = append(files[table], name)
		for _, path := range slices.Sorted(slices.Values(version.Paths())) {
			files[table] = append(files[table], filepath.Base(path))
		}
	}
	for _, table := range d.Lake.Tables() {
		if short, isCopy := strings.CutPrefix(table, copies); isCopy && view.tables == nil {
			query, err := d.published(ctx, table)
			if err != nil {
				return err
			}
			queries[aggregates+short] = fmt.Sprintf("select * from (%s) where region = %s", query, duck.Literal(name))
			files[aggregates+short] = append(files[aggregates+short], name, view.state[reachState])
		}
	}
	// A stale region may still have sources that were since removed, or moved elsewhere.
	left := maps.Clone(reachOf(view.state).Inputs)
	maps.DeleteFunc(left, func(input string, _ contact) bool { return enginesIn(d.workspace, name)[input] != "" })
	for table, query := range queries {
		if len(left) > 0 {
			columns, err := d.DB.Describe(ctx, query)
			if err != nil {
				return err
			}
			if slices.ContainsFunc(columns, func(c duck.Column) bool { return c.Name == "source" }) {
				query = fmt.Sprintf("select * from (%s) where source is null or source not in %s", query, duck.List(sortedKeys(left)))
				files[table] = append(files[table], sortedKeys(left)...)
			}
		}
		parts[table] = append(parts[table], query)
	}
	return nil
}

// renewCopies copies the tables whose files have changed. Data files are never rewritten, so their names tell.
func (d *division) renewCopies(ctx context.Context, files map[string][]string) error {
	for table, names := range files {
		name := copies + strings.TrimPrefix(table, aggregates)
		if d.state[name] = fingerprint(names); d.state[name] == d.Lake.State()[name] {
			continue
		}
		if err := d.store(ctx, name, "The regions' "+table+", as the group last read them.", "select * from "+table); err != nil {
			return err
		}
	}
	return nil
}

// store replaces a table of the lake that no model describes.
func (l *lakeRun) store(ctx context.Context, name, comment, query string) error {
	columns, err := l.DB.Describe(ctx, query)
	if err != nil {
		return err
	}
	draft, err := l.Lake.Draft(ctx, lake.Definition{Name: name, Comment: comment, Columns: columns})
	if err != nil {
		return err
	}
	draft.DropFrom("")
	_, err = draft.Add(ctx, l.DB, query)
	return err
}

// hasCopies reports whether the group has figures to fall back on.
func hasCopies(ctx context.Context, workspace *config.Config) bool {
	_, state, err := readLake(ctx, Place(workspace, config.Group), func(string) bool { return false })
	return err == nil && len(state) > 0
}
