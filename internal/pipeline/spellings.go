package pipeline

import (
	"context"
	"fmt"
	"strings"

	"tributary/internal/duck"
)

// respellings finds tables with capitals that another engine reached through a
// mount, where all names are lower case. The table's own source must know one
// spelling only.
const respellings = `
	with touched as (
		select source, unnest(list_concat(reads, writes)) as name from aggregates.accesses
		union select null, unnest(reads) from aggregates.definitions
	),
	own as (
		select lower(name) as folded, min(name) as name from touched where starts_with(name, source || '.')
		group by 1 having count(distinct name) = 1
	)
	select distinct folded, own.name from own join touched on touched.name = own.folded where own.name <> folded`

// respell gives such tables their own spelling in every aggregate, so that one table has one name.
func (l *lakeRun) respell(ctx context.Context, queries map[string]string) error {
	var (
		folded, name string
		from, to     []string
	)
	err := l.DB.Each(ctx, respellings, []any{&folded, &name}, func() error {
		from, to = append(from, folded), append(to, name)
		return nil
	})
	if err != nil || from == nil {
		return err
	}
	err = l.DB.Exec(ctx, fmt.Sprintf("create macro respelled(name) as coalesce(map(%s, %s)[name], name)", duck.List(from), duck.List(to)))
	if err != nil {
		return err
	}
	for table, query := range queries {
		columns, err := l.DB.Describe(ctx, query)
		if err != nil {
			return err
		}
		selected := make([]string, len(columns))
		for i, column := range columns {
			switch name := duck.Identifier(column.Name); column.Name {
			case "table_name", "from_table", "to_table":
				selected[i] = fmt.Sprintf("respelled(%s) as %[1]s", name)
			case "reads", "writes", "beneath", "through":
				selected[i] = fmt.Sprintf("list_transform(%s, lambda each_name: respelled(each_name)) as %[1]s", name)
			default:
				selected[i] = name
			}
		}
		if err := l.Expose(ctx, table, fmt.Sprintf("select %s from (%s)", strings.Join(selected, ", "), query)); err != nil {
			return err
		}
	}
	return nil
}
