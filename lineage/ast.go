package lineage

// The syntax tree keeps only what lineage needs. An expression, in particular,
// is just the flat list of what it refers to.

type referenceKind uint8

const (
	columnReference   referenceKind = iota
	variableOrColumn                // A column only if one is known by that name.
	starReference                   // The path is the qualifier.
	subqueryReference               // Its outputs are the value.
	existsReference                 // Only its rows matter.
	windowReference                 // The path is the window's name.
	patternReference                // Columns chosen by a pattern, which masking hides.
)

type reference struct {
	path  []string
	query *query
	kind  referenceKind
	role  Role // Transformation or Aggregation.
}

// shape is the outermost form of an expression.
type shape uint8

const (
	computed shape = iota
	bare           // Exactly its one reference.
	star           // t.*; its one reference is a starReference.
	fields         // (expression).*
	literal
	ordinal // A small whole number.
)

// value summarises an expression whose references are still on the parser's stack.
type value struct {
	name    string // What a select list calls it when it has no alias.
	shape   shape
	ordinal int16
}

func (v value) isRow() bool { return v.shape == star || v.shape == fields }

type expression struct {
	references []reference
	value
}

// clause is an expression that decides which rows there are, or their order.
type clause struct {
	expression
	role    Role
	aliases aliasRule
}

// aliasRule says whether an expression sees the aliases of the select list.
type aliasRule uint8

const (
	aliasesHidden aliasRule = iota
	aliasesAfterColumns
	aliasesFirst
)

type selectItem struct {
	expression // Its name is the alias, if it has one.
	options    *itemOptions
	unwritten  bool // A star that the syntax implies, which mentions no columns.
}

// itemOptions are the rare parts of a select item.
type itemOptions struct {
	names     []string // Several aliases, for a generator or a row.
	except    []string
	replace   []selectItem
	rename    []renaming
	byPattern bool
}

type renaming struct{ from, to string }

type namedWindow struct {
	name string
	keys expression
}

// rowSource is a *selectCore, *setOperation, *valueRows, *query or a statement with RETURNING.
type rowSource interface {
	rows(r *resolver, outer *scope) *relation
}

type query struct {
	with    *withClause
	body    rowSource
	clauses []clause // ORDER BY and LIMIT over a body that is not a plain SELECT.
}

type withClause struct {
	tables    []commonTable
	recursive bool
}

type commonTable struct {
	name    string
	columns []string
	added   []string // By SEARCH and CYCLE.
	query   *query
}

type selectCore struct {
	items      []selectItem
	from       fromItem // Nil without FROM.
	clauses    []clause
	windows    []namedWindow
	groupByAll bool
	sortByAll  bool
}

type setOperation struct {
	first    rowSource
	branches []setBranch
}

type setBranch struct {
	source  rowSource
	byName  bool
	columns []string // The only ones kept, when they are listed.
	keeps   keptColumns
	filters bool // EXCEPT or INTERSECT.
}

// keptColumns says which columns survive a set operation by name.
type keptColumns uint8

const (
	keepsAll keptColumns = iota
	keepsLeft
	keepsCommon
)

// valueRows is VALUES, with each column's references gathered from all rows.
type valueRows struct {
	columns []expression
}

// fromItem is anything that can stand in FROM. It adds its sources to the scope.
type fromItem interface {
	addTo(r *resolver, s *scope)
}

type namedTable struct {
	name Name // Nil for a file, a stage or a computed name.
}

type derivedTable struct {
	source  rowSource
	lateral bool
}

type aliasedTable struct {
	input   fromItem
	alias   string
	columns []string
	ordinal string // WITH OFFSET, when the input is a path to an array.
}

// hierarchyLevel supplies LEVEL to a query with CONNECT BY.
type hierarchyLevel struct{}

type tableFunction struct {
	name      string
	arguments []expression
	tables    []*query // Arguments that are tables.
	alias     string
	columns   []string
	ordinal   string // The column added by WITH ORDINALITY or WITH OFFSET.
}

type joinChain struct {
	first fromItem
	steps []joinStep
}

type joinStep struct {
	right       fromItem
	on          []expression
	using       []string
	usingAlias  string
	afterComma  bool
	natural     bool
	filtersOnly bool // A semi or anti join.
}

type pivotTable struct {
	input      fromItem
	aggregates []selectItem
	keys       []expression
	values     []string // An empty one is masked.
	isDynamic  bool     // The values are known only at run time.
	groupBy    []selectItem
	extra      []expression
}

type unpivotTable struct {
	input        fromItem
	nameColumn   string
	valueColumns []string
	groups       [][]selectItem // Each has one item for each value column.
}

// pipeStep is a pipe operator that leaves the tables before it visible by name.
type pipeStep struct {
	input fromItem
	core  *selectCore // Without items if the row is unchanged.
}

// statement is the root of a syntax tree.
type statement interface {
	resolve(r *resolver)
}

// writeTarget is the table that a statement changes.
type writeTarget struct {
	name  Name // Nil when it is not a table, or is computed.
	alias string
}

type assignment struct {
	columns []string // Several for (a, b) = (SELECT ...).
	value   expression
}

type insertStatement struct {
	target     writeTarget
	action     Action
	columns    []string
	fixed      []string // Partition columns that are given a constant.
	byName     bool
	source     *query // Nil for DEFAULT VALUES.
	onConflict []assignment
	conditions []expression
	returning  []selectItem
}

// changeStatement is UPDATE, DELETE or MERGE, and each INTO of a multi-table insert.
type changeStatement struct {
	target    writeTarget
	action    Action
	from      fromItem
	clauses   []clause
	branches  []changeBranch
	returning []selectItem
}

type changeBranch struct {
	sees        branchScope
	condition   expression
	assignments []assignment
	columns     []string
	values      []selectItem // Inserted by position.
	copiesAll   bool         // SET * or INSERT *: by name.
	except      []string
}

type branchScope uint8

const (
	seesBoth branchScope = iota
	seesSource
	seesTarget
)

type multiInsert struct {
	source  *query
	inserts []changeStatement
}

type createStatement struct {
	target   Target
	columns  []string // As declared.
	appended []string // Declared after the others, as partitions.
	like     []likeClause
	refresh  statement // What maintains it, instead of a query.
	source   *query
}

type likeClause struct {
	table    Name
	position int // Among the declared columns.
}

type alterColumns struct {
	table    Name
	changes  []columnChange
	replaces bool // The added columns are the only ones.
}

// columnChange adds (no from), drops (no to) or renames a column.
type columnChange struct {
	renaming
	first bool
	after string
}

// command is any statement without column edges.
type command struct {
	targets []Target
	inputs  []expression // They may hold subqueries.
	use     *Use
}

// queryStatement returns rows, or unloads them.
type queryStatement struct{ query *query }

// withStatement is WITH before one or more writes.
type withStatement struct {
	with   *withClause
	writes []statement
}
