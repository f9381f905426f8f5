package answer

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"tributary/internal/dialect"
	"tributary/internal/duck"
	"tributary/internal/metric"
)

// mostTypedModels is far more than the sets of tables that are in use at one time.
const mostTypedModels = 256

type typedModels struct {
	mutex sync.Mutex
	byKey map[string]*typedModel
}

type typedModel struct {
	*metric.Model
	faults map[string]error // Why each dataset that has no types has none.
}

// withTypes gives a model the columns of those of its datasets whose tables are all pinned.
func (m *Metrics) withTypes(ctx context.Context, model *metric.Model, found pinned) (*typedModel, error) {
	key := model.File
	for _, table := range slices.Sorted(maps.Keys(found)) {
		if found[table].err == nil {
			key += " " + found[table].key()
		}
	}
	m.typed.mutex.Lock()
	defer m.typed.mutex.Unlock()
	if typed, ok := m.typed.byKey[key]; ok {
		return typed, nil
	}
	columns, faults := map[string][]metric.Column{}, map[string]error{}
	for _, dataset := range model.Datasets {
		if described, err := m.describe(ctx, dataset, found); err == nil {
			columns[dataset.Name] = typesOf(described)
		} else {
			cause, _, _ := strings.Cut(err.Error(), "\n")
			faults[dataset.Name] = &metric.Error{File: model.File, Reason: "DuckDB can't tell the columns of dataset " + dataset.Name + ": " + cause}
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if m.typed.byKey == nil || len(m.typed.byKey) == mostTypedModels {
		m.typed.byKey = map[string]*typedModel{}
	}
	m.typed.byKey[key] = &typedModel{model.WithColumns(columns), faults}
	return m.typed.byKey[key], nil
}

// describe has DuckDB work out a query's columns over empty tables.
func (m *Metrics) describe(ctx context.Context, dataset *metric.Dataset, found pinned) (columns []duck.Column, err error) {
	relations := map[string]relation{}
	for _, name := range dataset.Tables {
		if slices.ContainsFunc(m.Tables(name), func(table string) bool { return found[table] == nil }) {
			return nil, refuse(Unverified, "%s is not pinned", name)
		}
		if relations[strings.ToLower(name)], err = m.relationOf(name, found); err != nil {
			return nil, err
		}
	}
	if dataset.Query == "" {
		return relations[strings.ToLower(dataset.Table)].columns, nil
	}
	query, err := dataset.SQL(dialect.DuckDB, func(name string) (string, error) {
		return "(" + duck.Empty(relations[strings.ToLower(name)].columns) + ")", nil
	})
	if err != nil {
		return nil, err
	}
	err = m.embedded.use(ctx, nil, func(db *duck.DB, _ map[string]string) error {
		columns, err = db.Describe(ctx, query)
		return err
	})
	return columns, err
}
