package lineage

import "slices"

// evaluate gives the node for an expression's value.
func (r *resolver) evaluate(s *scope, e *expression) nodeID {
	switch {
	case len(e.references) == 0:
		return 0
	case e.shape == bare && len(e.references) == 1:
		id, isField := r.follow(s, &e.references[0])
		if isField {
			return r.derive(Transformation, id)
		}
		return id
	}
	id := r.newNode()
	r.feed(id, s, e.references, Copy)
	return id
}

// feed links references into a node, in at least the given role.
func (r *resolver) feed(to nodeID, s *scope, references []reference, role Role) {
	for i := range references {
		input, _ := r.follow(s, &references[i])
		r.connect(to, input, max(role, references[i].role))
	}
}

func (r *resolver) follow(s *scope, ref *reference) (id nodeID, isField bool) {
	switch ref.kind {
	case starReference:
		var all relation
		r.appendStar(s, ref.path, &all)
		return r.wholeRow(&all), false
	case subqueryReference, existsReference:
		rel := ref.query.rows(r, s)
		r.connect(s.rows, rel.rows, Copy)
		switch {
		case ref.kind == existsReference:
			return 0, false
		case len(rel.columns) == 1:
			return rel.columns[0].node, false
		}
		return r.wholeRow(rel), false
	case windowReference:
		return r.windowKeys(s, ref.path[0]), false
	case patternReference:
		r.note("some columns are chosen by a pattern or a computed name")
		return 0, false
	}
	return r.column(s, ref)
}

func (r *resolver) windowKeys(s *scope, name string) nodeID {
	windows := s.windows
	r.spend(len(windows))
	i := slices.IndexFunc(windows, func(w namedWindow) bool { return w.name == name })
	if i < 0 {
		r.note("window " + name + " is not defined")
		return 0
	}
	r.spendOnColumns(len(windows[i].keys.references))
	s.windows = windows[:i] // A window builds only on earlier ones, which rules out cycles.
	id := r.evaluate(s, &windows[i].keys)
	s.windows = windows
	return id
}
