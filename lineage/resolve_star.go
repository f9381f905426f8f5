package lineage

import "slices"

// fieldsOf stands for the unknown fields of a value.
func fieldsOf(id nodeID) column { return column{name: "*", node: id, star: &wildcard{common: id}} }

func (r *resolver) appendStar(s *scope, qualifier []string, rel *relation) {
	if len(qualifier) == 0 {
		for i := range s.sources {
			if src := &s.sources[i]; !src.qualifiedOnly {
				r.appendColumns(src.relation, rel)
			}
		}
		return
	}
	for in := s; in != nil; in = in.outer {
		src, used := r.qualified(in, qualifier)
		if used != len(qualifier) {
			continue
		}
		if element := src.element(); element != nil {
			rel.add(fieldsOf(element.common))
		} else {
			r.appendColumns(src.relation, rel)
		}
		return
	}
	id, _ := r.column(s, &reference{path: qualifier})
	rel.add(fieldsOf(r.derive(Transformation, id)))
}

// element is set for a source whose alias names an array's element.
func (src *source) element() *wildcard {
	if len(src.columns) > 1 && src.columns[0].name == src.alias && src.columns[1].kind == pseudo {
		return src.columns[1].star
	}
	return nil
}

func (r *resolver) appendColumns(from, to *relation) {
	r.spendOnColumns(len(from.columns))
	to.columns = slices.Grow(to.columns, len(from.columns))
	for _, c := range from.columns {
		// A second copy of a wildcard says nothing new, and self-joins would double them at each step.
		isRepeat := c.star != nil && len(to.columns) > 0 && to.columns[len(to.columns)-1].star == c.star
		if c.kind != pseudo && !isRepeat {
			to.add(c)
		}
	}
}

// addChanged adds a star's columns after EXCEPT, REPLACE and RENAME.
func (r *resolver) addChanged(s *scope, all *relation, options *itemOptions, rel *relation) {
	if options == nil {
		options = &itemOptions{}
	}
	changes := make(map[string]*column, len(options.except))
	changed := slices.Clone(options.except)
	for _, name := range options.except {
		changes[name] = nil
	}
	for i := range options.replace {
		item := &options.replace[i]
		changes[item.name] = &column{name: item.name, node: r.evaluate(s, &item.expression)}
		changed = append(changed, item.name)
	}
	for _, rename := range options.rename {
		if changes[rename.from] == nil {
			id, _ := r.columnOf(all, rename.from)
			changes[rename.from] = &column{node: id}
			changed = append(changed, rename.from)
		}
		changes[rename.from].name = rename.to
	}
	first := len(rel.columns)
	for _, c := range all.columns {
		change, isChanged := changes[c.name]
		switch {
		case c.star != nil:
			r.spendOnColumns(len(c.star.except) + len(changed))
			c.star = c.star.without(changed...)
		case isChanged && change == nil:
			continue
		case isChanged:
			c.name, c.node, c.kind = change.name, change.node, min(c.kind, floating)
		}
		rel.add(c)
	}
	for _, name := range changed {
		if change := changes[name]; change != nil && all.wildcards > 0 && all.find(name) == nil {
			rel.add(column{name: change.name, node: change.node, kind: floating})
		}
	}
	if options.byPattern {
		r.note("some columns are chosen by a pattern or a computed name")
		for i := range rel.columns[first:] {
			rel.columns[first+i].kind = implied
		}
		rel.add(column{name: "*", star: &wildcard{claim: lastResort}})
	}
}
