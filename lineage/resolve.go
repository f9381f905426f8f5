package lineage

import (
	"slices"
	"strconv"
	"sync"
)

// Resolve works out the statement's lineage, asking the catalog about every table
// it names. A nil catalog knows no schemas and joins the parts of a name with dots.
// It is safe to call concurrently.
func (s *Statement) Resolve(c Catalog) (result Result) {
	r := resolvers.Get().(*resolver)
	r.dialect, r.catalog, r.result.Opaque = s.dialect, c, s.opaque
	r.reset()
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case tooComplex:
			r.result.Edges, r.result.Opaque = nil, true
			r.result.Unresolved = append(r.result.Unresolved, "the statement is too complex to follow")
		default:
			panic(failure)
		}
		result = r.result
		r.release()
	}()
	r.setUse(s.use)
	s.body.resolve(r)
	r.report()
	return r.result
}

// maxWork bounds the columns and links handled for one statement, since a few
// nested stars can describe billions.
const maxWork = 20_000_000

type tooComplex struct{}

type resolver struct {
	graph
	dialect *Dialect
	catalog Catalog
	result  Result
	work    int

	tables       []*table
	tableColumns []column
	tableByID    map[string]*table
	commonTables map[string]*commonTableState
	sinks        []*sink
	mentions     []nodeID
	doubted      []string // The names that already have a note.
}

var resolvers = sync.Pool{New: func() any {
	return &resolver{tableByID: map[string]*table{}, commonTables: map[string]*commonTableState{}}
}}

func (r *resolver) release() {
	const mostKept = 1 << 16
	if cap(r.nodes) > mostKept || cap(r.links) > mostKept || len(r.tables) > mostKept>>8 {
		return
	}
	clear(r.tableByID)
	clear(r.commonTables)
	*r = resolver{
		graph: r.graph, tableByID: r.tableByID, commonTables: r.commonTables,
		tables: r.tables[:0], tableColumns: r.tableColumns[:0], mentions: r.mentions[:0], doubted: r.doubted[:0],
	}
	resolvers.Put(r)
}

func (r *resolver) spend(work int) {
	if r.work += work; r.work > maxWork {
		panic(tooComplex{})
	}
}

// spendOnColumns counts columns that take memory as well as time.
func (r *resolver) spendOnColumns(count int) { r.spend(8 * count) }

const maxNotes = 20

// doubt reports whether a note about the subject is still wanted.
func (r *resolver) doubt(subject string) bool {
	if len(r.doubted) >= maxNotes || slices.Contains(r.doubted, subject) {
		return false
	}
	r.doubted = append(r.doubted, subject)
	return true
}

func (r *resolver) note(text string) {
	if r.doubt(text) {
		r.result.Unresolved = append(r.result.Unresolved, text)
	}
}

// tableNamed asks the catalog. Two names for one table give the same answer.
func (r *resolver) tableNamed(name Name) *table {
	var answer Table
	if r.catalog != nil {
		answer = r.catalog.Table(name)
	} else {
		answer.ID = name.String()
	}
	if t := r.tableByID[answer.ID]; t != nil {
		return t
	}
	t := &table{id: answer.ID, number: int32(len(r.tables) + 1), known: answer.Columns}
	r.tables, r.tableByID[t.id] = append(r.tables, t), t
	t.columns.table = t
	if t.known == nil {
		t.columns.add(column{name: "*", node: r.newLeaf(t, "*"), star: &wildcard{tables: []*table{t}}})
		return t
	}
	r.spendOnColumns(len(t.known))
	t.columns.columns = r.roomForColumns(len(t.known))
	for _, name := range t.known {
		name = r.dialect.StoredColumn(name)
		t.columns.add(column{name: name, node: r.newLeaf(t, name)})
	}
	return t
}

// roomForColumns gives an empty slice from memory that the next statement reuses.
func (r *resolver) roomForColumns(count int) []column {
	start := len(r.tableColumns)
	r.tableColumns = slices.Grow(r.tableColumns, count)[:start+count]
	return r.tableColumns[start : start : start+count]
}

func (r *resolver) newLeaf(t *table, name string) nodeID {
	r.nodes = append(r.nodes, node{table: t.number, column: name})
	return nodeID(len(r.nodes) - 1)
}

// leaf gives a column of a table that is not in its schema, if it has one.
func (r *resolver) leaf(t *table, name string) nodeID {
	if c := t.named.find(name); c != nil {
		return c.node
	}
	id := r.newLeaf(t, name)
	t.named.add(column{name: name, node: id})
	return r.mention(id)
}

func (r *resolver) mention(id nodeID) nodeID {
	if n := &r.nodes[id]; n.table != 0 && !n.mentioned {
		n.mentioned = true
		r.mentions = append(r.mentions, id)
	}
	return id
}

func (r *resolver) read(t *table) {
	if !t.isRead {
		t.isRead = true
		r.result.Reads = append(r.result.Reads, t.id)
	}
}

// sink gathers what flows into one table, or into a bare query's output.
type sink struct {
	id string
	relation
}

func (r *resolver) sinkFor(id string) *sink {
	r.spend(len(r.sinks))
	for _, s := range r.sinks {
		if s.id == id {
			return s
		}
	}
	s := &sink{id: id, relation: relation{rows: r.newNode()}}
	r.sinks = append(r.sinks, s)
	return s
}

func (r *resolver) pour(s *sink, name string, input nodeID) {
	if input == 0 {
		return
	}
	if c := s.find(name); c != nil {
		c.node = r.derive(Copy, c.node, input)
	} else {
		s.add(column{name: name, node: input})
	}
}

// addTarget records a change, and returns its table. A computed name gives nil.
func (r *resolver) addTarget(target Target) *table {
	if target.Name == nil {
		return nil
	}
	t := r.tableNamed(target.Name)
	target.ID = t.id
	r.spend(len(r.result.Targets))
	if !slices.ContainsFunc(r.result.Targets, func(other Target) bool { return other.ID == t.id && other.Action == target.Action }) {
		r.result.Targets = append(r.result.Targets, target)
	}
	return t
}

func (r *resolver) report() {
	for _, s := range r.sinks {
		for _, c := range s.columns {
			r.reportEdges(Column{Table: s.id, Name: c.name}, c.node)
		}
		r.reportEdges(Column{Table: s.id, Name: "*"}, s.rows)
	}
	if len(r.mentions) > 0 {
		r.result.Columns = make([]Column, len(r.mentions))
		for i, id := range r.mentions {
			r.result.Columns[i] = r.leafColumn(id)
		}
	}
	r.result.IsQuery = r.result.IsQuery && len(r.result.Targets) == 0
}

func (r *resolver) leafColumn(id nodeID) Column {
	n := &r.nodes[id]
	return Column{Table: r.tables[n.table-1].id, Name: n.column}
}

func (r *resolver) reportEdges(to Column, from nodeID) {
	leaves, steps := r.leavesOf(from)
	r.spend(steps + len(leaves))
	if r.result.Edges == nil && len(leaves) > 0 {
		r.result.Edges = make([]Edge, 0, len(r.mentions)+len(r.mentions)/2)
	}
	for _, id := range leaves {
		r.mention(id)
		for role, roles := Copy, reportedRoles(r.nodes[id].roles); roles != 0; role, roles = role+1, roles>>1 {
			if roles&1 != 0 {
				r.result.Edges = append(r.result.Edges, Edge{From: r.leafColumn(id), To: to, Role: role})
			}
		}
	}
}

func (s *queryStatement) resolve(r *resolver) {
	r.result.IsQuery = true
	r.output(s.query.rows(r, nil))
}

// output reports a relation as what the statement returns.
func (r *resolver) output(rel *relation) {
	out := r.sinkFor("")
	out.columns = slices.Grow(out.columns, len(rel.columns))
	r.connect(out.rows, rel.rows, Copy)
	r.result.Outputs = slices.Grow(r.result.Outputs, len(rel.columns))
	for i, c := range rel.columns {
		if !c.isOutput() {
			continue
		}
		if c.name == "" {
			c.name = "_col" + strconv.Itoa(i)
		}
		if out.find(c.name) == nil {
			out.add(column{name: c.name, node: c.node})
			r.result.Outputs = append(r.result.Outputs, c.name)
		} else {
			r.pour(out, c.name, c.node)
		}
	}
}

func (c *command) resolve(r *resolver) {
	for _, target := range c.targets {
		if target.Other != nil {
			r.tableNamed(target.Other)
		} else if target.Action == Rename || target.Action == Swap {
			continue // To a computed name.
		}
		r.addTarget(target)
	}
	for _, input := range c.inputs {
		r.evaluate(r.newScope(nil), &input)
	}
	r.result.IsQuery = len(r.result.Reads) > 0
	r.setUse(c.use)
}

func (r *resolver) setUse(use *Use) {
	if use != nil {
		own := *use
		own.SearchPath = slices.Clone(use.SearchPath)
		r.result.Use = &own
	}
}
