package lineage

import "strings"

// commonTableWork also bounds the stack, which grows when recursive CTEs refer to later ones.
const commonTableWork = 400

// commonTableState is a CTE that is in scope.
type commonTableState struct {
	definition *commonTable
	outer      *scope
	result     *relation // Nil until known; for a recursive one, set after its first branch.
	started    bool
	recursive  bool
	shadowed   *commonTableState
}

func commonTableKey(name string) string { return strings.ToLower(strings.Trim(name, `"`)) }

func (r *resolver) enterWith(with *withClause, outer *scope) {
	if with == nil {
		return
	}
	states := make([]commonTableState, len(with.tables))
	for i := range states {
		state, key := &states[i], commonTableKey(with.tables[i].name)
		*state = commonTableState{
			definition: &with.tables[i], outer: outer, shadowed: r.commonTables[key],
			recursive: with.recursive || r.dialect.has(implicitRecursion),
		}
		if r.commonTables[key] = state; !with.recursive {
			r.defineCommonTable(state)
		}
	}
	for i := range states {
		r.defineCommonTable(&states[i])
	}
}

func (r *resolver) leaveWith(with *withClause) {
	if with == nil {
		return
	}
	for _, table := range with.tables {
		key := commonTableKey(table.name)
		r.commonTables[key] = r.commonTables[key].shadowed
	}
}

// commonTable returns nil for a name that is not a CTE here.
func (r *resolver) commonTable(name string) *relation {
	if len(r.commonTables) == 0 {
		return nil
	}
	for state := r.commonTables[commonTableKey(name)]; state != nil; state = state.shadowed {
		if r.defineCommonTable(state); state.result != nil {
			return state.result
		}
	}
	return nil
}

func (r *resolver) defineCommonTable(state *commonTableState) {
	if state.started {
		return
	}
	state.started = true
	r.spend(commonTableWork)
	q := state.definition.query
	for q.with == nil && len(q.clauses) == 0 {
		inner, isBracketed := q.body.(*query)
		if !isBracketed {
			break
		}
		q = inner
	}
	operation, isUnion := q.body.(*setOperation)
	if !isUnion || !state.recursive {
		state.result = r.asDeclared(q.rows(r, state.outer), state.definition)
		return
	}
	r.enterWith(q.with, state.outer)
	rel := operation.combine(r, state.outer, func(soFar *relation) { state.result = r.asDeclared(soFar, state.definition) })
	state.result = r.asDeclared(r.constrained(rel, q.clauses, state.outer), state.definition)
	r.leaveWith(q.with)
}

func (r *resolver) asDeclared(rel *relation, definition *commonTable) *relation {
	if rel = r.renamed(rel, definition.columns); definition.added != nil {
		rel = r.copyOf(rel)
		for _, name := range definition.added {
			rel.add(column{name: name})
		}
	}
	return rel
}
