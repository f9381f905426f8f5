package pipeline

import (
	"context"
	"database/sql/driver"
	"slices"
	"strings"
	"time"

	"tributary/internal/config"
	"tributary/internal/duck"
	"tributary/internal/model"
	"tributary/lineage/history"
)

// replay runs a region's statements through lineage, and hands the result to the models.
type replay struct {
	db        *duck.DB
	workspace *config.Config
	eras      []era

	executions []int64 // In the order replayed.
	outcome    history.Outcome
}

func (r *replay) models() map[string]model.Compute {
	return map[string]model.Compute{
		"silver.learned_schemas":    r.run,
		"silver.execution_effects":  model.Ready(r.executionRows),
		"silver.effects":            r.perEffect(effectRow),
		"silver.effect_links":       r.perEffect(linkRows),
		"silver.effect_edges":       r.perEffect(edgeRows),
		"silver.effect_columns":     r.perEffect(columnRows),
		"silver.effect_definitions": r.perEffect(definitionRows),
	}
}

// run replays the statements in scope, and returns the schemas that they changed.
func (r *replay) run(ctx context.Context) (model.Rows, error) {
	var startsAt, readFrom time.Time
	if err := r.db.QueryRowContext(ctx, "select starts_at, read_from from silver.scope").Scan(&startsAt, &readFrom); err != nil {
		return nil, err
	}
	// Each table's last schema, and earlier ones that a session which is still open may have seen.
	learned, err := r.schemas(ctx, `
		select table_name, known_from, column_names, refreshes, kind from previous.learned_schemas
		where known_from < (select read_from from silver.scope)
		qualify coalesce(
			lead(known_from) over (partition by table_name order by known_from, sequence_number) >= (select min(ended_at) from silver.executions),
			true
		)
		order by known_from, sequence_number`)
	if err != nil {
		return nil, err
	}
	declared, err := r.schemas(ctx, `
		select table_name, known_from, column_names, null, '' from silver.declared_schemas order by known_from, table_name, version`)
	if err != nil {
		return nil, err
	}
	statements := history.NewReplay(learned, declared)
	if err := r.addEvents(ctx, statements, readFrom); err != nil {
		return nil, err
	}
	r.outcome = statements.Finish()

	changes := slices.DeleteFunc(r.outcome.Learned, func(s history.Schema) bool { return s.At.Before(startsAt) })
	var sequence int64
	return model.Each(changes, func(s history.Schema) []driver.Value {
		sequence++
		return []driver.Value{s.At.Format("2006-01"), s.Table, s.At, sequence, s.Columns, s.Refreshes, string(s.Kind)}
	}), nil
}

func (r *replay) schemas(ctx context.Context, query string) ([]history.Schema, error) {
	return duck.Collect(ctx, r.db, query, func(s *history.Schema) []any {
		return []any{&s.Table, &s.At, duck.Strings(&s.Columns), duck.Strings(&s.Refreshes), &s.Kind}
	})
}

func (r *replay) executionRows(add duck.AddRow) error {
	views, epoch := map[string][]string{}, 0
	for i, execution := range r.executions {
		effect := r.outcome.EffectOf[i]
		for _, definition := range r.outcome.Effects[effect].Defines {
			if !slices.Equal(views[definition.Table], definition.Reads) {
				views[definition.Table] = definition.Reads
				epoch++
			}
		}
		if err := add(execution, effect, i, epoch); err != nil {
			return err
		}
	}
	return nil
}

// perEffect gives each of an effect's rows the effect's id.
func (r *replay) perEffect(rows func(*history.Effect) [][]driver.Value) model.Compute {
	return model.Ready(func(add duck.AddRow) error {
		for id := range r.outcome.Effects {
			for _, row := range rows(&r.outcome.Effects[id]) {
				if err := add(append([]driver.Value{id}, withoutLiterals(row)...)...); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// MaskedName is a name as it leaves its region: from the first part with a slash or an apostrophe on, a hash.
func MaskedName(name string) string {
	at := strings.IndexAny(name, "/'")
	if at < 0 {
		return name
	}
	return name[:strings.LastIndexByte(name[:at], '.')+1] + "masked_" + fingerprint(name)[:8]
}

// withoutLiterals replaces names that are really values, and so may not leave the
// region: a path read as a table, and a pivot's column named after its literal.
func withoutLiterals(row []driver.Value) []driver.Value {
	for i, value := range row {
		switch value := value.(type) {
		case string:
			row[i] = MaskedName(value)
		case []string:
			masked := make([]string, len(value))
			for j, name := range value {
				masked[j] = MaskedName(name)
			}
			row[i] = masked
		}
	}
	return row
}

func effectRow(e *history.Effect) [][]driver.Value {
	// As bytes, the reason is not taken for a name.
	var reason driver.Value
	if e.Reason != "" {
		reason = []byte(e.Reason)
	}
	return [][]driver.Value{{string(e.Status), reason, e.Reads, e.Writes, e.Beneath, e.Through}}
}

func linkRows(e *history.Effect) (rows [][]driver.Value) {
	for _, link := range e.Links {
		rows = append(rows, []driver.Value{link.From, link.To, link.Evidence&history.FromSQL != 0, link.Evidence&history.FromRecord != 0})
	}
	return rows
}

func edgeRows(e *history.Effect) (rows [][]driver.Value) {
	for _, edge := range e.Edges {
		rows = append(rows, []driver.Value{
			edge.From.Table, edge.From.Name, edge.To.Table, edge.To.Name, edge.Role.Kind(), edge.Role.String(),
			edge.Evidence&history.FromSQL != 0, edge.Evidence&history.FromRecord != 0,
		})
	}
	return rows
}

func columnRows(e *history.Effect) (rows [][]driver.Value) {
	for _, column := range e.Columns {
		rows = append(rows, []driver.Value{column.Table, column.Name})
	}
	return rows
}

func definitionRows(e *history.Effect) (rows [][]driver.Value) {
	for _, definition := range e.Defines {
		rows = append(rows, []driver.Value{definition.Table, definition.IsView, definition.Reads})
	}
	return rows
}
