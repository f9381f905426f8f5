package history

import (
	"cmp"
	"slices"
	"strings"

	"tributary/lineage"
)

// star stands for all columns of a table.
const star = "*"

// step is what one statement of an event did, under the names of its time. It
// keeps the links and edges into temporary tables, which a rename may yet make
// lasting.
type step struct {
	Effect
	changes []change
}

// change is what a step did to a name, as far as working names are concerned.
type change struct {
	verb         verb
	table, other string
}

type verb uint8

const (
	created verb = iota
	ensured      // CREATE IF NOT EXISTS, with no rows, of a table not seen before.
	emptied
	written
	reported // Written in a way that only the engine's record tells.
	dropped
	renamed
	swapped
)

func (s *step) note(v verb, table string) {
	s.changes = append(s.changes, change{verb: v, table: table})
}

// doubt lowers the status, and keeps the first reason for the lowest.
func (e *Effect) doubt(status Status, reason string) {
	order := [...]Status{"", Resolved, Partial, Recorded, Unknown}
	if slices.Index(order[:], status) > slices.Index(order[:], e.Status) {
		e.Status, e.Reason = status, strings.ReplaceAll(reason, tempMark, "")
	}
}

// absorb makes e the union of both effects.
func (e *Effect) absorb(other *Effect) {
	e.doubt(other.Status, other.Reason)
	e.Reads = append(e.Reads, other.Reads...)
	e.Writes = append(e.Writes, other.Writes...)
	e.Beneath = append(e.Beneath, other.Beneath...)
	e.Through = append(e.Through, other.Through...)
	e.Links = append(e.Links, other.Links...)
	e.Edges = append(e.Edges, other.Edges...)
	e.Columns = append(e.Columns, other.Columns...)
	e.Defines = append(e.Defines, other.Defines...)
}

// withNames returns a copy in which every table's name has passed through f.
func (s *step) withNames(f func(string) string) step {
	column := func(c lineage.Column) lineage.Column { return lineage.Column{Table: f(c.Table), Name: c.Name} }
	return step{
		Effect: Effect{
			Status: s.Status, Reason: s.Reason,
			Reads: mapped(s.Reads, f), Writes: mapped(s.Writes, f),
			Beneath: mapped(s.Beneath, f), Through: mapped(s.Through, f),
			Links: mapped(s.Links, func(l Link) Link { return Link{f(l.From), f(l.To), l.Evidence} }),
			Edges: mapped(s.Edges, func(e Edge) Edge {
				e.From, e.To = column(e.From), column(e.To)
				return e
			}),
			Columns: mapped(s.Columns, column),
			Defines: mapped(s.Defines, func(d Definition) Definition { return Definition{f(d.Table), d.IsView, mapped(d.Reads, f)} }),
		},
		changes: mapped(s.changes, func(c change) change { return change{c.verb, f(c.table), f(c.other)} }),
	}
}

// namesWhere returns the distinct tables in the step that satisfy keep.
func (s *step) namesWhere(keep func(string) bool) []string {
	var names []string
	visit := func(tables ...string) {
		for _, table := range tables {
			if keep(table) && !slices.Contains(names, table) {
				names = append(names, table)
			}
		}
	}
	for _, tables := range [...][]string{s.Reads, s.Writes, s.Beneath, s.Through} {
		visit(tables...)
	}
	for _, l := range s.Links { // Every edge lies along a link.
		visit(l.From, l.To)
	}
	for _, c := range s.Columns {
		visit(c.Table)
	}
	for _, d := range s.Defines {
		visit(d.Table)
		visit(d.Reads...)
	}
	for _, c := range s.changes {
		visit(c.table, c.other)
	}
	return names
}

// hide removes the lineage that starts or ends at the chosen tables.
func (e *Effect) hide(isHidden func(string) bool) {
	e.Links = slices.DeleteFunc(e.Links, func(l Link) bool { return isHidden(l.From) || isHidden(l.To) })
	e.Edges = slices.DeleteFunc(e.Edges, func(e Edge) bool { return isHidden(e.From.Table) || isHidden(e.To.Table) })
	e.Columns = slices.DeleteFunc(e.Columns, func(c lineage.Column) bool { return isHidden(c.Table) })
}

// tidy sorts the lists in place and merges their duplicates.
func (e *Effect) tidy() {
	e.Reads, e.Writes = sortedSet(e.Reads), sortedSet(e.Writes)
	e.Beneath, e.Through = sortedSet(e.Beneath), sortedSet(e.Through)
	e.Links = merged(e.Links, compareLinks, func(l *Link) *Evidence { return &l.Evidence })
	e.Edges = merged(e.Edges, compareEdges, func(e *Edge) *Evidence { return &e.Evidence })
	slices.SortFunc(e.Columns, compareColumns)
	e.Columns = slices.Compact(e.Columns)

	var last []Definition // A script's last word on each name.
	for _, d := range slices.Backward(e.Defines) {
		last = append(last, Definition{d.Table, d.IsView, sortedSet(slices.Clone(d.Reads))})
	}
	slices.SortStableFunc(last, func(a, b Definition) int { return strings.Compare(a.Table, b.Table) })
	e.Defines = slices.CompactFunc(last, func(a, b Definition) bool { return a.Table == b.Table })
}

func merged[T any](items []T, compare func(a, b T) int, evidence func(*T) *Evidence) []T {
	slices.SortFunc(items, compare)
	kept := items[:0]
	for i := range items {
		if n := len(kept); n > 0 && compare(kept[n-1], items[i]) == 0 {
			*evidence(&kept[n-1]) |= *evidence(&items[i])
		} else {
			kept = append(kept, items[i])
		}
	}
	return kept
}

func compareLinks(a, b Link) int {
	return cmp.Or(strings.Compare(a.To, b.To), strings.Compare(a.From, b.From))
}

func compareEdges(a, b Edge) int {
	if order := compareColumns(a.To, b.To); order != 0 {
		return order
	}
	return cmp.Or(compareColumns(a.From, b.From), cmp.Compare(a.Role, b.Role))
}

func compareColumns(a, b lineage.Column) int {
	if a.Table != b.Table {
		return strings.Compare(a.Table, b.Table)
	}
	return strings.Compare(a.Name, b.Name)
}

func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

// without returns the names that are not among the excluded.
func without(names, excluded []string) []string {
	var kept []string
	for _, name := range names {
		if !slices.Contains(excluded, name) {
			kept = append(kept, name)
		}
	}
	return kept
}

func mapped[T, U any](items []T, f func(T) U) []U {
	if len(items) == 0 {
		return nil
	}
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}
