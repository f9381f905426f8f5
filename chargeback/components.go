package chargeback

import "slices"

// search is a table's state in Tarjan's algorithm.
type search struct {
	visited, lowest int
	component       int // Above zero once known.
}

// upstreamFirst groups tables into cycles and single tables, each after all that feed it.
func upstreamFirst(tables []*table) [][]*table {
	var (
		components [][]*table
		stack      []*table
		visits     int
		visit      func(t *table)
	)
	visit = func(t *table) {
		visits++
		t.visited, t.lowest = visits, visits
		depth := len(stack)
		stack = append(stack, t)
		for next := range t.passed {
			if next.visited == 0 {
				visit(next)
			}
			if next.component == 0 {
				t.lowest = min(t.lowest, next.lowest)
			}
		}
		if t.lowest == t.visited {
			components = append(components, slices.Clone(stack[depth:]))
			for _, member := range stack[depth:] {
				member.component = len(components)
			}
			stack = stack[:depth]
		}
	}
	for _, t := range tables {
		if t.visited == 0 {
			visit(t)
		}
	}
	slices.Reverse(components)
	return components
}
