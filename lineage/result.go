package lineage

// Name is a table name as written, one entry per part. Each part is in lower
// case unless the dialect keeps that spelling apart from the usual one.
type Name []string

// Catalog tells the resolver what a name means where the statement ran.
type Catalog interface {
	Table(name Name) Table
}

// Table is a catalog's answer.
type Table struct {
	ID      string   // How results refer to the table.
	Columns []string // In order; nil when unknown.
}

// Action is what a statement does to one table.
type Action uint8

// The actions. Those up to Refresh move data.
const (
	Insert Action = iota
	Overwrite
	Update
	Delete
	Merge
	CreateAs // CREATE TABLE AS, SELECT INTO, CLONE, materialized views, dynamic tables.
	Refresh  // REFRESH of a materialized view or dynamic table.
	CreateEmpty
	CreateView
	AlterColumns
	Truncate
	Drop
	Rename
	Swap
)

// MovesData reports whether the action writes rows.
func (a Action) MovesData() bool { return a <= Refresh }

// Target is a table that a statement changes.
type Target struct {
	Action      Action
	Name        Name
	ID          string   // From the catalog.
	Other       Name     // The new name for Rename, the other side for Swap.
	Columns     []string // Its columns after a create or alter; nil when not all are known.
	Temporary   bool
	Global      bool // A temporary view that Spark's sessions share, in the schema global_temp.
	IfNotExists bool
	Returned    bool // RETURNING hands its rows to the rest of the statement.
	Refreshable bool // A materialized view or dynamic table.
}

// Column is one column of a table. Name is "*" for all columns of a table whose
// schema is unknown.
type Column struct {
	Table string
	Name  string
}

// Role says how one column bears on another.
type Role uint8

// The roles. The first three are direct.
const (
	Copy Role = iota
	Transformation
	Aggregation
	Join
	Filter
	Grouping
	Sort
)

// Direct reports whether values flow along the edge.
func (r Role) Direct() bool { return r <= Aggregation }

// Kind is "direct" or "indirect".
func (r Role) Kind() string {
	if r.Direct() {
		return "direct"
	}
	return "indirect"
}

func (r Role) String() string {
	return [...]string{"copy", "transformation", "aggregation", "join", "filter", "grouping", "sort"}[r]
}

// Edge leads from a source column to a target column. To.Table is empty for the
// output of a bare query. An indirect edge shapes whole rows, so it leads to "*".
type Edge struct {
	From, To Column
	Role     Role
}

// Use is a change of the session's state: USE, SET search_path or DISCARD.
type Use struct {
	Database       string   // Empty when unchanged.
	SearchPath     []string // Schemas; nil when unchanged, empty when reset.
	DropsTemporary bool     // All its temporary tables are gone.
}

// Result is the lineage of one statement. Its slices hold no duplicates.
type Result struct {
	Reads      []string // IDs of the tables and views it selects from.
	Targets    []Target
	Edges      []Edge
	Columns    []Column // Every source column it mentions, in any clause.
	Outputs    []string // A bare query's output names; a repeated one appears once.
	Use        *Use
	IsQuery    bool     // It returns rows or unloads them, and changes no table.
	Opaque     bool     // It may touch tables that its text doesn't name: CALL, dynamic SQL.
	Unresolved []string // What could not be known, in words.
}
