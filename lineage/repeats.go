package lineage

import "slices"

// MayRepeat reports whether a join in the query may copy one input row's value of
// an output column onto several rows, given that the key's columns are unique
// together. It can't if the value comes from a side of the join that decides the
// whole key. Names are in lower case.
func (q *Query) MayRepeat(column string, key []string) bool {
	return (&repeatSearch{budget: 100_000}).inRows(q.tree, nil, nil, []string{column}, key)
}

type repeatSearch struct{ budget int }

// side is one input of a join.
type side struct {
	alias   string
	names   []string // Given to its columns by position.
	rows    rowSource
	visible []commonTable
}

// inRows follows columns and key into rows, whose outputs may have been given names.
func (s *repeatSearch) inRows(rows rowSource, visible []commonTable, names, columns, key []string) bool {
	if s.budget--; s.budget < 0 {
		return true
	}
	switch rows := rows.(type) {
	case *query:
		return s.inRows(rows.body, rows.visible(visible), names, columns, key)
	case *setOperation:
		if names == nil {
			names = outputNames(rows.first)
		}
		return s.inRows(rows.first, visible, names, columns, key) || slices.ContainsFunc(rows.branches, func(b setBranch) bool {
			return !b.filters && s.inRows(b.source, visible, names, columns, key)
		})
	case *selectCore:
		return s.inSelect(rows, visible, names, columns, key)
	}
	return false
}

func (q *query) visible(outer []commonTable) []commonTable {
	if q.with == nil {
		return outer
	}
	return slices.Concat(outer, q.with.tables)
}

func (s *repeatSearch) inSelect(core *selectCore, visible []commonTable, names, columns, key []string) bool {
	values, keys := core.inputsOf(columns, names), core.inputsOf(key, names)
	if len(values) == 0 || !slices.ContainsFunc(values, func(r reference) bool { return r.role != Aggregation }) {
		return false // Constants, or the query's own aggregates.
	}
	sides, links := sidesOf(core.from, visible)
	// own names the column of a side that a reference reads, if it surely reads that side.
	own := func(i int, r reference) (string, bool) {
		for n, part := range r.path[:len(r.path)-1] {
			if part == sides[i].alias {
				return r.path[n+1], true
			}
		}
		name := r.path[0]
		isOnly := len(sides) == 1 || len(r.path) == 1 && !slices.ContainsFunc(sides, func(other side) bool {
			return other.alias != sides[i].alias && other.mayHave(name)
		})
		return name, isOnly || len(r.path) == 1 && slices.Contains(sides[i].columns(), name)
	}
	for i, side := range sides {
		var ownValues, ownKey []string
		for _, r := range values {
			if name, ok := own(i, r); ok {
				ownValues = append(ownValues, name)
			}
		}
		for _, r := range keys {
			for _, equal := range append([]reference{r}, links.equalTo(r, side.alias)...) {
				if name, ok := own(i, equal); ok {
					ownKey = append(ownKey, name)
					break
				}
			}
		}
		decidesKey := len(sides) == 1 || len(keys) > 0 && len(ownKey) == len(keys)
		if ownValues != nil && decidesKey && !s.inRows(side.rows, side.visible, side.names, ownValues, ownKey) {
			return false
		}
	}
	return len(sides) > 0
}

// inputsOf lists the columns that some outputs are made of.
func (c *selectCore) inputsOf(outputs, names []string) (inputs []reference) {
	for _, output := range outputs {
		i := slices.Index(names, output)
		if i < 0 || i >= len(c.items) || slices.ContainsFunc(c.items, selectItem.isRow) {
			i = slices.IndexFunc(c.items, func(item selectItem) bool { return item.name == output })
		}
		if i >= 0 {
			for _, r := range c.items[i].references {
				if r.kind == columnReference {
					inputs = append(inputs, r)
				}
			}
			continue
		}
		path := []string{output}
		if stars := slices.DeleteFunc(slices.Clone(c.items), func(item selectItem) bool { return item.shape != star }); len(stars) == 1 && len(stars[0].references) > 0 {
			path = slices.Concat(stars[0].references[0].path, path)
		}
		inputs = append(inputs, reference{path: path})
	}
	return inputs
}

// outputNames is nil where they aren't all known.
func outputNames(rows rowSource) (names []string) {
	switch rows := rows.(type) {
	case *query:
		return outputNames(rows.body)
	case *setOperation:
		return outputNames(rows.first)
	case *selectCore:
		for _, item := range rows.items {
			if item.isRow() {
				if sides, _ := sidesOf(rows.from, nil); len(sides) == 1 && len(rows.items) == 1 && item.options == nil {
					return sides[0].columns()
				}
				return nil
			}
			names = append(names, item.name)
		}
	}
	return names
}

func (s side) columns() []string {
	if s.names != nil {
		return s.names
	}
	return outputNames(s.rows)
}

func (s side) mayHave(column string) bool {
	columns := s.columns()
	return columns == nil || slices.Contains(columns, column)
}

// joinLinks are the conditions of a FROM clause.
type joinLinks []joinStep

// equalTo lists what a column is joined to. Lineage keeps no operators, so the
// columns of a condition are taken to be equal in pairs.
func (steps joinLinks) equalTo(r reference, alias string) (equal []reference) {
	name := r.path[len(r.path)-1]
	for _, step := range steps {
		if slices.Contains(step.using, name) && len(steps) == 1 {
			equal = append(equal, reference{path: []string{alias, name}})
		}
		for _, on := range step.on {
			for i, other := range on.references {
				if partner := i ^ 1; slices.Equal(other.path, r.path) && partner < len(on.references) && on.references[partner].kind == columnReference {
					equal = append(equal, on.references[partner])
				}
			}
		}
	}
	return equal
}

func sidesOf(item fromItem, visible []commonTable) (sides []side, links joinLinks) {
	switch item := item.(type) {
	case nil:
		return nil, nil
	case *joinChain:
		sides, links = sidesOf(item.first, visible)
		for _, step := range item.steps {
			if !step.filtersOnly {
				more, moreLinks := sidesOf(step.right, visible)
				sides, links = append(sides, more...), append(append(links, step), moreLinks...)
			}
		}
		return sides, links
	case *aliasedTable:
		if sides, links = sidesOf(item.input, visible); len(sides) == 1 {
			if sides[0].alias = item.alias; item.columns != nil {
				sides[0].names = item.columns
			}
		}
		return sides, links
	case *derivedTable:
		return []side{{rows: item.source, visible: visible}}, nil
	case *tableFunction:
		return []side{{alias: item.alias, names: item.columns}}, nil
	case *namedTable:
		for i, table := range slices.Backward(visible) {
			if len(item.name) == 1 && item.name[0] == table.name && table.query != nil {
				return []side{{alias: table.name, names: table.columns, rows: table.query, visible: visible[:i]}}, nil
			}
		}
		if item.name != nil {
			return []side{{alias: item.name[len(item.name)-1]}}, nil
		}
	}
	return []side{{}}, nil
}
