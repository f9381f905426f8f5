package answer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"tributary/internal/config"
	"tributary/internal/dialect"
	"tributary/internal/metric"
	"tributary/internal/policy"
)

// mostComparedRows passes over groupings by something like an id, which would move the table itself.
const mostComparedRows = 50_000

// Conform runs each of a model's metrics on DuckDB and on every engine that can read its tables: in total,
// by each dimension and grain, and filtered by each dimension. All read the same snapshots. It stores the verdict.
//
// With a region, no other's lake or tables are opened.
func (m *Metrics) Conform(ctx context.Context, model *metric.Model, region string) (*Verdict, error) {
	if region != "" {
		m = m.within(region)
	}
	s := &suite{
		Metrics: m, model: model, frozen: &pins{workspace: m.workspace, find: m.pins.find, isFrozen: true},
		verdict:   &Verdict{Model: model.Name, Version: model.Version, Skipped: map[string]string{}},
		reference: &contender{Finding: Finding{Name: config.DuckDB, Engine: config.DuckDB, At: time.Now().UTC()}},
		snapshots: map[string]Snapshot{}, compared: map[string]bool{},
	}
	for _, r := range m.remotes {
		s.others = append(s.others, &contender{remote: r, Finding: Finding{Name: r.Name, Engine: r.Engine, At: s.reference.At}})
	}
	typed, err := m.withTypes(ctx, model, s.frozen.all(ctx, m.tablesOf(model.Datasets)))
	if err != nil {
		return nil, err
	}
	if s.reference.Release, err = m.embedded.version(ctx); err != nil {
		return nil, err
	}
	s.ask(ctx, metric.Request{})
	for _, dimension := range typed.Dimensions {
		s.askBy(ctx, dimension)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	maps.DeleteFunc(s.verdict.Skipped, func(name, _ string) bool { return s.compared[name] })
	for _, table := range slices.Sorted(maps.Keys(s.snapshots)) {
		s.verdict.Snapshots = append(s.verdict.Snapshots, s.snapshots[table])
	}
	for _, c := range append([]*contender{s.reference}, s.others...) {
		if c.remote == nil || c.isGreeted {
			s.verdict.Engines = append(s.verdict.Engines, &c.Finding)
		}
	}
	return s.verdict, m.store(model, s.verdict, region != "")
}

// within gives the metrics as one region sees them: unions hold only its tables.
func (m *Metrics) within(region string) *Metrics {
	workspace := *m.workspace
	isElsewhere := func(table string) bool {
		home := policy.Home(&workspace, table)
		return home != "" && home != region
	}
	workspace.Metrics.Unions = maps.Clone(workspace.Metrics.Unions)
	for name, parts := range workspace.Metrics.Unions {
		if own := slices.DeleteFunc(slices.Clone(parts), func(p config.UnionPart) bool { return isElsewhere(p.Table) }); len(own) > 0 {
			workspace.Metrics.Unions[name] = own
		}
	}
	find := func(ctx context.Context, table string) (*Table, error) {
		if isElsewhere(table) {
			return nil, refuse(AcrossRegions, "%s is not in %s", table, region)
		}
		return m.pins.find(ctx, table)
	}
	return &Metrics{workspace: &workspace, pins: &pins{find: find}, embedded: m.embedded, remotes: m.remotes}
}

type suite struct {
	*Metrics
	model     *metric.Model
	frozen    *pins
	verdict   *Verdict
	reference *contender
	others    []*contender
	snapshots map[string]Snapshot
	compared  map[string]bool // By metric.
}

func (s *suite) askBy(ctx context.Context, dimension *metric.Dimension) {
	grains := []dialect.Grain{""}
	if dimension.IsTime {
		grains = dialect.Grains
	}
	var values []string
	for i, grain := range grains {
		if found := s.ask(ctx, metric.Request{By: []metric.Group{{Field: dimension.Name, Grain: grain}}}); i == 0 {
			values = found
		}
	}
	if len(values) == 0 {
		return
	}
	middle, err := dialect.Parse(dialect.Text, values[len(values)/2])
	if err != nil {
		return
	}
	// An order tests more than an equality does, where the type has one.
	for _, operator := range []metric.Operator{metric.GreaterOrEqual, metric.Equal} {
		before := s.reference.Queries
		s.ask(ctx, metric.Request{Filters: []metric.Filter{{Field: dimension.Name, Operator: operator, Values: []dialect.Value{middle}}}})
		if s.reference.Queries > before {
			return
		}
	}
}

// ask compares every metric that the request suits, and returns the values that it grouped by.
// Those of the same regions are asked for together, since adding one never changes another.
func (s *suite) ask(ctx context.Context, request metric.Request) (values []string) {
	batches := map[string][]string{}
	for _, defined := range s.model.Metrics {
		request.Metrics = []string{defined.Name}
		resolved, err := s.resolve(ctx, s.model, request, s.frozen)
		_, isUnsuited := errors.AsType[*metric.Error](err)
		switch refusal, _ := errors.AsType[*Refusal](err); {
		case isUnsuited || refusal != nil && refusal.Kind != Unverified:
			if s.verdict.Skipped[defined.Name] == "" {
				s.verdict.Skipped[defined.Name] = err.Error()
			}
		case err != nil:
			s.reference.note(err.Error())
			s.compared[defined.Name] = true
		default:
			s.compared[defined.Name] = true
			regions := map[string]bool{}
			for _, snapshot := range resolved.Snapshots {
				regions[snapshot.Region] = true
			}
			batches[fmt.Sprint(regions)] = append(batches[fmt.Sprint(regions)], defined.Name)
		}
	}
	for _, regions := range slices.Sorted(maps.Keys(batches)) {
		request.Metrics = batches[regions]
		if expected := s.compare(ctx, request, s.others); expected != nil && len(request.By) > 0 && values == nil {
			for _, row := range expected.Rows {
				if row[0] != nil {
					values = append(values, *row[0])
				}
			}
		}
	}
	return values
}

// compare returns DuckDB's result, if it has one. After an error, it asks for fewer metrics at a time.
func (s *suite) compare(ctx context.Context, request metric.Request, contenders []*contender) *metric.Result {
	resolved, shares, expected, err := s.expect(ctx, request)
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Kind == TooManyRows {
		s.verdict.Skipped[describe(request)] = fmt.Sprintf("it has over %d groups", mostComparedRows)
		return nil
	}
	again := contenders
	if err == nil {
		again = s.contend(ctx, resolved, shares, expected, contenders)
	}
	if len(request.Metrics) == 1 && err != nil {
		s.reference.note(request.Metrics[0] + ": " + err.Error())
	} else if len(request.Metrics) > 1 && (err != nil || again != nil) {
		for _, request.Metrics = range split(request.Metrics, again) {
			s.compare(ctx, request, again)
		}
	}
	return expected
}

// split sets apart the metrics that have failed before or, if none has, all of them.
func split(metrics []string, contenders []*contender) (batches [][]string) {
	var sound []string
	for _, name := range metrics {
		if slices.ContainsFunc(contenders, func(c *contender) bool { return slices.Contains(c.failedOn, name) }) {
			batches = append(batches, []string{name})
		} else {
			sound = append(sound, name)
		}
	}
	if batches == nil || sound == nil {
		return slices.Collect(slices.Chunk(metrics, 1))
	}
	return append(batches, sound)
}

// expect answers on DuckDB.
func (s *suite) expect(ctx context.Context, request metric.Request) (resolved *Resolved, shares []metric.Rows, expected *metric.Result, err error) {
	if resolved, err = s.resolve(ctx, s.model, request, s.frozen); err != nil {
		return nil, nil, nil, err
	}
	if shares, err = resolved.aggregate(ctx, mostComparedRows, func(string) engine { return s.embedded }); err != nil {
		return nil, nil, nil, err
	}
	if expected, err = resolved.finish(shares); err != nil {
		return nil, nil, nil, err
	}
	for _, own := range resolved.shares {
		for _, table := range own.tables() {
			s.snapshots[table.Table] = table.Snapshot
		}
	}
	s.reference.Queries++
	s.reference.Figures += len(expected.Rows) * len(request.Metrics)
	return resolved, shares, expected, nil
}

// contend has the engines answer at the same time, and returns those that gave an error.
func (s *suite) contend(ctx context.Context, resolved *Resolved, shares []metric.Rows, expected *metric.Result, contenders []*contender) (failed []*contender) {
	var group sync.WaitGroup
	worked := make([]bool, len(contenders))
	for i, c := range contenders {
		group.Go(func() { worked[i] = c.answer(ctx, resolved, shares, expected) })
	}
	group.Wait()
	for i, c := range contenders {
		if !worked[i] {
			failed = append(failed, c)
		}
	}
	return failed
}
