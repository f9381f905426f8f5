package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tributary/ingest/iceberg"
	"tributary/internal/config"
	"tributary/internal/contract/draft"
	"tributary/internal/duck"
	"tributary/internal/lake"
)

// DescribeTable asks a table's catalog for its columns. For a source's table it takes those that the runs have learned.
// The full name of a catalog's table needs no run.
func DescribeTable(ctx context.Context, workspace *config.Config, name string) (t draft.Table, err error) {
	catalogOf := func(name string) int {
		return slices.IndexFunc(workspace.Catalogs, func(c config.Catalog) bool {
			return strings.HasPrefix(strings.ToLower(name), strings.ToLower(c.Name)+".") && strings.Count(name, ".") >= 2
		})
	}
	if t, err = learnedTable(ctx, workspace, name); err != nil && catalogOf(name) < 0 {
		return t, err
	} else if err != nil {
		t = draft.Table{Name: name}
	}
	parts := strings.Split(t.Name, ".")
	t.Server, t.Object = parts[0], parts[len(parts)-1]
	between := parts[1:max(len(parts)-1, 1)]
	if i := catalogOf(t.Name); i >= 0 {
		catalog := workspace.Catalogs[i]
		t.Schema, t.Region = strings.Join(between, "."), catalog.RegionOf(between)
		if t.Columns, err = iceberg.CurrentColumns(ctx, workspace, catalog, parts[1:]); errors.Is(err, lake.ErrGone) {
			return t, &config.Error{Cause: fmt.Sprintf("catalog %s has no table %s", catalog.Name, strings.Join(parts[1:], "."))}
		}
		return t, err
	}
	if t.Columns == nil {
		return t, fmt.Errorf("the columns of %s are not known: no catalog lists it, and no statement defines it", t.Name)
	}
	if len(between) > 0 {
		t.Database, t.Schema = strings.Join(between[:len(between)-1], "."), between[len(between)-1]
	}
	if i := slices.IndexFunc(workspace.Sources, func(s config.Source) bool { return s.Name == t.Server }); i >= 0 {
		t.Region = workspace.Sources[i].Region
	}
	return t, nil
}

func learnedTable(ctx context.Context, workspace *config.Config, name string) (t draft.Table, err error) {
	gold, err := OpenReader(ctx, workspace, config.Group, "table_schemas table_usage personal_columns")
	if err != nil {
		return t, err
	}
	defer func() { err = errors.Join(err, gold.Close()) }()
	tables, err := duck.Collect(ctx, gold, "select table_name from gold.table_schemas union select table_name from gold.table_usage order by 1",
		func(table *string) []any { return []any{table} })
	if err != nil {
		return t, err
	}
	if t.Name, err = config.Pick("table", name, tables); err != nil {
		return t, err
	}
	var columns []string
	err = gold.QueryRowContext(ctx, fmt.Sprintf(`select
		(select column_names from gold.table_schemas where table_name = %[1]s),
		(select list(lower(column_name)) from gold.personal_columns where table_name = %[1]s)`, duck.Literal(t.Name)),
	).Scan(duck.Strings(&columns), duck.Strings(&t.Personal))
	for _, column := range columns {
		t.Columns = append(t.Columns, lake.Column{Name: column})
	}
	return t, err
}
