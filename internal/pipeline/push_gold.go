package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tributary/internal/config"
	"tributary/internal/duck"
	"tributary/openmetadata"
)

const pushedTables = `table_lineage column_lineage pipeline_lineage table_schemas table_usage column_usage table_joins table_cost
	chargeback table_freshness source_freshness contract_status contracts personal_columns shared_queries`

// pushedMonths is how far back a table's cost is shown.
const pushedMonths = 12

// goldReader turns the group's published tables into a catalog. Every query is
// ordered, so that the same gold always makes the same requests.
type goldReader struct {
	*openmetadata.Catalog
	db        *duck.DB
	workspace *config.Config
	edges     map[[2]string]int // Positions in Edges.
}

func readCatalog(ctx context.Context, workspace *config.Config) (_ *openmetadata.Catalog, err error) {
	db, err := OpenReader(ctx, workspace, config.Group, pushedTables)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	naming := openmetadata.Naming{Engines: map[string]string{}, Services: workspace.OpenMetadata.Services}
	for _, source := range workspace.Sources {
		naming.Engines[source.Name] = source.Engine
	}
	for _, catalog := range workspace.Catalogs {
		naming.Engines[catalog.Name] = openmetadata.Iceberg
	}
	g := &goldReader{
		Catalog: &openmetadata.Catalog{Naming: naming, Currency: workspace.Currency},
		db:      db, workspace: workspace, edges: map[[2]string]int{},
	}
	for _, read := range []func(context.Context) error{
		g.tables, g.tableEdges, g.columnEdges, g.ownEdges, g.contracts, g.mentionedColumns, g.personalColumns,
		g.costs, g.usage, g.joins, g.edgeSQL, g.topQueries, g.lastRuns, g.metrics,
	} {
		if err := read(ctx); err != nil {
			return nil, fmt.Errorf("read gold for the push: %w", err)
		}
	}
	return g.Catalog, nil
}

// ofTables visits the rows whose first column names a table that is pushed.
func (g *goldReader) ofTables(ctx context.Context, query string, into []any, visit func(*openmetadata.Table)) error {
	var name string
	return g.db.Each(ctx, query, append([]any{&name}, into...), func() error {
		if table := g.Tables[name]; table != nil {
			visit(table)
		}
		return nil
	})
}

// tables leaves out those that live for a session or a build, and the engines' own.
func (g *goldReader) tables(ctx context.Context) error {
	var (
		name  string
		table openmetadata.Table
	)
	return g.db.Each(ctx, `
		with touched as (
			select table_name from gold.table_usage union select table_name from gold.table_cost union select table_name from gold.table_freshness
		),
		names as (
			select table_name from touched
			where not regexp_matches(table_name, '(?i)#|__dbt_tmp"?$|\.(_session|pg_temp|pg_catalog|information_schema)\.')
			union select from_table from gold.table_lineage
			union select to_table from gold.table_lineage
			union select table_name from gold.contract_status
		)
		select table_name, column_names, is_view, changed_at
		from names left join gold.table_schemas using (table_name) left join gold.table_freshness using (table_name)`,
		[]any{&name, duck.Strings(&table.Columns), duck.Optional(&table.IsView), duck.Optional(&table.ChangedAt)},
		func() error { *g.Table(name) = table; return nil })
}

func (g *goldReader) edge(from, to string) *openmetadata.Edge {
	at, ok := g.edges[[2]string{from, to}]
	if !ok {
		at, g.Edges = len(g.Edges), append(g.Edges, openmetadata.Edge{From: from, To: to})
		g.edges[[2]string{from, to}] = at
	}
	return &g.Edges[at]
}

func addColumn(table *openmetadata.Table, column string) {
	if column != "" && !slices.Contains(table.Columns, column) {
		table.Columns = append(table.Columns, column)
	}
}

func (g *goldReader) tableEdges(ctx context.Context) error {
	var from, to string
	return g.db.Each(ctx, "select from_table, to_table from gold.table_lineage order by all", []any{&from, &to},
		func() error { g.edge(from, to); return nil })
}

func (g *goldReader) columnEdges(ctx context.Context) error {
	var (
		from, to, kind string
		columns        openmetadata.Mapping
	)
	return g.db.Each(ctx, "select from_table, to_table, kind, from_column, to_column from gold.column_lineage order by all",
		[]any{&from, &to, &kind, &columns.From, &columns.To}, func() error {
			addColumn(g.Table(from), columns.From)
			addColumn(g.Table(to), columns.To)
			if edge := g.edge(from, to); kind == "direct" {
				edge.Columns = append(edge.Columns, columns)
			} else if !slices.Contains(edge.Shaping, columns.From) {
				edge.Shaping = append(edge.Shaping, columns.From)
			}
			return nil
		})
}

// ownTable names one of Tributary's models, in a service of its own.
func (g *goldReader) ownTable(model string) string {
	return cmp.Or(g.workspace.OpenMetadata.Name, openmetadata.DefaultName) + ".lake." + model
}

func (g *goldReader) ownEdges(ctx context.Context) error {
	var (
		from, to string
		columns  openmetadata.Mapping
	)
	return g.db.Each(ctx, "select * from gold.pipeline_lineage where from_table <> to_table order by all",
		[]any{&from, duck.Optional(&columns.From), &to, duck.Optional(&columns.To)}, func() error {
			edge := g.edge(g.ownTable(from), g.ownTable(to))
			addColumn(g.Table(edge.From), columns.From)
			addColumn(g.Table(edge.To), columns.To)
			if edge.Own = true; columns.From != "" && columns.From != openmetadata.Star {
				edge.Columns = append(edge.Columns, columns)
			}
			return nil
		})
}

func (g *goldReader) contracts(ctx context.Context) error {
	var c openmetadata.Contract
	return g.ofTables(ctx, `
		select table_name, judged.contract_id, judged.version, terms.status, judged.owners, terms.column_names, judged.status,
			reason, tag_notice, checked_at, verified_committed_at
		from gold.contract_status as judged join silver.contracts as terms using (table_name)`,
		[]any{
			duck.Optional(&c.ID), duck.Optional(&c.Version), duck.Optional(&c.Stage), duck.Strings(&c.Owners), duck.Strings(&c.Columns), &c.Status,
			duck.Optional(&c.Reason), duck.Optional(&c.TagNotice), duck.Optional(&c.CheckedAt), duck.Optional(&c.Serving),
		},
		func(table *openmetadata.Table) {
			table.Contract = new(c)
			for _, column := range c.Columns {
				addColumn(table, column)
			}
		})
}

func (g *goldReader) mentionedColumns(ctx context.Context) error {
	var column string
	return g.ofTables(ctx, "select distinct table_name, column_name from gold.column_usage order by all", []any{&column},
		func(table *openmetadata.Table) { addColumn(table, column) })
}

func (g *goldReader) personalColumns(ctx context.Context) error {
	var personal openmetadata.Personal
	return g.ofTables(ctx, "select table_name, column_name, bool_or(is_declared) from gold.personal_columns group by all order by all",
		[]any{&personal.Column, &personal.Declared}, func(table *openmetadata.Table) {
			addColumn(table, personal.Column)
			table.Personal = append(table.Personal, personal)
		})
}

func (g *goldReader) costs(ctx context.Context) error {
	var cost openmetadata.Cost
	return g.ofTables(ctx, fmt.Sprintf(`
		with payers as (
			select period, table_name, list(brand order by amount desc, brand) as brands
			from (select period, table_name, brand, sum(amount) as amount from gold.chargeback group by all)
			group by all
		)
		select table_name, period, own_amount, total_amount, brands
		from gold.table_cost left join payers using (period, table_name)
		qualify row_number() over (partition by table_name order by period desc) <= %d
		order by period`, pushedMonths),
		[]any{&cost.Period, duck.Exact(&cost.Own), duck.Exact(&cost.Total), duck.Strings(&cost.PaidBy)},
		func(table *openmetadata.Table) { table.Costs = append(table.Costs, cost) })
}

func (g *goldReader) usage(ctx context.Context) error {
	var count openmetadata.Count
	return g.ofTables(ctx, fmt.Sprintf(`
		select table_name, day::varchar, sum(statements)::bigint from gold.table_usage
		where day > (select max(day) from gold.table_usage) - %d group by all order by all`, g.workspace.OpenMetadata.UsageDays),
		[]any{&count.Day, &count.Statements}, func(table *openmetadata.Table) { table.Reads = append(table.Reads, count) })
}

func (g *goldReader) joins(ctx context.Context) error {
	var join openmetadata.Join
	return g.ofTables(ctx, "select left_table, right_table, day::varchar, statements from gold.table_joins order by all",
		[]any{&join.With, &join.Day, &join.Statements}, func(table *openmetadata.Table) { table.Joins = append(table.Joins, join) })
}

// sharing is a condition on `source`. Gold may be older than a region's opting out.
func (g *goldReader) sharing() string {
	var sources []string
	for _, source := range g.workspace.Sources {
		if g.workspace.OpenMetadata.SharesSQL(source.Region) {
			sources = append(sources, source.Name)
		}
	}
	return "list_contains(" + duck.List(sources) + "::varchar[], source)"
}

func (g *goldReader) edgeSQL(ctx context.Context) error {
	var from, to, text string
	return g.db.Each(ctx, "select reads[1], writes[1], sql_text from gold.shared_queries where reason = 'edge' and "+g.sharing()+" order by day, sql_text",
		[]any{&from, &to, &text}, func() error {
			if at, ok := g.edges[[2]string{from, to}]; ok {
				g.Edges[at].SQL = text
			}
			return nil
		})
}

// topQueries gives a cost only to days that both the history and the bill have left behind.
func (g *goldReader) topQueries(ctx context.Context) error {
	var (
		query  openmetadata.Query
		day    openmetadata.QueryDay
		isOver bool
	)
	return g.db.Each(ctx, `
		select source, sql_text, list_concat(reads, writes), day::varchar, queries.statements, amount,
			day < least(last_statement_day, last_billed_day) and amount <> 0
		from gold.shared_queries as queries join gold.source_freshness using (source)
		where reason = 'top' and `+g.sharing()+` order by all`,
		[]any{&query.Source, &query.SQL, duck.Strings(&query.Tables), &day.Day, &day.Statements, duck.Exact(&day.Amount), duck.Optional(&isOver)},
		func() error {
			if query.Days = nil; isOver {
				query.Days = []openmetadata.QueryDay{day}
			}
			if strings.TrimSpace(query.SQL) != "" {
				g.Queries = append(g.Queries, query)
			}
			return nil
		})
}
