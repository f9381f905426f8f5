package lineage

import "slices"

// remainder gives the columns of a scope other than those that the expressions name.
func (r *resolver) remainder(s *scope, used []expression) *relation {
	options := &itemOptions{}
	for _, e := range used {
		for _, ref := range e.references {
			if ref.kind == columnReference {
				_, qualifier := r.qualified(s, ref.path[:len(ref.path)-1])
				options.except = append(options.except, ref.path[qualifier])
			}
		}
	}
	rel := &relation{}
	r.addChanged(s, r.flattened(s.sources), options, rel)
	return rel
}

// reshapedAlias keeps a single input's alias usable after PIVOT or UNPIVOT.
func reshapedAlias(input *scope) string {
	if len(input.sources) == 1 {
		return input.sources[0].alias
	}
	return ""
}

func (p *pivotTable) addTo(r *resolver, s *scope) {
	input := r.take(p.input, s)
	rel := &relation{}
	if p.groupBy != nil {
		for i := range p.groupBy {
			r.addItem(input, &p.groupBy[i], rel)
		}
	} else {
		used := slices.Clone(p.keys)
		for _, aggregate := range p.aggregates {
			used = append(used, aggregate.expression)
		}
		rel = r.remainder(input, used)
	}
	for _, c := range rel.columns {
		r.connect(s.rows, c.node, Grouping)
	}
	for _, key := range p.keys {
		r.feed(s.rows, input, key.references, Grouping)
	}
	for _, extra := range p.extra {
		r.feed(s.rows, input, extra.references, Filter)
	}
	p.addPivoted(r, input, rel)
	r.addSource(s, source{relation: rel, alias: reshapedAlias(input)})
}

func (p *pivotTable) addPivoted(r *resolver, input *scope, rel *relation) {
	results := make([]nodeID, len(p.aggregates))
	for i := range p.aggregates {
		results[i] = r.derive(Aggregation, r.evaluate(input, &p.aggregates[i].expression))
	}
	unnamed := fieldsOf(r.derive(Copy, results...))
	if r.dialect.has(quotedPivotNames) {
		unnamed.star.claim = literalNames
	}
	// A name that nothing else accounts for must be one of these, however the engine spelled it.
	defer rel.add(column{name: "*", star: &wildcard{common: unnamed.node, claim: lastResort}, kind: implied})
	if p.isDynamic {
		rel.add(unnamed)
		return
	}
	r.spendOnColumns(len(p.values) * len(results))
	for _, value := range p.values {
		for i, id := range results {
			rel.add(column{name: p.columnName(r.dialect, value, p.aggregates[i].name), node: id})
		}
	}
	if slices.Contains(p.values, "") {
		unnamed.kind = implied
		rel.add(unnamed)
	}
}

func (p *pivotTable) columnName(d *Dialect, value, aggregate string) string {
	switch {
	case value == "" || aggregate == "" || len(p.aggregates) == 1 && d.has(sparkForms):
		return value
	case d.has(pivotPrefixes) && value[0] == '_':
		return aggregate + value
	case d.has(pivotPrefixes):
		return aggregate + "_" + value
	}
	return value + "_" + aggregate
}

func (u *unpivotTable) addTo(r *resolver, s *scope) {
	input := r.take(u.input, s)
	values := make([]nodeID, len(u.valueColumns))
	for i := range values {
		values[i] = r.newNode()
	}
	var used []expression
	for _, group := range u.groups {
		var members relation
		for i := range group {
			r.addItem(input, &group[i], &members)
			used = append(used, group[i].expression)
		}
		for i, c := range members.columns {
			r.connect(values[i%len(values)], c.node, Copy)
			used = append(used, expression{references: []reference{{path: []string{c.name}}}})
		}
	}
	rel := r.remainder(input, used)
	name := column{name: u.nameColumn, node: r.derive(Transformation, values...)}
	if !r.dialect.has(pivotPrefixes) {
		rel.add(name)
	}
	for i, id := range values {
		rel.add(column{name: u.valueColumns[i], node: id})
	}
	if r.dialect.has(pivotPrefixes) {
		rel.add(name)
	}
	r.addSource(s, source{relation: rel, alias: reshapedAlias(input)})
}
