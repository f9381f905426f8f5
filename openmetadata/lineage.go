package openmetadata

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// lineagePush is the step that writes and retires edges.
type lineagePush struct {
	*push
	stamp  *regexp.Regexp
	wanted map[string]map[*table]*finding // By the target's ID, then by source.
	stale  map[ends]string                // Our edges that the catalog lacks, with their names.
}

// ends are the IDs of a table and of the table or metric that it feeds.
type ends struct{ from, to, toType string }

func (e ends) path() string { return "/lineage/table/" + e.from + "/" + e.toType + "/" + e.to }

func (p *push) pushLineage(ctx context.Context) {
	l := &lineagePush{push: p, stamp: stampPattern(p.Name), wanted: map[string]map[*table]*finding{}, stale: map[ends]string{}}
	for _, edge := range p.catalog.Edges {
		l.resolve(edge)
	}
	visited := slices.Clone(p.orphans)
	for _, t := range p.tables {
		visited = append(visited, t.entity)
	}
	each(ctx, p, visited, func(target *entity) { l.visit(ctx, target) })

	if len(l.stale) > 0 && (!p.catalog.Complete || !p.isClean()) {
		p.skip("edges that seem stale (%d): they are retired only after a complete run and push", len(l.stale))
		return
	}
	byTarget := map[string][]ends{}
	for edge := range l.stale {
		byTarget[edge.to] = append(byTarget[edge.to], edge)
	}
	each(ctx, p, slices.Collect(maps.Values(byTarget)), func(edges []ends) {
		for _, edge := range edges {
			p.failed("retire edge "+l.stale[edge], l.retire(ctx, edge))
		}
	})
}

// resolve puts an edge in the server's names. The server would drop a mapping
// to an unknown column and still answer 200, so that is found out here.
func (l *lineagePush) resolve(edge Edge) {
	drop := func(m Mapping, reason string) {
		l.report.Dropped = append(l.report.Dropped, fmt.Sprintf("%s.%s -> %s.%s: %s", edge.From, m.From, edge.To, m.To, reason))
	}
	from, to := l.byName[edge.From], l.byName[edge.To]
	if from == nil || to == nil {
		for _, m := range edge.Columns {
			drop(m, "one of the tables is not on the server")
		}
		return
	}
	if from == to {
		return // The server would accept it, and draw a loop.
	}
	found := l.finding(from, to, edge)
	before := len(found.mappings)
	for _, m := range edge.Columns {
		expanded := expand(m, from, to)
		if expanded == nil {
			drop(m, "the columns behind * are unknown")
		}
		for _, m := range expanded {
			source, hasSource := from.columns.find(m.From)
			target, hasTarget := to.columns.find(m.To)
			switch {
			case !hasSource:
				drop(m, from.whyNot(m.From))
			case !hasTarget:
				drop(m, to.whyNot(m.To))
			default:
				found.mappings[Mapping{source, target}] = true
			}
		}
	}
	l.report.Mappings += len(found.mappings) - before
}

func (l *lineagePush) finding(from, to *table, edge Edge) *finding {
	if l.wanted[to.ID] == nil {
		l.wanted[to.ID] = map[*table]*finding{}
	}
	if found := l.wanted[to.ID][from]; found != nil {
		return found
	}
	found := &finding{source: "QueryLineage", sql: edge.SQL, prose: "Found by Tributary.", mappings: map[Mapping]bool{}}
	if edge.Own {
		found.source = "PipelineLineage"
	} else if to.facts.IsView {
		found.source = "ViewLineage"
	}
	// The server has no column edge that leads to whole rows.
	if len(edge.Shaping) > 0 {
		found.prose += " Rows are joined, filtered, grouped or sorted by: " + strings.Join(edge.Shaping, ", ") + "."
	}
	l.wanted[to.ID][from] = found
	l.report.Edges++
	return found
}

// expand fills in a star from the server's columns: it copies each under its own name.
func expand(m Mapping, from, to *table) (expanded []Mapping) {
	switch {
	case m.From != Star && m.To != Star:
		return []Mapping{m}
	case m.From == Star && m.To == Star:
		for _, c := range from.Columns {
			if _, ok := to.columns.find(c.Name); ok {
				expanded = append(expanded, Mapping{c.Name, c.Name})
			}
		}
	}
	return expanded
}

func (t *table) whyNot(column string) string {
	if len(t.columns.like(column)) > 1 {
		return fmt.Sprintf("several columns of %s differ from %s only in case", t.FQN, column)
	}
	return fmt.Sprintf("%s has no column %s", t.FQN, column)
}

// neighbours is read from the server's database. Its search index may disagree.
type neighbours struct {
	Nodes []struct {
		entity
		Type string
	}
	UpstreamEdges, DownstreamEdges []struct {
		FromEntity, ToEntity string
		LineageDetails       details
	}
}

// visit writes the edges into one table, in sequence, since they all update one search document.
func (l *lineagePush) visit(ctx context.Context, target *entity) {
	var around neighbours
	if !target.isNew {
		path := "/lineage/table/" + target.ID + "?upstreamDepth=1&downstreamDepth=1"
		if l.failed("read the lineage of "+target.FQN, l.send(ctx, get(path, &around))) {
			return
		}
	}
	l.noteStale(target, around)
	stored := around.upstream()
	for from, found := range l.wanted[target.ID] {
		l.writeEdge(ctx, from, target, "table", stored, *found)
	}
}

// upstream has the edges by their source's ID.
func (n neighbours) upstream() map[string]details {
	stored := map[string]details{}
	for _, edge := range n.UpstreamEdges {
		stored[edge.FromEntity] = edge.LineageDetails
	}
	return stored
}

func (l *lineagePush) writeEdge(ctx context.Context, from *table, to *entity, toType string, stored map[string]details, found finding) {
	name, edge, verb := from.FQN+" -> "+to.FQN, storedEdge{stamped: true}, Create
	if existing, ok := stored[from.ID]; ok {
		edge, verb = readStamp(existing, l.stamp), Update
	}
	l.failed("write edge "+name, l.store(ctx, Change{verb, "edge", name}, ends{from.ID, to.ID, toType}, edge, found))
}

func (l *lineagePush) store(ctx context.Context, change Change, at ends, stored storedEdge, found finding) error {
	next := stored.merged(found, l.Name, l.catalog.Complete)
	patch := stored.patchTo(next)
	switch {
	case patch == nil:
		return nil
	case stored.isOursAlone():
		edge := object{"fromEntity": reference{at.from, "table"}, "toEntity": reference{at.to, at.toType}, "lineageDetails": next}
		return l.write(ctx, change, request{method: http.MethodPut, path: "/lineage", body: object{"edge": edge}})
	default: // A PUT would erase what it leaves out.
		return l.write(ctx, change, request{method: http.MethodPatch, path: at.path(), body: patch})
	}
}

// noteStale looks both ways, since either end of an edge may have left the catalog.
func (l *lineagePush) noteStale(target *entity, around neighbours) {
	names := map[string]string{target.ID: target.FQN}
	for _, n := range around.Nodes {
		if n.Type == "table" && !n.Deleted {
			names[n.ID] = n.FQN
		}
	}
	for _, edge := range slices.Concat(around.UpstreamEdges, around.DownstreamEdges) {
		from, to := names[edge.FromEntity], names[edge.ToEntity]
		if from == "" || to == "" || l.isWanted(edge.FromEntity, edge.ToEntity) || l.isUnsure(from) || l.isUnsure(to) {
			continue
		}
		if l.stamp.MatchString(edge.LineageDetails.Description) {
			l.mutex.Lock()
			l.stale[ends{edge.FromEntity, edge.ToEntity, "table"}] = from + " -> " + to
			l.mutex.Unlock()
		}
	}
}

func (l *lineagePush) isWanted(fromID, toID string) bool {
	for from := range l.wanted[toID] {
		if from.ID == fromID {
			return true
		}
	}
	return false
}

func (l *lineagePush) isUnsure(fqn string) bool {
	return slices.ContainsFunc(l.unsure, func(name string) bool { return strings.HasPrefix(fqn+".", name+".") })
}

// retire deletes an edge, or if others have added to it, only our part.
func (l *lineagePush) retire(ctx context.Context, at ends) error {
	var current struct{ Edge details }
	if exists, err := l.find(ctx, "/lineage/getLineageEdge/"+at.from+"/"+at.to, &current); !exists {
		return err
	}
	change, stored := Change{Retire, "edge", l.stale[at]}, readStamp(current.Edge, l.stamp)
	if !stored.isOursAlone() {
		return l.store(ctx, change, at, stored, finding{})
	}
	return except(http.StatusNotFound, l.write(ctx, change, request{method: http.MethodDelete, path: at.path()}))
}
