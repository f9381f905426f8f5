package lineage

import "slices"

// externalRows stands for a file, a stage, or a table whose name is computed.
func externalRows() *relation {
	rel := &relation{}
	rel.add(column{name: "*", star: &wildcard{}})
	return rel
}

func (t *namedTable) addTo(r *resolver, s *scope) {
	if t.name == nil {
		r.addSource(s, source{relation: externalRows()})
		return
	}
	last := t.name[len(t.name)-1]
	if len(t.name) == 1 {
		if rel := r.commonTable(last); rel != nil {
			r.addSource(s, source{relation: rel, alias: last})
			return
		}
	}
	if array := t.asArrayPath(r, s); array != nil {
		array.addTo(r, s)
		return
	}
	table := r.tableNamed(t.name)
	r.read(table)
	r.addSource(s, source{relation: &table.columns, alias: last, name: t.name})
}

// asArrayPath recognises the second table of FROM orders o, o.items.
func (t *namedTable) asArrayPath(r *resolver, s *scope) *tableFunction {
	if !r.dialect.has(arrayPathTables) || len(t.name) < 2 {
		return nil
	}
	for in := s; in != nil; in = in.outer {
		src, _ := r.qualified(in, t.name[:1])
		if src == nil || len(src.name) > 1 && slices.Contains(src.name[:len(src.name)-1], t.name[0]) {
			continue
		}
		path := make([]string, len(t.name))
		for i, part := range t.name {
			path[i] = r.dialect.StoredColumn(part)
		}
		array := expression{references: []reference{{path: path, role: Transformation}}}
		return &tableFunction{name: "unnest", arguments: []expression{array}, alias: path[len(path)-1]}
	}
	return nil
}

func (t *derivedTable) addTo(r *resolver, s *scope) {
	outer := s.outer
	if t.lateral {
		outer = s
	}
	r.addSource(s, source{relation: t.source.rows(r, outer)})
}

func (t *aliasedTable) addTo(r *resolver, s *scope) {
	if named, ok := t.input.(*namedTable); ok {
		if array := named.asArrayPath(r, s); array != nil {
			array.alias, array.ordinal = t.alias, t.ordinal
			array.addTo(r, s)
			return
		}
	}
	first := len(s.sources)
	t.input.addTo(r, s)
	if len(s.sources) > first+1 {
		s.sources = append(s.sources[:first], source{relation: r.flattened(s.sources[first:])})
	}
	src := &s.sources[first]
	src.relation, src.alias, src.aliased = r.renamed(src.relation, t.columns), t.alias, true
}

// flattened gives the columns that a star over the sources would.
func (r *resolver) flattened(sources []source) *relation {
	rel := &relation{}
	r.appendStar(&scope{sources: sources}, nil, rel)
	return rel
}

// take resolves an item and removes it from the scope again, to be reshaped.
func (r *resolver) take(item fromItem, s *scope) *scope {
	first := len(s.sources)
	item.addTo(r, s)
	inner := &scope{outer: s.outer, rows: s.rows, sources: slices.Clone(s.sources[first:])}
	s.sources = s.sources[:first]
	return inner
}

func (hierarchyLevel) addTo(r *resolver, s *scope) {
	rel := &relation{}
	rel.add(column{name: "level", kind: pseudo})
	r.addSource(s, source{relation: rel})
}

func (c *joinChain) addTo(r *resolver, s *scope) {
	left := len(s.sources)
	c.first.addTo(r, s)
	for i := range c.steps {
		step, right := &c.steps[i], len(s.sources)
		if step.afterComma && !r.dialect.has(arrayPathTables) { // In BigQuery a comma binds like a join.
			left = right
		}
		step.right.addTo(r, s)
		for j := range step.on {
			r.feed(s.rows, s, step.on[j].references, Join)
		}
		if step.natural || step.using != nil {
			r.joinOnNames(s, left, right, step)
		}
		if step.filtersOnly {
			s.sources = s.sources[:right]
		}
	}
}

// joinOnNames handles USING and NATURAL. A new source takes over the columns of
// both sides, with each shared one once.
func (r *resolver) joinOnNames(s *scope, leftStart, rightStart int, step *joinStep) {
	left, right := r.flattened(s.sources[leftStart:rightStart]), r.flattened(s.sources[rightStart:])
	names := step.using
	if step.natural {
		names = r.sharedNames(left, right)
	}
	shared, notes := &relation{}, len(r.result.Unresolved)
	for _, name := range names {
		a, b := r.joinKey(s.sources[leftStart:rightStart], name), r.joinKey(s.sources[rightStart:], name)
		key := column{name: name, node: r.derive(Copy, a, b)}
		if left.find(name) == nil && right.find(name) == nil || isImplied(left.find(name)) && right.find(name) == nil {
			key.kind = implied
		}
		r.connect(s.rows, key.node, Join)
		shared.add(key)
	}
	if step.natural && len(r.result.Unresolved) > notes { // The names may be ones that PIVOT made from literals.
		r.result.Unresolved = r.result.Unresolved[:notes]
		r.note("a column of a natural join is ambiguous")
	}
	if step.filtersOnly {
		return
	}
	joined := &relation{}
	for _, key := range shared.columns {
		if !r.dialect.has(usingKeepsPlace) || left.find(key.name) == nil {
			joined.add(key)
		}
	}
	for _, c := range slices.Concat(left.columns, right.columns) {
		if key := shared.find(c.name); key == nil || c.star != nil {
			joined.add(c)
		} else if joined.find(c.name) == nil {
			joined.add(*key)
		}
	}
	r.takeOver(s, leftStart, joined)
	if step.usingAlias != "" {
		s.sources = append(s.sources, source{relation: shared, alias: step.usingAlias, qualifiedOnly: true})
	}
}

func isImplied(c *column) bool { return c != nil && c.kind == implied }

// takeOver makes a relation stand in for the sources from first on, wherever they are not named.
func (r *resolver) takeOver(s *scope, first int, rel *relation) {
	for i := first; i < len(s.sources); i++ {
		src := &s.sources[i]
		for _, c := range src.columns {
			if c.kind == pseudo && !src.qualifiedOnly {
				rel.add(c)
			}
		}
		src.qualifiedOnly = true
	}
	r.spend(len(s.sources))
	s.sources = append(s.sources, source{relation: rel})
}

func (r *resolver) sharedNames(left, right *relation) (names []string) {
	if left.wildcards+right.wildcards > 0 {
		r.note("the columns of a natural join are unknown")
	}
	for _, c := range left.columns {
		if c.star == nil && right.find(c.name) != nil {
			names = append(names, c.name)
		}
	}
	return names
}

func (r *resolver) joinKey(side []source, name string) nodeID {
	return r.unqualified(&scope{sources: side}, name, columnReference)
}

func (step *pipeStep) addTo(r *resolver, s *scope) {
	first := len(s.sources)
	step.input.addTo(r, s)
	if step.core.items == nil {
		s.outputs = r.flattened(s.sources[first:])
		r.applyClauses(s, step.core.clauses)
		return
	}
	r.takeOver(s, first, step.core.project(r, s))
}
