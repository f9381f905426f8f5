package standin

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"
)

func (s *Server) routeLineage() {
	const edge = "/lineage/table/{from}/{type}/{to}"
	s.route("PUT /lineage", func(c call) (int, any) {
		s.validate("api/lineage/addLineage.json", c.body)
		edge := object(c.body["edge"]) // Its own description is thrown away.
		details := Object{"source": "Manual"}
		maps.Copy(details, object(edge["lineageDetails"]))
		to := object(edge["toEntity"])
		s.storeEdge(c, text(object(edge["fromEntity"])["id"]), s.target(text(to["type"]), text(to["id"])), details)
		return http.StatusOK, nil
	})
	s.route("PATCH "+edge, func(c call) (int, any) {
		details := patched(s.edge(c), c)
		s.validate("type/entityLineage.json#/definitions/lineageDetails", details)
		s.storeEdge(c, c.PathValue("from"), s.target(c.PathValue("type"), c.PathValue("to")), details)
		return http.StatusOK, nil
	})
	s.route("DELETE "+edge, func(c call) (int, any) {
		s.edge(c)
		s.state.unlink(c.PathValue("from"), c.PathValue("to"))
		return http.StatusOK, nil
	})
	s.route("DELETE /lineage/table/{to}/type/{source}", func(c call) (int, any) {
		for from, details := range s.state.into[c.PathValue("to")] {
			if details["source"] == c.PathValue("source") {
				s.state.unlink(from, c.PathValue("to"))
			}
		}
		return http.StatusOK, nil
	})
	s.route("GET /lineage/getLineageEdge/{from}/{to}", func(c call) (int, any) { return http.StatusOK, Object{"edge": s.edge(c)} })
	s.route("GET /lineage/table/{id}", func(c call) (int, any) { return http.StatusOK, s.graph(s.withID(tables, c.PathValue("id")), c) })
	s.route("GET /lineage/metric/{id}", func(c call) (int, any) { return http.StatusOK, s.graph(s.withID(metrics, c.PathValue("id")), c) })
	s.route("GET /lineage/table/name/{fqn}", func(c call) (int, any) { return http.StatusOK, s.graph(s.named(tables, c.PathValue("fqn")), c) })
}

func (s *Server) target(kindName, id string) *record {
	if kindName == metrics.name {
		return s.withID(metrics, id)
	}
	return s.withID(tables, id)
}

func (s *Server) edge(c call) Object {
	details := s.state.into[c.PathValue("to")][c.PathValue("from")]
	if details == nil {
		refuse(http.StatusNotFound, "Lineage edge not found")
	}
	return details
}

// storeEdge replaces the whole edge, and accepts one from a table to itself.
func (s *Server) storeEdge(c call, fromID string, to *record, details Object) {
	from, toID := s.withID(tables, fromID), to.id()
	if pipeline := object(details["pipeline"]); pipeline != nil {
		expect(s.state.byID[text(pipeline["id"])] != nil, "no such pipeline")
	}
	details["createdBy"], details["updatedBy"] = c.user, c.user
	if stored := s.state.into[toID][fromID]; stored != nil && s.isFrom("2.1") {
		if carry(stored, details, "createdBy"); details["columnsLineage"] == nil {
			carry(stored, details, "columnsLineage")
		}
	}
	s.dropUnknownColumns(details, from, to)
	s.state.link(fromID, toID, details)
}

// dropUnknownColumns takes a metric for its own only column, from 2.1.
func (s *Server) dropUnknownColumns(details Object, from, to *record) {
	kept := []any{}
	for _, item := range items(details["columnsLineage"]) {
		mapping := object(item)
		if mapping["toColumn"] == nil {
			refuse(http.StatusInternalServerError, "NullPointerException")
		}
		sources := slices.DeleteFunc(items(mapping["fromColumns"]), func(column any) bool { return !from.hasColumn(text(column)) })
		isKnown := to.hasColumn(text(mapping["toColumn"])) || to.kind == metrics && s.isFrom("2.1") && mapping["toColumn"] == to.fqn()
		if mapping["fromColumns"] = sources; len(sources) > 0 && isKnown {
			kept = append(kept, mapping)
		}
	}
	details["columnsLineage"] = kept
}

func (s *Server) graph(start *record, c call) Object {
	nodes, seen := []Object{}, map[string]bool{start.id(): true}
	walk := func(links map[string]map[string]Object, depthParameter, near, far string) []Object {
		depth, err := strconv.Atoi(cmp.Or(c.FormValue(depthParameter), "1"))
		expect(err == nil && depth >= 0 && depth <= 3, "%s must be from 0 to 3", depthParameter)
		edges, frontier := []Object{}, []string{start.id()}
		for range depth {
			var next []string
			for _, id := range frontier {
				for other, details := range links[id] {
					edges, next = append(edges, Object{near: id, far: other, "lineageDetails": details}), append(next, other)
					if !seen[other] {
						seen[other], nodes = true, append(nodes, s.state.byID[other].reference())
					}
				}
			}
			frontier = next
		}
		return edges
	}
	upstream := walk(s.state.into, "upstreamDepth", "toEntity", "fromEntity")
	downstream := walk(s.state.outOf, "downstreamDepth", "fromEntity", "toEntity")
	return Object{"entity": start.reference(), "nodes": nodes, "upstreamEdges": upstream, "downstreamEdges": downstream}
}
