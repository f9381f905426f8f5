package history

import (
	"slices"

	"tributary/lineage"
)

// holding is where the rows now in a temporary or scratch table came from.
type holding struct {
	links   []Link
	named   []Edge // Direct edges to named columns.
	stars   []starEdge
	shaping []Edge // Indirect edges.

	byColumn map[string][]int // Indexes into named.
	seen     map[Edge]bool
}

// starEdge carries all columns of a table whose schema is unknown.
type starEdge struct {
	Edge
	beside   []string // Columns that the same statement computed by name.
	isJoined bool     // It is one of several joined stars, so any could hold a given column.
}

// fill adds what a statement put into the table.
func (h *holding) fill(table string, e *Effect) {
	if h.seen == nil {
		h.byColumn, h.seen = map[string][]int{}, map[Edge]bool{}
	}
	for _, l := range e.Links {
		if l.To == table && !slices.Contains(h.links, l) {
			h.links = append(h.links, l)
		}
	}
	var beside, starred []string
	joins, firstStar := false, len(h.stars)
	for _, edge := range e.Edges {
		if edge.To.Table != table {
			continue
		}
		isNew := !h.seen[edge]
		h.seen[edge] = true
		switch {
		case !edge.Role.Direct():
			joins = joins || edge.Role == lineage.Join
			if isNew {
				h.shaping = append(h.shaping, edge)
			}
		case edge.To.Name == star:
			starred = append(starred, edge.From.Table)
			if isNew {
				h.stars = append(h.stars, starEdge{Edge: edge})
			}
		default:
			beside = append(beside, edge.To.Name)
			if isNew {
				h.byColumn[edge.To.Name] = append(h.byColumn[edge.To.Name], len(h.named))
				h.named = append(h.named, edge)
			}
		}
	}
	isJoined := joins && len(sortedSet(starred)) > 1
	for i := firstStar; i < len(h.stars); i++ {
		h.stars[i].beside, h.stars[i].isJoined = beside, isJoined
	}
}

// origins returns the direct edges into a column, and whether they are all.
func (h *holding) origins(column string) (edges []Edge, complete bool) {
	if column == star {
		return append(mapped(h.stars, func(s starEdge) Edge { return s.Edge }), h.named...), true
	}
	edges, complete = mapped(h.byColumn[column], func(i int) Edge { return h.named[i] }), true
	for _, s := range h.stars {
		switch {
		case slices.Contains(s.beside, column):
		case s.isJoined:
			complete = false
		default:
			if s.From.Name == star {
				s.From.Name = column
			}
			edges = append(edges, s.Edge)
		}
	}
	return edges, complete
}

// passThrough replaces the lineage that starts at a table with a holding by
// lineage from where that table's rows came. It leaves the old lists unchanged.
func (e *Effect) passThrough(holdingOf func(table string) *holding) {
	var passed Effect
	for _, l := range e.Links {
		h := holdingOf(l.From)
		if h == nil {
			passed.Links = append(passed.Links, l)
			continue
		}
		for _, first := range h.links {
			passed.Links = append(passed.Links, Link{first.From, l.To, along(first.Evidence, l.Evidence)})
		}
		for _, first := range h.shaping {
			first.To, first.Evidence = lineage.Column{Table: l.To, Name: star}, along(first.Evidence, l.Evidence)
			passed.Edges = append(passed.Edges, first)
		}
	}
	for _, second := range e.Edges {
		h := holdingOf(second.From.Table)
		if h == nil {
			passed.Edges = append(passed.Edges, second)
			continue
		}
		origins, complete := h.origins(second.From.Name)
		if !complete {
			e.doubt(Partial, second.From.Name+" is in one of the tables joined into "+second.From.Table)
		}
		for _, first := range origins {
			passed.Edges = append(passed.Edges, compose(first, second))
		}
	}
	for _, c := range e.Columns {
		h := holdingOf(c.Table)
		if h == nil {
			passed.Columns = append(passed.Columns, c)
			continue
		}
		origins, _ := h.origins(c.Name)
		for _, first := range origins {
			passed.Columns = append(passed.Columns, first.From)
		}
	}
	passed.tidy()
	e.Links, e.Edges, e.Columns = passed.Links, passed.Edges, passed.Columns
}

// compose joins a direct edge and the edge that follows it. Roles are declared
// from the weakest direct one to the indirect ones, so the greater prevails.
func compose(first, second Edge) Edge {
	to := second.To
	if second.From.Name == star && to.Name == star && second.Role.Direct() {
		to.Name = first.To.Name
	}
	return Edge{lineage.Edge{From: first.From, To: to, Role: max(first.Role, second.Role)}, along(first.Evidence, second.Evidence)}
}

// along returns the witnesses to both halves of a path. When each saw only one
// half, the path rests on the record.
func along(first, second Evidence) Evidence {
	if both := first & second; both != 0 {
		return both
	}
	return FromRecord
}
