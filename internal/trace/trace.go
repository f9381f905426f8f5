// Package trace follows published lineage from one table or column.
package trace

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tributary/internal/config"
	"tributary/internal/duck"
)

// Tables names the group's tables that Follow reads.
const Tables = "table_lineage column_lineage pipeline_lineage table_usage column_usage contract_status table_freshness"

// Node is a table, or one of its columns. The column * stands for all its rows.
type Node struct {
	Table  string `json:"table"`
	Column string `json:"column,omitempty"`
}

func (n Node) String() string { return strings.TrimSuffix(n.Table+"."+n.Column, ".") }

// Edge leads the way that data flows.
type Edge struct {
	From  Node   `json:"from"`
	To    Node   `json:"to"`
	Kind  string `json:"kind,omitempty"`
	Roles string `json:"roles,omitempty"`
}

// Options say which way to follow, and how far.
type Options struct {
	Downstream bool
	Indirect   bool // Also follow columns that only join, filter, group or sort.
	Depth      int  // Zero for no limit.
}

// Trace is what lies upstream or downstream of its root.
type Trace struct {
	Root       Node    `json:"root"`
	Downstream bool    `json:"downstream"`
	Edges      []Edge  `json:"edges"`
	Impact     *Impact `json:"impact,omitempty"`
}

// Follow traces TABLE or TABLE.COLUMN. The leading parts of a name may be left
// out where that is unambiguous.
func Follow(ctx context.Context, gold *duck.DB, name string, options Options) (*Trace, error) {
	root, err := find(ctx, gold, name)
	if err != nil {
		return nil, err
	}
	g, err := load(ctx, gold, root.Column != "", options.Downstream)
	if err != nil {
		return nil, err
	}
	trace := &Trace{Root: root, Downstream: options.Downstream, Edges: g.walk(root, options)}
	if options.Downstream {
		trace.Impact, err = impactOf(ctx, gold, root, g.walk(root, Options{Downstream: true, Indirect: true}))
	}
	return trace, err
}

func find(ctx context.Context, gold *duck.DB, name string) (Node, error) {
	tables, err := duck.Collect(ctx, gold, `
		select unnest([from_table, to_table]) from gold.table_lineage
		union from (select unnest([from_table, to_table]) as own from gold.pipeline_lineage) where starts_with(lower(`+duck.Literal(name)+`), own)
		union select table_name from gold.table_usage
		union select table_name from gold.table_freshness
		union select table_name from gold.contract_status
		order by 1`, func(table *string) []any { return []any{table} })
	if err != nil {
		return Node{}, err
	}
	table, err := config.Pick("table", name, tables)
	at := strings.LastIndexByte(name, '.')
	if err == nil || at < 0 {
		return Node{Table: table}, err
	}
	table, tableErr := config.Pick("table", name[:at], tables)
	if tableErr != nil {
		if len(config.Matching(name[:at], tables)) > 1 {
			err = tableErr
		}
		return Node{}, err
	}
	columns, err := duck.Collect(ctx, gold, fmt.Sprintf(`
		with edges as (
			select from_table, from_column, to_table, to_column from gold.column_lineage where kind = 'direct'
			union all select * from gold.pipeline_lineage
		)
		select from_column from edges where from_table = %[1]s and from_column is not null
		union select to_column from edges where to_table = %[1]s and to_column is not null
		union select column_name from gold.column_usage where table_name = %[1]s
		order by 1`, duck.Literal(table)), func(column *string) []any { return []any{column} })
	if err != nil {
		return Node{}, err
	}
	column, err := config.Pick("column of "+table, name[at+1:], columns)
	if err != nil && slices.Contains(columns, "*") {
		return Node{table, strings.ToLower(name[at+1:])}, nil // Its columns are not all known.
	}
	return Node{table, column}, err
}

// graph holds the edges by the end from which they are followed.
type graph struct {
	tables  map[string][]Edge
	columns map[Node][]Edge
}

func load(ctx context.Context, gold *duck.DB, withColumns, downstream bool) (*graph, error) {
	g := &graph{tables: map[string][]Edge{}, columns: map[Node][]Edge{}}
	var e Edge
	err := gold.Each(ctx, fmt.Sprintf(`
		select from_table, null, to_table, null, null, null from gold.table_lineage
		union all select from_table, from_column, to_table, to_column, kind, roles from gold.column_lineage where %t
		union all select *, if(to_column is null, null, 'direct'), null from gold.pipeline_lineage`, withColumns),
		[]any{&e.From.Table, duck.Optional(&e.From.Column), &e.To.Table, duck.Optional(&e.To.Column), duck.Optional(&e.Kind), duck.Optional(&e.Roles)},
		func() error {
			if near, _ := e.ends(downstream); near.Column == "" {
				g.tables[near.Table] = append(g.tables[near.Table], e)
			} else {
				g.columns[near] = append(g.columns[near], e)
			}
			return nil
		})
	return g, err
}

func (e Edge) ends(downstream bool) (near, far Node) {
	if downstream {
		return e.From, e.To
	}
	return e.To, e.From
}

// walk goes breadth first, so that a depth limit keeps the nearest edges.
func (g *graph) walk(root Node, options Options) []Edge {
	edges, seen := []Edge{}, map[Node]bool{root: true}
	for depth, level := 1, []Node{root}; len(level) > 0 && (options.Depth == 0 || depth <= options.Depth); depth++ {
		var next []Node
		for _, node := range level {
			for _, edge := range g.from(node, options) {
				edges = append(edges, edge)
				if _, far := edge.ends(options.Downstream); !seen[far] {
					seen[far], next = true, append(next, far)
				}
			}
		}
		level = next
	}
	return edges
}

func (g *graph) from(node Node, options Options) []Edge {
	found := map[Edge]bool{}
	add := func(e Edge, far Node) {
		if e.From, e.To = node, far; !options.Downstream {
			e.From, e.To = far, node
		}
		found[e] = found[e] || e.Kind != "indirect" || options.Indirect
	}
	if node.Column == "" || node.Column == "*" && options.Downstream {
		for _, e := range g.tables[node.Table] {
			_, far := e.ends(options.Downstream)
			add(e, Node{far.Table, node.Column})
		}
	} else {
		for _, e := range slices.Concat(g.columns[node], g.columns[Node{node.Table, "*"}]) {
			near, far := e.ends(options.Downstream)
			// A star over unknown columns carries each under its own name.
			if near.Column == "*" && far.Column == "*" && e.Kind == "direct" {
				far.Column = node.Column
			}
			add(e, far)
		}
	}
	maps.DeleteFunc(found, func(_ Edge, wanted bool) bool { return !wanted })
	return slices.SortedFunc(maps.Keys(found), func(a, b Edge) int {
		return cmp.Or(cmp.Compare(a.From.String(), b.From.String()), cmp.Compare(a.To.String(), b.To.String()), cmp.Compare(a.Kind+a.Roles, b.Kind+b.Roles))
	})
}
