package lineage

import (
	"slices"
	"strconv"
)

func (r *resolver) copyOf(rel *relation) *relation {
	r.spendOnColumns(len(rel.columns))
	return &relation{columns: slices.Clone(rel.columns), rows: rel.rows, wildcards: rel.wildcards, signature: rel.signature}
}

// renamed applies a list of column aliases, which may be shorter than the row.
func (r *resolver) renamed(rel *relation, names []string) *relation {
	if len(names) == 0 {
		return rel
	}
	result := &relation{rows: rel.rows, columns: make([]column, 0, len(rel.columns))}
	for i, id := range r.byPosition(rel, len(names)) {
		result.add(column{name: names[i], node: id})
	}
	columns := rel.positions()
	if before, _ := knownEnds(columns); before >= len(names) {
		for _, c := range columns[len(names):] {
			result.add(c)
		}
	}
	return result
}

// byPosition gives the first count values of a row. Those that fall within a
// wildcard can only be said to come from all of it.
func (r *resolver) byPosition(rel *relation, count int) []nodeID {
	r.spendOnColumns(len(rel.columns) + count)
	columns := rel.positions()
	before, after := knownEnds(columns)
	values := make([]nodeID, count)
	var middle nodeID
	for i := range values {
		switch {
		case i < before:
			values[i] = r.mention(columns[i].node)
		case before == len(columns):
		case count-i <= after && count >= before+after:
			values[i] = columns[len(columns)-(count-i)].node
		default:
			if middle == 0 {
				middle = r.unplaced(rel, columns[before:len(columns)-after])
			}
			values[i] = middle
		}
	}
	return values
}

// unplaced merges the columns whose positions are unknown.
func (r *resolver) unplaced(rel *relation, columns []column) nodeID {
	id := r.newNode()
	for _, c := range columns {
		r.connect(id, r.mention(c.node), Copy)
		if c.star != nil && len(c.star.tables) > 0 {
			r.note("the order of the columns of " + c.star.tables[0].id + " is unknown")
		}
	}
	for _, c := range rel.columns {
		if c.kind == floating {
			r.connect(id, c.node, Copy)
		}
	}
	return id
}

func (q *query) rows(r *resolver, outer *scope) *relation {
	r.enterWith(q.with, outer)
	rel := r.constrained(q.body.rows(r, outer), q.clauses, outer)
	r.leaveWith(q.with)
	return rel
}

// constrained applies the ORDER BY or LIMIT that follows a set operation or brackets.
func (r *resolver) constrained(rel *relation, clauses []clause, outer *scope) *relation {
	if len(clauses) == 0 {
		return rel
	}
	s := r.newScope(outer)
	r.addSource(s, source{relation: rel})
	result := r.copyOf(rel)
	s.outputs, result.rows = rel, s.rows
	r.applyClauses(s, clauses)
	return result
}

func (r *resolver) applyClauses(s *scope, clauses []clause) {
	for i := range clauses {
		c := &clauses[i]
		if c.shape == ordinal {
			if c.ordinal > 0 {
				r.connect(s.rows, r.numbered(s.outputs, int(c.ordinal)), c.role)
			}
			continue
		}
		// Within an expression, even ORDER BY prefers a column to an alias.
		if s.aliases = c.aliases; c.shape != bare {
			s.aliases = min(c.aliases, aliasesAfterColumns)
		}
		r.feed(s.rows, s, c.references, c.role)
	}
	s.aliases = aliasesHidden
}

func (c *selectCore) rows(r *resolver, outer *scope) *relation {
	s := r.newScope(outer)
	if c.from != nil {
		c.from.addTo(r, s)
	}
	return c.project(r, s)
}

// project evaluates the select list and the clauses over a scope.
func (c *selectCore) project(r *resolver, s *scope) *relation {
	rel := &relation{rows: s.rows, columns: make([]column, 0, len(c.items))}
	s.windows, s.outputs = c.windows, rel
	if r.dialect.has(lateralAliases) {
		s.aliases = aliasesAfterColumns
	}
	for i := range c.items {
		first := len(rel.columns)
		r.addItem(s, &c.items[i], rel)
		for _, added := range rel.columns[first:] {
			if c.groupByAll && !c.items[i].aggregates() {
				r.connect(s.rows, added.node, Grouping)
			}
			if c.sortByAll {
				r.connect(s.rows, added.node, Sort)
			}
		}
	}
	r.applyClauses(s, c.clauses)
	return rel
}

func (e *expression) aggregates() bool {
	return slices.ContainsFunc(e.references, func(ref reference) bool { return ref.role == Aggregation })
}

func (r *resolver) addItem(s *scope, item *selectItem, rel *relation) {
	first := len(rel.columns)
	switch {
	case item.options != nil && item.options.names != nil:
		id := r.evaluate(s, &item.expression)
		for _, name := range item.options.names {
			rel.add(column{name: name, node: id})
		}
	case item.shape == star && item.options == nil:
		r.appendStar(s, item.references[0].path, rel)
	case item.isRow():
		var all relation
		if item.shape == star {
			r.appendStar(s, item.references[0].path, &all)
		} else {
			all.add(fieldsOf(r.evaluate(s, &item.expression)))
		}
		r.addChanged(s, &all, item.options, rel)
	default:
		rel.add(column{name: item.name, node: r.evaluate(s, &item.expression)})
	}
	if item.shape == star && !item.unwritten {
		for _, c := range rel.columns[first:] {
			r.mention(c.node)
		}
	}
}

func (v *valueRows) rows(r *resolver, outer *scope) *relation {
	s := r.newScope(outer)
	rel := &relation{rows: s.rows, columns: make([]column, 0, len(v.columns))}
	for i := range v.columns {
		name := v.columns[i].name
		if name == "" {
			name = r.dialect.valuesColumns.prefix + strconv.Itoa(r.dialect.valuesColumns.first+i)
		}
		rel.add(column{name: name, node: r.evaluate(s, &v.columns[i])})
	}
	return rel
}
