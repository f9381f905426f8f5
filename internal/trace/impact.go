package trace

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"tributary/internal/duck"
)

// Impact is what depends on a table or column, directly or not.
type Impact struct {
	Tables    []string `json:"tables"`
	Contracts []string `json:"contracts"` // Those of the root's table too.
	Brands    []string `json:"brands"`    // That read any of it, or own one of the contracts.
}

func impactOf(ctx context.Context, gold *duck.DB, root Node, edges []Edge) (*Impact, error) {
	tables, whole, columns := map[string]bool{}, []string{}, []string{}
	for _, edge := range append(edges, Edge{To: root}) {
		if tables[edge.To.Table] = true; edge.To.Column == "" || edge.To.Column == "*" {
			whole = append(whole, edge.To.Table)
		} else {
			columns = append(columns, edge.To.String(), edge.To.Table+".*")
		}
	}
	among := func(names []string) string { return "(select unnest(" + duck.List(names) + "::varchar[]))" }
	impact := &Impact{}
	err := gold.QueryRowContext(ctx, fmt.Sprintf(`
		with contracts as (select * from gold.contract_status where table_name in %s),
		brands as (
			select brand from contracts where brand is not null
			union select brand from gold.table_usage where table_name in %s
			union select brand from gold.column_usage where table_name || '.' || column_name in %s
		)
		select (select list(distinct contract_id order by contract_id) from contracts), (select list(brand order by brand) from brands)`,
		among(slices.Collect(maps.Keys(tables))), among(whole), among(columns),
	)).Scan(duck.Strings(&impact.Contracts), duck.Strings(&impact.Brands))
	delete(tables, root.Table)
	impact.Tables = slices.Sorted(maps.Keys(tables))
	for _, list := range []*[]string{&impact.Tables, &impact.Contracts, &impact.Brands} {
		*list = append([]string{}, *list...) // Empty, not null, in JSON.
	}
	return impact, err
}
