package lineage

import "slices"

func (o *setOperation) rows(r *resolver, outer *scope) *relation { return o.combine(r, outer, nil) }

// combine links every branch into the columns of the first. A recursive CTE uses
// anchored to publish them before the other branches refer to it.
func (o *setOperation) combine(r *resolver, outer *scope, anchored func(*relation)) *relation {
	result := r.copyOf(o.first.rows(r, outer))
	result.rows = r.derive(Copy, result.rows)
	for i := range result.columns {
		c := &result.columns[i]
		if c.node = r.derive(Copy, c.node); c.star != nil {
			own := *c.star
			own.tables = slices.Clone(own.tables)
			c.star = &own
		}
	}
	if anchored != nil {
		anchored(result)
	}
	for i := range o.branches {
		branch := &o.branches[i]
		rel := branch.source.rows(r, outer)
		r.spendOnColumns(len(rel.columns) + len(result.columns))
		if r.connect(result.rows, rel.rows, Copy); branch.filters {
			r.connect(result.rows, r.wholeRow(rel), Filter)
		}
		if branch.byName {
			result = r.mergeByName(result, rel, branch)
		} else {
			r.mergeByPosition(result, rel)
		}
	}
	return result
}

func (r *resolver) mergeByPosition(result, branch *relation) {
	left, right := result.positions(), branch.positions()
	if slices.EqualFunc(left, right, func(a, b column) bool { return (a.star == nil) == (b.star == nil) }) {
		r.mergeAroundWildcards(result, branch)
		for i := range left {
			r.mergeColumn(&left[i], &right[i])
		}
		return
	}
	before, after := knownEnds(left)
	if before == len(left) {
		for i, id := range r.byPosition(branch, len(left)) {
			r.connect(left[i].node, id, Copy)
		}
		return
	}
	// Only the ends line up. The rest of the branch is somewhere in between.
	rightBefore, rightAfter := knownEnds(right)
	if rightBefore == len(right) {
		rightAfter = max(len(right)-before, 0)
	}
	before, after = min(before, rightBefore), min(after, rightAfter)
	for i := range before {
		r.mergeColumn(&left[i], &right[i])
	}
	for i := 1; i <= after; i++ {
		r.mergeColumn(&left[len(left)-i], &right[len(right)-i])
	}
	middle := r.unplaced(branch, right[before:len(right)-after])
	for _, c := range left[before : len(left)-after] {
		if r.connect(c.node, middle, Copy); c.star != nil && len(c.star.tables) > 0 {
			r.note("the order of the columns of " + c.star.tables[0].id + " is unknown")
		}
	}
}

// mergeAroundWildcards matches by name the columns that have no known position.
func (r *resolver) mergeAroundWildcards(result, branch *relation) {
	for _, c := range branch.columns {
		if c.kind != positional && c.star == nil && result.find(c.name) == nil {
			id, _ := r.columnOf(result, c.name)
			result.add(column{name: c.name, node: r.derive(Copy, id), kind: c.kind})
		}
	}
	for _, c := range result.columns {
		if c.kind != positional && c.star == nil {
			id, _ := r.columnOf(branch, c.name)
			r.connect(c.node, id, Copy)
		}
	}
}

func (r *resolver) mergeColumn(into, from *column) {
	if r.connect(into.node, from.node, Copy); into.star == nil || from.star == nil {
		return
	}
	r.spend(len(from.star.tables) * (1 + len(into.star.tables)/16))
	for _, t := range from.star.tables {
		if !slices.Contains(into.star.tables, t) {
			into.star.tables = append(into.star.tables, t)
		}
	}
	if from.star.common != 0 {
		into.star.common = r.derive(Copy, into.star.common, from.star.common)
	}
}

func (r *resolver) mergeByName(result, branch *relation, how *setBranch) *relation {
	merged := &relation{rows: result.rows, columns: make([]column, 0, len(result.columns))}
	var leftStar *column
	for i, c := range result.columns {
		if c.star != nil {
			leftStar = &result.columns[i]
			merged.add(c)
			continue
		}
		id, shared := r.columnOf(branch, c.name)
		if r.connect(c.node, id, Copy); shared || how.keeps != keepsCommon {
			merged.add(c)
		}
	}
	for _, c := range branch.columns {
		switch {
		case c.star == nil && result.find(c.name) == nil:
			if id, shared := r.columnOf(result, c.name); shared {
				merged.add(column{name: c.name, node: r.derive(Copy, id, c.node), kind: floating})
			} else if how.keeps == keepsAll {
				merged.add(column{name: c.name, node: r.derive(Copy, c.node), kind: c.kind})
			}
		case c.star != nil && leftStar == nil && how.keeps == keepsAll:
			own := column{name: "*", node: r.derive(Copy, c.node), star: c.star.without(result.names()...)}
			own.star.tables = slices.Clone(own.star.tables)
			merged.add(own)
		}
	}
	for _, c := range branch.columns {
		if c.star != nil && leftStar != nil {
			r.mergeColumn(leftStar, &c)
		}
	}
	if how.columns == nil {
		return merged
	}
	listed := &relation{rows: result.rows}
	for _, name := range how.columns {
		id, _ := r.columnOf(merged, name)
		listed.add(column{name: name, node: r.derive(Copy, id)})
	}
	return listed
}
