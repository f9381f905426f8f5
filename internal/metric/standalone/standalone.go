// Package standalone answers metrics whose sources are queries that read no
// tables, on embedded DuckDB and without a workspace.
package standalone

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"tributary/ingest"
	"tributary/internal/dialect"
	"tributary/internal/duck"
	"tributary/internal/metric"
)

// Session is a model, with the types of those sources that DuckDB can run.
type Session struct {
	*metric.Model
	db     *duck.DB
	faults map[*metric.Dataset]error
}

// Open describes the sources. Files that they read are also looked for beside the model.
func Open(ctx context.Context, model *metric.Model) (*Session, error) {
	db, err := duck.Open(ctx)
	if err != nil {
		return nil, err
	}
	if err := db.Exec(ctx, "set file_search_path = "+duck.Literal(filepath.Dir(model.File))); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	s := &Session{db: db, faults: map[*metric.Dataset]error{}}
	columns := map[string][]metric.Column{}
	for _, dataset := range model.Datasets {
		query, err := dataset.SQL(dialect.DuckDB, nil)
		if err != nil || len(dataset.Tables) > 0 {
			continue
		}
		described, err := db.Describe(ctx, query)
		if err != nil { // It fails only the requests that read it.
			s.faults[dataset] = &metric.Error{File: model.File, Reason: fmt.Sprintf("DuckDB can't run the source of dataset %s: %v", dataset.Name, err)}
		}
		for _, column := range described {
			columns[dataset.Name] = append(columns[dataset.Name], metric.SourceColumn(column.Name, column.Type))
		}
	}
	s.Model = model.WithColumns(columns)
	return s, nil
}

// Run answers a plan of the session's model.
func (s *Session) Run(ctx context.Context, plan *metric.Plan) (*metric.Result, error) {
	for _, dataset := range plan.Datasets {
		if err := s.faults[dataset]; err != nil {
			return nil, err
		}
	}
	query, err := plan.SQL(dialect.DuckDB, nil)
	if err != nil {
		return nil, err
	}
	rows, err := s.texts(ctx, query)
	if err != nil {
		return nil, fmt.Errorf("aggregate on DuckDB: %w", err)
	}
	return plan.Finish(rows)
}

func (s *Session) texts(ctx context.Context, query string) (all metric.Rows, err error) {
	err = ingest.EachTexts(ctx, s.db, query, func(row []*string) error {
		all = append(all, row)
		return nil
	})
	return all, err
}

// Close frees the database.
func (s *Session) Close() error { return s.db.Close() }
