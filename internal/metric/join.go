package metric

import (
	"fmt"
	"slices"
	"strings"
)

// relationship leads from many rows to one.
type relationship struct {
	name                   string
	from, to               *Dataset
	fromColumns, toColumns []string
}

// routes finds the last step of a shortest way to each dataset, leaving one relationship out.
func (s *Dataset) routes(without *relationship) map[*Dataset]*relationship {
	last := map[*Dataset]*relationship{s: nil}
	for queue := []*Dataset{s}; len(queue) > 0; queue = queue[1:] {
		for _, link := range queue[0].links {
			if _, seen := last[link.to]; !seen && link != without {
				last[link.to], queue = link, append(queue, link.to)
			}
		}
	}
	return last
}

// pathTo is the one way from a dataset to another that goes from many to one at every step.
func (s *Dataset) pathTo(target *Dataset) (path []*relationship, err error) {
	if s == target {
		return nil, nil
	}
	last := s.routes(nil)
	if last[target] == nil {
		return nil, fmt.Errorf("no many-to-one relationships lead from %s to %s, so a row of %[1]s could be counted several times", s.Name, target.Name)
	}
	for step := last[target]; step != nil; step = last[step.from] {
		if s.routes(step)[target] != nil {
			return nil, fmt.Errorf("the way from %s to %s is ambiguous: one goes through %s and another doesn't; give each role a dataset of its own", s.Name, target.Name, step.name)
		}
		if len(step.to.keys) > 0 && !slices.ContainsFunc(step.to.keys, step.covers) {
			return nil, fmt.Errorf("relationship %s joins on %s, which is no primary or unique key of %s, so rows could be counted several times",
				step.name, strings.Join(step.toColumns, ", "), step.to.Name)
		}
		path = append(path, step)
	}
	slices.Reverse(path)
	return path, nil
}

func (r *relationship) covers(key []string) bool {
	return !slices.ContainsFunc(key, func(column string) bool {
		return !slices.ContainsFunc(r.toColumns, func(joined string) bool { return strings.EqualFold(joined, column) })
	})
}

// homeOf picks the dataset that has the most rows: the one from which all the others can be reached.
func homeOf(datasets []*Dataset) (home *Dataset, err error) {
	for _, candidate := range datasets {
		reached := candidate.routes(nil)
		if !slices.ContainsFunc(datasets, func(other *Dataset) bool { return other != candidate && reached[other] == nil }) {
			home = candidate
			break
		}
	}
	if home == nil {
		names := namesOf(datasets, func(s *Dataset) string { return s.Name })
		return nil, fmt.Errorf("one aggregate reads %s, and many-to-one relationships lead from none of them to all the others", strings.Join(names, " and "))
	}
	for _, other := range datasets {
		if _, err := home.pathTo(other); err != nil {
			return nil, err
		}
	}
	return home, nil
}

// repeated finds a column whose value a sum over home's rows would take several
// times. A factor may come from anywhere, as a price does, if another is home's own.
func repeated(n *node, home *Dataset) *node {
	switch n.op {
	case opColumn:
		key := namesOf(home.primaryKey, strings.ToLower)
		if n.dataset != home || home.query != nil && home.query.MayRepeat(strings.ToLower(n.column.Text), key) {
			return n
		}
		return nil
	case opMultiply, opDivide, opRoundedQuotient:
		left, right := repeated(n.args[0], home), repeated(n.args[1], home)
		if left == nil && n.args[0].readsRows() || right == nil && n.args[1].readsRows() {
			return nil
		}
	case opCoalesce, opNullIf, opGreatest, opLeast, opDaysBetween:
		if slices.ContainsFunc(n.args, func(arg *node) bool { return arg.readsRows() && repeated(arg, home) == nil }) {
			return nil
		}
	}
	for i, arg := range n.args {
		if n.op == opCase && isCondition(n, i) {
			continue
		}
		if found := repeated(arg, home); found != nil {
			return found
		}
	}
	return nil
}
