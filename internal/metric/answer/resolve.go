package answer

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"tributary/internal/config"
	"tributary/internal/metric"
)

// Resolved is a request that is fit to run, and pinned to its snapshots.
type Resolved struct {
	Provenance
	Request metric.Request
	Spec    *metric.Model // With its sources' types.
	Plan    *metric.Plan
	Reads   []Read // Sorted by table.
	// Key is the same for two requests only if their rows are: it covers the request, the spec version and the snapshots.
	Key string

	shares []share
}

// Read is what a request takes from one stored table. Columns are in lower case.
type Read struct {
	Snapshot
	Revealed []string // Grouped by, filtered by, or given as a least or greatest value.
	Measured []string // Aggregated other than by counting.
}

// Resolve plans a request, and pins the verified snapshot of each table that it reads.
func (m *Metrics) Resolve(ctx context.Context, request metric.Request) (*Resolved, error) {
	model, err := m.modelOf(request.Metrics)
	if err != nil {
		return nil, err
	}
	if err := m.CheckVerdict(model); err != nil {
		return nil, err
	}
	return m.resolve(ctx, model, request, m.pins)
}

func (m *Metrics) resolve(ctx context.Context, model *metric.Model, request metric.Request, from *pins) (*Resolved, error) {
	r := &Resolved{Request: request, Provenance: Provenance{Model: model.Name, Version: model.Version, Engines: map[string]string{}}}
	typed, plan, found, err := m.plan(ctx, model, request, from)
	if err != nil {
		return nil, err
	}
	r.Spec, r.Plan = typed.Model, plan
	relations := map[string]relation{}
	for _, name := range plan.Tables {
		if relations[strings.ToLower(name)], err = m.relationOf(name, found); err != nil {
			return nil, err
		}
	}
	for _, dataset := range plan.Datasets {
		if err := typed.faults[dataset.Name]; err != nil { // Without types, a float could pass for money.
			return nil, err
		}
	}
	tables := m.tablesOf(plan.Datasets)
	revealed, measured := m.columnsOf(plan.Revealed, tables, found), m.columnsOf(plan.Measured(), tables, found)
	identity := sha256.New()
	fmt.Fprintf(identity, "%s %#v", r.Version, request)
	for _, name := range tables {
		table := found[name].Table
		read := Read{table.Snapshot, revealed[name], measured[name]}
		for _, column := range read.Revealed {
			if slices.Contains(table.Personal, column) {
				return nil, refuse(Personal, "%s.%s is personal: metrics can't be grouped or filtered by it, or show its values", name, column)
			}
		}
		r.Reads, r.Snapshots = append(r.Reads, read), append(r.Snapshots, table.Snapshot)
		fmt.Fprint(identity, " ", table.key())
	}
	r.Key = fmt.Sprintf("%x", identity.Sum(nil))
	if r.shares, err = divide(r.Plan, relations); err != nil {
		return nil, err
	}
	for _, share := range r.shares {
		r.Engines[share.region] = m.engineFor(share.region).name()
	}
	return r, nil
}

// plan makes a first plan without types, since they come from pins and a plan says what to pin.
func (m *Metrics) plan(ctx context.Context, model *metric.Model, request metric.Request, from *pins) (*typedModel, *metric.Plan, pinned, error) {
	datasets := model.Datasets
	if rough, err := model.Plan(request); err == nil {
		datasets = rough.Datasets
	}
	for {
		found := from.all(ctx, m.tablesOf(datasets))
		typed, err := m.withTypes(ctx, model, found)
		if err != nil {
			return nil, nil, nil, err
		}
		plan, err := typed.Plan(request)
		if err != nil || !slices.ContainsFunc(m.tablesOf(plan.Datasets), func(table string) bool { return found[table] == nil }) {
			return typed, plan, found, err
		}
		datasets = model.Datasets
	}
}

// columnsOf sorts sources by stored table. A name that none of the tables has may stand for a whole row, so it means every column.
func (m *Metrics) columnsOf(sources []metric.Source, tables []string, found pinned) map[string][]string {
	names, known := map[string][]string{}, map[string]bool{}
	for _, table := range tables {
		for _, column := range found[table].Columns {
			name := strings.ToLower(column.Name)
			names[table], known[name] = append(names[table], name), true
		}
	}
	columns := map[string][]string{}
	for _, source := range sources {
		for _, stored := range m.Stored(source) {
			for _, name := range names[stored.Table] {
				if (name == stored.Column || !known[stored.Column]) && !slices.Contains(columns[stored.Table], name) {
					columns[stored.Table] = append(columns[stored.Table], name)
				}
			}
		}
	}
	return columns
}

// View is one SELECT that gives the result by itself, on a configured engine that can name the snapshots.
// It stays on them, so it must be made again after a verification.
func (m *Metrics) View(resolved *Resolved, engineName string) (string, error) {
	var names []string
	for _, r := range m.remotes {
		switch names = append(names, r.Name); {
		case r.Name != engineName:
		case len(resolved.shares) > 1:
			return "", refuse(AcrossRegions, "a view runs on one engine, and these tables are in several regions")
		case !r.reaches(resolved.shares[0]):
			return "", refuse(AcrossRegions, "%s is in %s, and these tables are in %s", r.Name, r.Region, resolved.shares[0].region)
		case r.Pin != config.PinVersion:
			return "", refuse(Unverified, "%s can't name a snapshot, so a view on it could show unverified rows", r.Name)
		default:
			return resolved.Plan.View(r.dialect, resolved.shares[0].bind(r.dialect, r.spell))
		}
	}
	return "", &config.Error{Cause: config.Unknown("metric engine", engineName, names)}
}
