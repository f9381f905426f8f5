package history

import (
	"slices"

	"tributary/lineage"
)

// resolution is a statement's result, with the catalog's answers that led to it.
type resolution struct {
	answers []answer
	result  lineage.Result
}

type answer struct {
	name  lineage.Name
	table string
	known knowledge
}

// catalog answers the resolver's questions from a run.
type catalog struct {
	run          *run
	hideDeclared bool
	answers      []answer
}

// Table implements lineage.Catalog.
func (c *catalog) Table(name lineage.Name) lineage.Table {
	table := c.run.find(name)
	known := c.run.knowledgeOf(table).value()
	c.answers = append(c.answers, answer{slices.Clone(name), table, known})
	if c.hideDeclared && known.declared {
		return lineage.Table{ID: table}
	}
	return lineage.Table{ID: table, Columns: known.columns}
}

// stillHolds reports whether the run would give the same answers.
func (r *run) stillHolds(earlier *resolution) bool {
	for _, a := range earlier.answers {
		if r.find(a.name) != a.table {
			return false
		}
		now := r.knowledgeOf(a.table).value()
		if now.declared != a.known.declared || !slices.Equal(now.columns, a.known.columns) {
			return false
		}
	}
	return true
}

func (r *run) resolve(statement *lineage.Statement) *resolution {
	const usualTables = 8
	c := catalog{run: r, answers: make([]answer, 0, usualTables)}
	res := &resolution{result: statement.Resolve(&c)}
	res.answers = c.answers
	if len(res.result.Unresolved) > 0 && slices.ContainsFunc(c.answers, func(a answer) bool { return a.known.declared }) {
		res.addUndeclared(statement.Resolve(&catalog{run: r, hideDeclared: true}))
	}
	return res
}

// addUndeclared takes the columns that a contract left out from a second result,
// which was resolved as if nothing were declared.
func (res *resolution) addUndeclared(open lineage.Result) {
	isUndeclared := func(c lineage.Column) bool {
		return c.Name != star && slices.ContainsFunc(res.answers, func(a answer) bool {
			return a.table == c.Table && a.known.declared && !slices.Contains(a.known.columns, c.Name)
		})
	}
	result, found := &res.result, false
	for _, edge := range open.Edges {
		if isUndeclared(edge.From) {
			result.Edges = append(result.Edges, edge)
		}
	}
	for _, column := range open.Columns {
		if isUndeclared(column) {
			result.Columns, found = append(result.Columns, column), true
		}
	}
	if found && len(open.Unresolved) < len(result.Unresolved) {
		result.Unresolved = open.Unresolved
	}
}
