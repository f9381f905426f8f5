package pipeline

import (
	"cmp"
	"context"
	"database/sql/driver"
	"slices"
	"strings"

	"tributary/internal/config"
	"tributary/internal/duck"
	"tributary/internal/model"
	"tributary/internal/policy"
)

// Of several regions that write a table, the first counts.
const homesQuery = `
	with wanted as (
		select table_name from silver.contracts where table_name is not null union select table_name from gold.personal_columns
	),
	written as (
		select table_name, arg_min(sources.region, (first_at, sources.region)) as region
		from (select source, first_at, unnest(writes) as table_name from aggregates.accesses) as accesses
		semi join wanted using (table_name)
		join settings.sources as sources using (source)
		group by table_name
	)
	select table_name, contracts.region, written.region
	from wanted left join silver.contracts as contracts using (table_name) left join written using (table_name)`

func (l *lakeRun) tableHomes(ctx context.Context) (model.Rows, error) {
	type home struct{ table, declared, written string }
	homes, err := duck.Collect(ctx, l.DB, homesQuery, func(h *home) []any {
		return []any{&h.table, duck.Optional(&h.declared), duck.Optional(&h.written)}
	})
	regions := l.workspace.Regions()
	return model.Each(homes, func(h home) []driver.Value {
		region := cmp.Or(strings.ToLower(h.declared), policy.Home(l.workspace, h.table), h.written)
		site := region
		if region != "" && !slices.Contains(regions, region) && slices.Contains(regions, config.DefaultRegion) {
			site = config.DefaultRegion
		}
		return []driver.Value{h.table, duck.OrNull(region), duck.OrNull(site)}
	}), err
}
