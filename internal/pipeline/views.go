package pipeline

import (
	"context"
	"time"

	"tributary/chargeback"
	"tributary/internal/duck"
	"tributary/internal/model"
)

// tableReads follows reads through views. It is the group's job, as a view may be defined in another region.
func (d *division) tableReads(ctx context.Context) (model.Rows, error) {
	return d.followViews(ctx, "aggregates.accesses", "aggregates.definitions")
}

// measuredReads is tableReads with the sources and views that closed periods hold.
func (d *division) measuredReads(ctx context.Context) (model.Rows, error) {
	if len(d.closed) == 0 {
		return listed(), nil
	}
	return d.followViews(ctx, "gold.measured_accesses where period in (select period from gold.closed_sources where standing <> 'live')",
		"(from aggregates.definitions union all from held.definitions)")
}

func (d *division) followViews(ctx context.Context, accessesFrom, definitionsFrom string) (model.Rows, error) {
	var (
		table      string
		definition chargeback.Definition
	)
	views := chargeback.Views{}
	err := d.DB.Each(ctx, `
		select table_name, defined_at, is_view, reads from `+definitionsFrom+`
		where table_name in (select table_name from `+definitionsFrom+` where is_view)
		order by defined_at, region, position`,
		[]any{&table, &definition.At, &definition.IsView, duck.Strings(&definition.Reads)},
		func() error { views[table] = append(views[table], definition); return nil })
	if err != nil {
		return nil, err
	}
	type access struct {
		chargeback.Access
		period, source, runner string
		day                    time.Time
		statements             int64
	}
	accesses, err := duck.Collect(ctx, d.DB, `
		select period, day, source, runner, reads, writes, beneath, through, first_at, last_at, statements from `+accessesFrom,
		func(a *access) []any {
			return []any{
				&a.period, &a.day, &a.source, &a.runner, duck.Strings(&a.Reads), duck.Strings(&a.Writes),
				duck.Strings(&a.Beneath), duck.Strings(&a.Through), &a.First, &a.Last, &a.statements,
			}
		})
	return func(add duck.AddRow) error {
		for _, a := range accesses {
			tables, through := views.Expand(a.Access)
			for i, name := range append(tables, through...) {
				if err := add(a.period, a.day, a.source, a.runner, name, i >= len(tables), a.Writes, a.Last, a.statements); err != nil {
					return err
				}
			}
		}
		return nil
	}, err
}
