package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"tributary/internal/config"
	"tributary/internal/duck"
	"tributary/internal/lake"
)

// OpenReader returns a database with a lake's published tables, which can reach
// no other file. If mentions names some of the tables, it has only those.
func OpenReader(ctx context.Context, workspace *config.Config, name, mentions string) (*duck.DB, error) {
	return openReader(ctx, Place(workspace, name), name, mentions)
}

// OpenClosed is OpenReader for the group's tables as they were when a period was closed.
func OpenClosed(ctx context.Context, workspace *config.Config, period, mentions string) (*duck.DB, error) {
	place := Place(workspace, config.Group)
	place.Pin = pinOf(period)
	return openReader(ctx, place, config.Group, mentions)
}

func pinOf(period string) string { return "closed-" + period }

func openReader(ctx context.Context, place lake.Place, name, mentions string) (*duck.DB, error) {
	mentions = strings.ToLower(mentions)
	tables, _, err := readLake(ctx, place, func(table string) bool {
		_, short, _ := strings.Cut(table, ".")
		return strings.Contains(mentions, short)
	})
	if err == nil && (len(tables) == 0 || strings.Contains(mentions, "information_schema")) {
		tables, _, err = readLake(ctx, place, func(string) bool { return true })
	}
	if errors.Is(err, lake.ErrNoLake) || err == nil && len(tables) == 0 {
		return nil, fmt.Errorf("nothing is published for %s yet: see `tributary status`", name)
	}
	if err != nil {
		return nil, err
	}
	var (
		script strings.Builder
		files  []string
	)
	for table, version := range tables {
		namespace, _, _ := strings.Cut(table, ".")
		fmt.Fprintf(&script, "create schema if not exists %s; create view %s as %s;", namespace, table, version.Select())
		files = append(files, version.Paths()...)
	}
	return openWith(ctx, script.String()+duck.Confinement(files))
}

// OpenStatus returns a database with three views: runs, of every lake that can be read;
// unreadable, which names the others; and sources, which is gold.source_freshness once published.
func OpenStatus(ctx context.Context, workspace *config.Config) (*duck.DB, error) {
	var (
		runs   []string
		causes error
	)
	unreadable := duck.Empty([]duck.Column{{Name: "lake", Type: "VARCHAR"}, {Name: "problem", Type: "VARCHAR"}})
	sources := duck.Empty([]duck.Column{
		{Name: "source", Type: "VARCHAR"}, {Name: "engine", Type: "VARCHAR"}, {Name: "region", Type: "VARCHAR"},
		{Name: "statements", Type: "BIGINT"}, {Name: "last_statement_day", Type: "DATE"}, {Name: "last_billed_day", Type: "DATE"},
		{Name: "is_stale", Type: "BOOLEAN"}, {Name: "stale_reason", Type: "VARCHAR"}, {Name: "good_at", Type: "TIMESTAMP"},
	})
	for _, name := range append(workspace.Regions(), config.Group) {
		place := Place(workspace, name)
		queries, _, err := readLake(ctx, place, func(table string) bool { return table == place.RunsTable || table == "gold.source_freshness" })
		if err != nil && !errors.Is(err, lake.ErrNoLake) {
			causes = errors.Join(causes, err)
			unreadable += fmt.Sprintf(" union all select %s, %s", duck.Literal(name), duck.Literal(err.Error()))
		}
		if version, ok := queries[place.RunsTable]; ok {
			runs = append(runs, version.Select())
		}
		if version, ok := queries["gold.source_freshness"]; ok {
			sources = version.Select()
		}
	}
	if runs == nil {
		return nil, cmp.Or(causes, lake.ErrNoLake)
	}
	return openWith(ctx, fmt.Sprintf("create view runs as %s; create view sources as %s; create view unreadable as %s",
		strings.Join(runs, " union all by name "), sources, unreadable))
}

func openWith(ctx context.Context, script string) (*duck.DB, error) {
	db, err := duck.Open(ctx)
	if err != nil {
		return nil, err
	}
	if err := db.Exec(ctx, script); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// readLake returns the wanted tables of a lake's published run, and the run's state.
func readLake(ctx context.Context, place lake.Place, wanted func(table string) bool) (tables map[string]lake.Version, state map[string]string, err error) {
	published, err := lake.Open(ctx, place)
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, published.Close()) }()
	tables = map[string]lake.Version{}
	for _, table := range published.Tables() {
		if wanted(table) {
			if tables[table], err = published.Read(ctx, table); err != nil {
				return nil, nil, err
			}
		}
	}
	return tables, published.State(), nil
}
