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
	found, err := m.plan(ctx, r, model, from)
	if err != nil {
		return nil, err
	}
	relations := map[string]relation{}
	for _, name := range r.Plan.Tables {
		if relations[strings.ToLower(name)], err = m.relationOf(name, found); err != nil {
			return nil, err
		}
	}
	measured := r.Plan.Measured()
	identity := sha256.New()
	fmt.Fprintf(identity, "%s %#v", r.Version, request)
	for _, name := range m.tablesOf(r.Plan.Datasets) {
		table := found[name].Table
		read := Read{table.Snapshot, m.columnsIn(table, r.Plan.Revealed), m.columnsIn(table, measured)}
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

// plan sets Spec and Plan. Types come from pins, and a plan says what to pin, so a first plan is made without them.
func (m *Metrics) plan(ctx context.Context, r *Resolved, model *metric.Model, from *pins) (found pinned, err error) {
	datasets := model.Datasets
	if rough, err := model.Plan(r.Request); err == nil {
		datasets = rough.Datasets
	}
	for {
		found = from.all(ctx, m.tablesOf(datasets))
		if r.Spec, err = m.withTypes(ctx, model, found); err != nil {
			return nil, err
		}
		if r.Plan, err = r.Spec.Plan(r.Request); err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(m.tablesOf(r.Plan.Datasets), func(table string) bool { return found[table] == nil }) {
			return found, nil
		}
		datasets = model.Datasets
	}
}

func (m *Metrics) columnsIn(table *Table, sources []metric.Source) (columns []string) {
	for _, source := range sources {
		for _, stored := range m.Stored(source) {
			for _, column := range table.Columns {
				if name := strings.ToLower(column.Name); stored.Table == table.Table && (stored.Column == name || stored.Column == "*") {
					columns = append(columns, name)
				}
			}
		}
	}
	slices.Sort(columns)
	return slices.Compact(columns)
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
