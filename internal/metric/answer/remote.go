package answer

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tributary/ingest"
	"tributary/internal/config"
	"tributary/internal/dialect"
)

// remote is a configured engine.
type remote struct {
	config.MetricEngine
	dialect dialect.Dialect
	pool    *ingest.Pool
	find    func(ctx context.Context, table string) (*Table, error)
}

func (r *remote) name() string { return r.Name }

func (r *remote) aggregate(ctx context.Context, s share, visit ingest.VisitTexts) error {
	query, err := s.part.SQL(r.dialect, s.bind(r.dialect, r.spell))
	if err != nil {
		return err
	}
	before, err := r.states(ctx, s.tables())
	if err != nil {
		return err
	}
	if err := r.pool.Texts(ctx, query, visit); err != nil {
		return err
	}
	after, err := r.states(ctx, s.tables())
	if err == nil && !slices.Equal(before, after) {
		return refuse(Unverified, "a table changed during the query: ask again")
	}
	return err
}

// reaches reports whether the engine may read a share's tables: those of its region, and the group's if it mounts them.
func (r *remote) reaches(s share) bool {
	return !slices.ContainsFunc(s.tables(), func(t *Table) bool {
		_, isMounted := r.path(t.Table)
		return t.Region != r.Region && (t.Region != config.Group || !isMounted)
	})
}

// path undoes the longest mount that fits. Without one, the engine knows a table by our name.
func (r *remote) path(table string) (parts []string, isMounted bool) {
	theirs, longest := table, 0
	for _, lead := range slices.Sorted(maps.Keys(r.Mounts)) {
		if ours := r.Mounts[lead]; len(ours) > longest && strings.HasPrefix(table+".", ours+".") {
			theirs, longest = lead+table[len(ours):], len(ours)
		}
	}
	if parts = strings.Split(theirs, "."); len(parts) > 3 { // A nested namespace is one schema.
		parts = []string{parts[0], strings.Join(parts[1:len(parts)-1], "."), parts[len(parts)-1]}
	}
	return parts, longest > 0
}

func (r *remote) quote(path []string) string {
	quoted := make([]string, len(path))
	for i, part := range path {
		quoted[i] = r.dialect.Name(part)
	}
	return strings.Join(quoted, ".")
}

var versionClauses = map[dialect.Dialect]string{
	dialect.Trino: "FOR VERSION AS OF %d", dialect.Databricks: "VERSION AS OF %d", dialect.Snowflake: "AT(VERSION => %d)",
}

// spell gives a table's name, with its snapshot where the engine can take one.
func (r *remote) spell(t *Table) (string, error) {
	path, isMounted := r.path(t.Table)
	if t.Region == config.Group && !isMounted {
		return "", &config.Error{Cause: fmt.Sprintf("metric engine %s has no mount for %s", r.Name, t.Table)}
	}
	if r.Pin != config.PinVersion {
		return r.quote(path), nil
	}
	return fmt.Sprintf("(SELECT * FROM %s "+versionClauses[r.dialect]+")", r.quote(path), t.ID), nil
}

// states refuses tables that the engine would read at another snapshot. What it returns
// changes with any commit, so that one which was undone during the query shows too.
func (r *remote) states(ctx context.Context, tables []*Table) (states []string, err error) {
	if r.Pin == config.PinVersion {
		return nil, nil
	}
	check := r.commentState
	if r.Pin == config.PinMain {
		check = r.mainState
	}
	states = make([]string, len(tables))
	for i, table := range tables {
		if states[i], err = check(ctx, table); err != nil {
			return nil, err
		}
	}
	return states, nil
}

func (r *remote) mainState(ctx context.Context, t *Table) (string, error) {
	now, err := r.find(ctx, t.Table)
	if err != nil {
		return "", err
	}
	if now.ID != t.ID || now.Main == "" {
		return "", refuse(Unverified, "%s has changed since snapshot %d was verified, and this engine reads only its latest state", t.Table, t.ID)
	}
	return now.Main, nil
}

var snapshotComment = regexp.MustCompile(`(?i)\bsnapshot[ :=]+(-?\d+)\b`)

func (r *remote) commentState(ctx context.Context, t *Table) (string, error) {
	path, _ := r.path(t.Table)
	var query string
	if r.dialect == dialect.Postgres {
		query = "SELECT description, xmin::text FROM pg_description WHERE classoid = 'pg_class'::regclass AND objsubid = 0 AND objoid = to_regclass(" +
			r.dialect.Text(r.quote(path)) + ")"
	} else {
		query = fmt.Sprintf("SELECT option_value, '' FROM %s.INFORMATION_SCHEMA.TABLE_OPTIONS WHERE option_name = 'description' AND table_name = %s",
			r.quote(path[:len(path)-1]), r.dialect.Text(path[len(path)-1]))
	}
	cells, err := r.row(ctx, query, 2)
	if err != nil {
		return "", err
	}
	switch held := snapshotComment.FindStringSubmatch(cells[0]); {
	case held == nil:
		return "", refuse(Unverified, "%s is missing, or its comment doesn't say which snapshot of %s it holds", r.quote(path), t.Table)
	case held[1] != strconv.FormatInt(t.ID, 10):
		return "", refuse(Unverified, "%s holds snapshot %s of %s, and the verified one is %d", r.quote(path), held[1], t.Table, t.ID)
	}
	return strings.Join(cells, " "), nil
}

// row returns a query's last row, with empty text for what it lacks.
func (r *remote) row(ctx context.Context, query string, width int) ([]string, error) {
	texts := make([]string, width)
	return texts, r.pool.Texts(ctx, query, func(cells []*string) error {
		for i, cell := range cells[:min(width, len(cells))] {
			if cell != nil {
				texts[i] = *cell
			}
		}
		return nil
	})
}

var versionQueries = map[dialect.Dialect]string{
	dialect.Trino: "SELECT version()", dialect.Databricks: "SELECT version()", dialect.Snowflake: "SELECT CURRENT_VERSION()",
	dialect.Postgres: "SELECT current_setting('server_version')", dialect.BigQuery: "SELECT ''", // It has no versions.
}

// version asks the engine for its release, which also shows that it can be reached.
func (r *remote) version(ctx context.Context) (string, error) {
	cells, err := r.row(ctx, versionQueries[r.dialect], 1)
	version, _, _ := strings.Cut(cells[0], " ")
	return version, err
}
