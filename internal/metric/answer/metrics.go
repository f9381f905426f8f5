package answer

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"tributary/ingest"
	"tributary/internal/config"
	"tributary/internal/dialect"
	"tributary/internal/metric"
)

// Sources is what metrics need of the rest of Tributary.
type Sources struct {
	// Pin finds the one snapshot of a table that may be served, or gives a *Refusal.
	Pin func(ctx context.Context, table string) (*Table, error)
	// Server returns an engine's driver.
	Server func(engine string) ingest.Server
}

// Metrics is a workspace's models, and the engines that compute them.
type Metrics struct {
	workspace *config.Config
	models    []*metric.Model
	byMetric  map[string]*metric.Model // In lower case.
	pins      *pins
	typed     typedModels
	embedded  *embedded
	remotes   []*remote
}

// Open reads the given model files, or with none the workspace's. It connects to nothing yet.
func Open(workspace *config.Config, sources Sources, files ...string) (*Metrics, error) {
	m := &Metrics{
		workspace: workspace, byMetric: map[string]*metric.Model{},
		pins: &pins{workspace: workspace, find: sources.Pin}, embedded: &embedded{workspace: workspace},
	}
	if len(files) == 0 {
		var err error
		if files, err = modelFiles(workspace); err != nil {
			return nil, err
		}
	}
	for _, file := range files {
		model, err := metric.Load(file)
		if err != nil {
			return nil, err
		}
		m.models = append(m.models, model)
		for _, defined := range model.Metrics {
			name := strings.ToLower(defined.Name)
			if other := m.byMetric[name]; other != nil {
				return nil, &metric.Error{File: file, Reason: fmt.Sprintf("metric %s is defined in %s too: keep one definition", defined.Name, other.File)}
			}
			m.byMetric[name] = model
		}
	}
	for _, settings := range workspace.Metrics.Engines {
		m.remotes = append(m.remotes, &remote{
			MetricEngine: settings, dialect: dialect.Dialect(settings.Engine), find: sources.Pin,
			pool: &ingest.Pool{Remote: ingest.Remote{Server: sources.Server(settings.Engine), Live: settings.Live}},
		})
	}
	return m, nil
}

func modelFiles(workspace *config.Config) (files []string, err error) {
	found, err := ingest.Find(workspace, workspace.Metrics.Models)
	for _, file := range found {
		if slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(file))) {
			files = append(files, workspace.Path(file))
		}
	}
	if err == nil && files == nil {
		err = &config.Error{Cause: "the workspace has no metrics: name their files under `metrics: {models: …}`"}
	}
	return files, err
}

// Close ends the connections. Runs must have returned.
func (m *Metrics) Close() error {
	for _, r := range m.remotes {
		r.pool.Close()
	}
	return m.embedded.close()
}

// Models returns the models as they are written, with their metrics and dimensions.
func (m *Metrics) Models() []*metric.Model { return m.models }

// TypedModels is Models with the types of the verified snapshots, where a table has one.
func (m *Metrics) TypedModels(ctx context.Context) ([]*metric.Model, error) {
	models := make([]*metric.Model, len(m.models))
	for i, model := range m.models {
		typed, err := m.withTypes(ctx, model, m.pins.all(ctx, m.tablesOf(model.Datasets)))
		if err != nil {
			return nil, err
		}
		models[i] = typed.Model
	}
	return models, nil
}

// Stored gives the stored columns behind a column that a model names: several, if its table is a union.
func (m *Metrics) Stored(source metric.Source) (stored []metric.Source) {
	column := strings.ToLower(source.Column)
	for _, part := range m.partsOf(source.Table) {
		if _, isConstant := part.Values[column]; !isConstant {
			stored = append(stored, metric.Source{Table: part.Table, Column: strings.ToLower(ownName(part, column))})
		}
	}
	return stored
}

// Tables lists the stored tables behind a table that a model names.
func (m *Metrics) Tables(name string) (tables []string) {
	for _, part := range m.partsOf(name) {
		tables = append(tables, part.Table)
	}
	return tables
}

func (m *Metrics) tablesOf(datasets []*metric.Dataset) (tables []string) {
	for _, dataset := range datasets {
		for _, name := range dataset.Tables {
			tables = append(tables, m.Tables(name)...)
		}
	}
	slices.Sort(tables)
	return slices.Compact(tables)
}

func (m *Metrics) modelOf(names []string) (model *metric.Model, err error) {
	for _, name := range names {
		switch owner := m.byMetric[strings.ToLower(name)]; {
		case owner == nil:
			return nil, &metric.Error{Reason: config.Unknown("metric", name, slices.Sorted(maps.Keys(m.byMetric)))}
		case model != nil && owner != model:
			return nil, &metric.Error{Reason: fmt.Sprintf("%s and %s are in different models: ask for them apart", names[0], name)}
		default:
			model = owner
		}
	}
	if model == nil {
		return nil, &metric.Error{Reason: "name at least one metric"}
	}
	return model, nil
}

func (m *Metrics) engineFor(region string) engine {
	for _, r := range m.remotes {
		if r.Serves && r.Region == region {
			return r
		}
	}
	return m.embedded
}
