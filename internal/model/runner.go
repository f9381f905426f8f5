package model

import (
	"context"
	"database/sql/driver"
	"fmt"
	"slices"
	"strings"
	"time"

	"tributary/internal/duck"
	"tributary/internal/lake"
)

// Rows adds a computed model's rows. It must not query the database.
type Rows func(add duck.AddRow) error

// Compute prepares a computed model's rows, and may query the models before it.
type Compute func(ctx context.Context) (Rows, error)

// Stage is one step of a run's trace.
type Stage struct {
	Name   string `json:"name"`
	Rows   *int64 `json:"rows"` // Nil for a view.
	Millis int64  `json:"ms"`
}

// Runner builds a graph's models into DuckDB and into a lake's drafts.
type Runner struct {
	*Graph
	DB   *duck.DB
	Lake *lake.Writer
	// Began is told of each model as it starts.
	Began func(name string)

	Stages  []Stage
	Results []Result
}

// Plan says how one run builds its models.
type Plan struct {
	Compute map[string]Compute
	// Afresh empties the tables that runs append to.
	Afresh bool
	// Spared gives, by table, a condition for the rows that Afresh keeps.
	Spared map[string]string
	Closed []string // Periods.
	// KnowsColumns says that these very models wrote the lake, which saves planning each twice.
	KnowsColumns bool
	// Bodies replaces some models' queries.
	Bodies map[string]string
	// Only, if set, lists the models to build. The others stay as published.
	Only []string
}

// Build builds and checks each model in turn. A failed check gives a *GateError.
func (r *Runner) Build(ctx context.Context, plan Plan) error {
	for _, m := range r.Models {
		if m.Store == Log || plan.Only != nil && !slices.Contains(plan.Only, m.Name) {
			continue
		}
		if body, ok := plan.Bodies[m.Name]; ok {
			m = &Model{Name: m.Name, Store: Memory, Body: body}
		}
		r.Began(m.Name)
		started := time.Now()
		rows, fresh, err := r.build(ctx, m, plan)
		if err != nil {
			return fmt.Errorf("build %s: %w", m.Name, err)
		}
		err = r.check(ctx, m, fresh)
		r.Trace(m.Name, rows, started)
		if err != nil {
			return err
		}
	}
	return nil
}

// Trace records a finished stage.
func (r *Runner) Trace(name string, rows *int64, started time.Time) {
	r.Stages = append(r.Stages, Stage{Name: name, Rows: rows, Millis: time.Since(started).Milliseconds()})
}

// build returns the number of rows made, and a relation that holds them.
func (r *Runner) build(ctx context.Context, m *Model, plan Plan) (rows *int64, fresh string, err error) {
	if m.Store == View {
		return nil, m.Name, r.Expose(ctx, m.Name, m.Body)
	}
	rows = new(int64)
	// A table that is replaced whole stays in memory too, where later models find it sooner.
	if (m.Store == Memory || m.Store == Whole) && m.Computed == nil {
		if *rows, err = r.DB.Count(ctx, "create table "+m.Name+" as "+m.Body); err != nil || m.Store == Memory {
			return rows, m.Name, err
		}
	}
	if m.Store == Memory {
		if err := r.DB.Exec(ctx, m.Body); err != nil {
			return nil, "", err
		}
		*rows, err = r.fill(ctx, m, plan.Compute[m.Name])
		return rows, m.Name, err
	}
	draft, err := r.draft(ctx, m, plan.KnowsColumns)
	if err != nil {
		return nil, "", err
	}
	fresh, where := m.Name, "true"
	switch {
	case m.Store == Open:
		draft.KeepOnly(plan.Closed)
		where = fmt.Sprintf("not list_contains(%s::varchar[], period)", duck.List(plan.Closed))
	case m.Store == Periods:
		var since string
		if err := r.DB.QueryRowContext(ctx, "select since from "+m.Scope).Scan(&since); err != nil {
			return nil, "", err
		}
		draft.DropFrom(since)
		fresh = fmt.Sprintf("(select * from %s where period >= %s)", m.Name, duck.Literal(since))
	case plan.Afresh && plan.Spared[m.Name] != "":
		if err := draft.Delete(ctx, r.DB, "not ("+plan.Spared[m.Name]+")"); err != nil {
			return nil, "", err
		}
	case m.Store == Whole, plan.Afresh:
		draft.DropFrom("")
	}
	*rows, err = r.write(ctx, m, draft, plan.Compute[m.Name], where)
	return rows, fresh, err
}

// draft starts a model's table. A computed model is left as an empty table to fill.
func (r *Runner) draft(ctx context.Context, m *Model, knowsColumns bool) (_ *lake.Draft, err error) {
	if m.Computed != nil {
		if err := r.DB.Exec(ctx, "drop view if exists "+m.Name+"; "+m.Body); err != nil {
			return nil, err
		}
	}
	var columns []duck.Column
	if knowsColumns && r.Lake.Has(m.Name) {
		columns, err = r.Lake.Columns(ctx, m.Name)
	} else {
		columns, err = r.DB.Describe(ctx, m.rows())
	}
	if err != nil {
		return nil, err
	}
	definition := lake.Definition{Name: m.Name, Comment: m.Comment, Columns: columns, Meanings: m.Meanings}
	if m.Store == Periods || m.Store == Open {
		definition.PartitionedBy = "period"
	}
	draft, err := r.Lake.Draft(ctx, definition)
	if err != nil {
		return nil, err
	}
	// A computed model may look at the rows that it keeps or replaces.
	if r.compared[m.Name] || m.Computed != nil {
		_, table, _ := strings.Cut(m.Name, ".")
		err = r.Expose(ctx, previous+table, draft.Before.Select())
	}
	return draft, err
}

// write adds a model's rows to its draft, from which later models then read.
func (r *Runner) write(ctx context.Context, m *Model, draft *lake.Draft, compute Compute, where string) (rows int64, err error) {
	if m.Computed != nil {
		rows, err = r.fill(ctx, m, compute)
	}
	if err == nil && (m.Computed == nil || rows > 0) {
		var written int64
		written, err = draft.Add(ctx, r.DB, "select * from ("+m.rows()+") where "+where)
		rows = max(rows, written)
	}
	if err != nil || m.Store == Whole {
		return rows, err
	}
	if m.Computed != nil {
		if err := r.DB.Exec(ctx, "drop table "+m.Name); err != nil {
			return 0, err
		}
	}
	return rows, r.Expose(ctx, m.Name, draft.Select())
}

// rows is the query for a stored model's new rows.
func (m *Model) rows() string {
	if m.Computed != nil || m.Store == Whole {
		return "select * from " + m.Name
	}
	return m.Body
}

func (r *Runner) fill(ctx context.Context, m *Model, compute Compute) (count int64, err error) {
	if compute == nil {
		return 0, fmt.Errorf("nothing computes %s", m.Path)
	}
	rows, err := compute(ctx)
	if err != nil {
		return 0, err
	}
	err = r.DB.Fill(m.Name, func(add duck.AddRow) error {
		return rows(func(values ...driver.Value) error {
			count++
			return add(values...)
		})
	})
	return count, err
}

// AppendLog adds rows to a model that is stored as a log, and returns their
// number. compute finds the rows so far in the schema `previous`.
func (r *Runner) AppendLog(ctx context.Context, name string, compute Compute) (int64, error) {
	draft, err := r.draft(ctx, r.byName[name], false)
	if err != nil {
		return 0, err
	}
	return r.write(ctx, r.byName[name], draft, compute, "true")
}

// ReplaceLog rewrites a model that is stored as a log.
func (r *Runner) ReplaceLog(ctx context.Context, name string, rows Rows) error {
	draft, err := r.draft(ctx, r.byName[name], false)
	if err != nil {
		return err
	}
	draft.DropFrom("")
	_, err = r.write(ctx, r.byName[name], draft, Ready(rows), "true")
	return err
}

// Expose lets models read a query under a name.
func (r *Runner) Expose(ctx context.Context, name, query string) error {
	return r.DB.Exec(ctx, "create or replace view "+name+" as "+query)
}

// Ready is a Compute for rows that need no preparing.
func Ready(rows Rows) Compute {
	return func(context.Context) (Rows, error) { return rows, nil }
}

// Each makes one row per item.
func Each[T any](items []T, row func(T) []driver.Value) Rows {
	return func(add duck.AddRow) error {
		for _, item := range items {
			if err := add(row(item)...); err != nil {
				return err
			}
		}
		return nil
	}
}
