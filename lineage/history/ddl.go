package history

import (
	"slices"

	"tributary/lineage"
)

// apply carries out what a statement does to one table, short of moving it.
func (r *run) apply(t *target, sources []string, s *step) {
	switch t.Action {
	case lineage.CreateAs, lineage.CreateEmpty, lineage.CreateView:
		r.create(t, sources, s)
	case lineage.Truncate, lineage.Overwrite:
		s.note(emptied, t.table)
		if temp := r.session.byID[t.table]; temp != nil {
			temp.holds = nil
		}
	case lineage.AlterColumns:
		known := r.knowledgeOf(t.table).value()
		known.columns = t.Columns
		r.remember(t.table, t.Name, known)
	case lineage.Drop:
		if isSharded(t.table) {
			break // The other shards remain.
		}
		s.note(dropped, t.table)
		r.forget(t.table)
	default:
	}
	if t.isDestination {
		r.receive(t, s)
	} else if t.Action.MovesData() {
		s.note(written, t.table)
	}
	if t.isFed() && isTemporary(t.table) {
		r.fillTemp(t.table, t.Name, s)
	}
}

func (r *run) create(t *target, sources []string, s *step) {
	if t.IfNotExists && r.knowledgeOf(t.table) != nil {
		return
	}
	known := knowledge{kind: Table, columns: t.Columns}
	definition := Definition{Table: t.table}
	if t.Action == lineage.CreateView {
		known.kind, known.reads = View, sources
		definition.IsView, definition.Reads = true, sources
	} else if t.Refreshable {
		known.reads = sources
	}
	s.Defines = append(s.Defines, definition)
	switch {
	case t.IfNotExists && t.Action == lineage.CreateEmpty:
		s.note(ensured, t.table)
	case t.Action == lineage.CreateAs && slices.Contains(sources, t.table):
		s.note(emptied, t.table) // Rebuilt from itself: a further stage of one build.
	default:
		s.note(created, t.table)
	}
	if temp := r.session.byID[t.table]; temp != nil {
		temp.holds = nil
	}
	r.remember(t.table, t.Name, known)
}

// receive takes a query's outputs as the columns of its destination table.
func (r *run) receive(t *target, s *step) {
	if r.knowledgeOf(t.table) == nil {
		s.note(created, t.table)
	}
	s.note(reported, t.table)
	r.remember(t.table, t.Name, knowledge{kind: Table, columns: t.Columns})
}

// remember sets what is known of a table, temporary or lasting.
func (r *run) remember(table string, name lineage.Name, known knowledge) {
	if isTemporary(table) {
		r.temporary(table, name).known = &known
	} else {
		r.learn(table, known)
	}
}

func (r *run) forget(table string) {
	if temp := r.session.byID[table]; temp != nil {
		r.session.remove(temp)
	} else if !isTemporary(table) {
		r.learn(table, knowledge{})
	}
}

// temporary returns the session's table, which it adds if need be.
func (r *run) temporary(table string, name lineage.Name) *temporary {
	temp := r.session.byID[table]
	if temp == nil {
		key, _ := r.tempKey(name)
		temp = &temporary{key: key, id: table}
		r.session.add(temp)
	}
	return temp
}

func (r *run) fillTemp(table string, name lineage.Name, s *step) {
	temp := r.temporary(table, name)
	if temp.holds == nil {
		temp.holds = &holding{}
	}
	temp.holds.fill(table, &s.Effect)
}

// move adds the step of a rename or a swap. It has the lineage of a plain
// rename, which is taken away if the rename proves to be part of a build.
func (r *run) move(t *target) {
	from, to := t.table, r.otherSide(t)
	if from == to {
		return
	}
	s := step{Effect: Effect{Status: Resolved}}
	known, holds := r.knowledgeOf(from).value(), r.session.holdingOf(from)
	if t.Action == lineage.Swap {
		s.changes = []change{{swapped, from, to}}
		r.remember(from, t.Name, r.knowledgeOf(to).value())
	} else {
		s.changes = []change{{renamed, from, to}}
		s.Effect = renameEffect(from, to, known)
		r.forget(from)
	}
	r.remember(to, t.Other, known)
	if temp := r.session.byID[to]; temp != nil {
		temp.holds = holds
	}
	if r.event.ReadsNothing {
		s.forgetReads()
	}
	r.steps = append(r.steps, s)
}

// otherSide returns the table that a rename or a swap leads to.
func (r *run) otherSide(t *target) string {
	switch {
	case t.Action == lineage.Swap:
		return r.find(t.Other)
	case r.habits.renamesIntoSession:
		return r.place(t.Other)
	case r.namesTempSchema(t.Other), isTemporary(t.table) && len(t.Other) == 1:
		return r.tempID(t.Other)
	}
	old := r.complete(r.search(t.Name))
	inherited := max(len(old)-len(t.Other), 0)
	return r.place(slices.Concat(old[:inherited], t.Other))
}

func renameEffect(from, to string, known knowledge) Effect {
	e := Effect{Status: Resolved, Links: []Link{{from, to, FromSQL}}}
	columns := known.columns
	if columns == nil {
		columns = []string{star}
	}
	for _, name := range columns {
		edge := lineage.Edge{From: lineage.Column{Table: from, Name: name}, To: lineage.Column{Table: to, Name: name}, Role: lineage.Copy}
		e.Edges = append(e.Edges, Edge{edge, FromSQL})
	}
	switch known.kind {
	case View:
		e.Defines = []Definition{{Table: to, IsView: true, Reads: known.reads}}
	case Table:
		e.Defines = []Definition{{Table: to}}
	}
	return e
}
