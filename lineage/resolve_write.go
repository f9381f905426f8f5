package lineage

import "slices"

func (w *withStatement) resolve(r *resolver) {
	r.enterWith(w.with, nil)
	for _, write := range w.writes {
		write.resolve(r)
	}
	r.leaveWith(w.with)
}

// destination is a table being written. Its sink leads nowhere if it is a file or has a computed name.
type destination struct {
	*sink
	source source   // For expressions that name the table's own columns.
	known  []string // Its columns, if the catalog has them.
}

func (r *resolver) openTarget(target writeTarget, action Action, returning []selectItem) destination {
	t := r.addTarget(Target{Action: action, Name: target.name, Returned: returning != nil})
	if t == nil {
		r.result.IsQuery = !r.result.Opaque
		return destination{sink: &sink{relation: relation{rows: r.newNode()}}, source: source{relation: externalRows(), alias: target.alias}}
	}
	d := destination{sink: r.sinkFor(t.id), source: source{relation: &t.columns, alias: target.alias, name: target.name, aliased: true}}
	if target.alias == "" {
		d.source.alias, d.source.aliased = target.name[len(target.name)-1], false
	}
	if t.known != nil {
		d.known = t.columns.names()
	}
	return d
}

// spelled gives a column's name as the table's schema has it.
func (d *destination) spelled(name string) string {
	if d.known != nil && d.source.find(name) == nil {
		if c := d.source.findFolded(name); c != nil {
			return c.name
		}
	}
	return name
}

// fillListed writes a row into the columns that the statement lists.
func (r *resolver) fillListed(d *destination, columns []string, row *relation) {
	for i, id := range r.byPosition(row, len(columns)) {
		r.pour(d.sink, d.spelled(columns[i]), id)
	}
}

// fillByName writes each value into the column of the same name.
func (r *resolver) fillByName(to *sink, row *relation) {
	for _, c := range row.columns {
		switch {
		case !c.isOutput():
		case c.name != "":
			r.pour(to, c.name, r.mention(c.node))
		case c.node != 0:
			r.note("a value written to " + to.id + " has no known column")
		}
	}
}

// fill writes a row by position if the table's columns are known, and otherwise under the row's own names.
func (r *resolver) fill(d *destination, columns, fixed []string, row *relation) {
	if columns != nil {
		r.fillListed(d, columns, row)
		return
	}
	if d.known == nil {
		r.fillByName(d.sink, row)
		return
	}
	known := slices.DeleteFunc(slices.Clone(d.known), func(name string) bool { return slices.Contains(fixed, name) })
	values := row.positions()
	before, after := knownEnds(values)
	if before == len(values) || before+after > len(known) {
		r.fillListed(d, known, row)
		return
	}
	r.fillListed(d, known[:before], &relation{columns: values[:before]})
	r.fillListed(d, known[len(known)-after:], &relation{columns: values[len(values)-after:]})
	r.pour(d.sink, "*", r.unplaced(row, values[before:len(values)-after]))
}

func (i *insertStatement) resolve(r *resolver) { i.rows(r, nil) }

func (i *insertStatement) rows(r *resolver, outer *scope) *relation {
	d := r.openTarget(i.target, i.action, i.returning)
	if i.source != nil {
		row := i.source.rows(r, outer)
		r.connect(d.rows, row.rows, Copy)
		switch _, isValues := i.source.body.(*valueRows); {
		case i.target.name == nil && !r.result.Opaque:
			r.output(row)
		case i.byName:
			r.fillByName(d.sink, row)
		case isValues:
			r.fill(&d, i.columns, i.fixed, r.unnamed(row))
		default:
			r.fill(&d, i.columns, i.fixed, row)
		}
	}
	s := &scope{outer: outer, rows: d.rows, sources: []source{d.source}}
	if i.onConflict != nil || i.conditions != nil {
		s.sources = append(s.sources, source{relation: r.written(&d), alias: "excluded", qualifiedOnly: true})
		r.assign(&d, s, i.onConflict)
		for _, condition := range i.conditions {
			r.feed(d.rows, s, condition.references, Filter)
		}
	}
	return r.returned(s, i.returning)
}

func (r *resolver) unnamed(row *relation) *relation {
	result := &relation{columns: make([]column, len(row.columns))}
	for i, c := range row.columns {
		result.columns[i].node = c.node
	}
	return result
}

// written gives the row that an insert proposed.
func (r *resolver) written(d *destination) *relation {
	rel := r.copyOf(&d.relation)
	rest := column{name: "*", star: &wildcard{}}
	if all := d.find("*"); all != nil {
		rest.star.common = all.node
	}
	rel.add(rest)
	return rel
}

// returned evaluates RETURNING, where OLD and NEW also name the table.
func (r *resolver) returned(s *scope, items []selectItem) *relation {
	if items == nil {
		return &relation{}
	}
	s = &scope{outer: s.outer, rows: r.derive(Copy, s.rows), sources: slices.Clone(s.sources)}
	for _, alias := range []string{"old", "new"} {
		s.sources = append(s.sources, source{relation: s.sources[0].relation, alias: alias, qualifiedOnly: true})
	}
	return (&selectCore{items: items}).project(r, s)
}

func (r *resolver) assign(d *destination, s *scope, assignments []assignment) {
	for i := range assignments {
		a := &assignments[i]
		if len(a.columns) > 1 && a.value.shape == bare && a.value.references[0].query != nil {
			row := a.value.references[0].query.rows(r, s)
			r.connect(s.rows, row.rows, Copy)
			r.fillListed(d, a.columns, row)
			continue
		}
		id := r.evaluate(s, &a.value)
		for _, name := range a.columns {
			r.pour(d.sink, d.spelled(name), id)
		}
	}
}

func (c *changeStatement) resolve(r *resolver) { c.rows(r, nil) }

func (c *changeStatement) rows(r *resolver, outer *scope) *relation {
	d := r.openTarget(c.target, c.action, c.returning)
	s := &scope{outer: outer, rows: d.rows, sources: []source{d.source}}
	if c.from != nil {
		c.from.addTo(r, s)
	}
	c.apply(r, &d, s)
	return r.returned(s, c.returning)
}

// apply works through the branches. The target is the scope's first source.
func (c *changeStatement) apply(r *resolver, d *destination, s *scope) {
	for _, condition := range c.clauses {
		r.feed(s.rows, s, condition.references, condition.role)
	}
	for i := range c.branches {
		branch := &c.branches[i]
		seen := &scope{outer: s.outer, rows: s.rows, sources: slices.Clone(s.sources)}
		for j := range seen.sources {
			src := &seen.sources[j]
			src.qualifiedOnly = src.qualifiedOnly || branch.sees == seesSource && j == 0 || branch.sees == seesTarget && j > 0
		}
		r.feed(s.rows, seen, branch.condition.references, Filter)
		r.assign(d, seen, branch.assignments)
		if branch.copiesAll {
			r.copyByName(d, seen, branch.except)
		}
		if branch.values != nil {
			row := &relation{}
			for j := range branch.values {
				if r.addItem(seen, &branch.values[j], row); branch.values[j].shape != star {
					row.columns[len(row.columns)-1].name = ""
				}
			}
			r.fill(d, branch.columns, nil, row)
		}
	}
}

// copyByName handles SET * and INSERT *.
func (r *resolver) copyByName(d *destination, s *scope, except []string) {
	row := &relation{}
	r.addChanged(s, r.flattened(s.sources[1:]), &itemOptions{except: except}, row)
	if d.known == nil {
		r.fillByName(d.sink, row)
		return
	}
	for _, name := range d.known {
		id, _ := r.columnOf(row, name)
		r.pour(d.sink, name, id)
	}
}

func (m *multiInsert) resolve(r *resolver) {
	row := m.source.rows(r, nil)
	for i := range m.inserts {
		insert := &m.inserts[i]
		d := r.openTarget(insert.target, insert.action, nil)
		s := &scope{rows: d.rows, sources: []source{{relation: &relation{}}}}
		r.addSource(s, source{relation: row})
		insert.apply(r, &d, s)
	}
}
