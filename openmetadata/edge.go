package openmetadata

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// The server keeps one edge per pair of tables, shared by all who write to it.
// So ours end their description with a stamp that holds a receipt for each part
// that we wrote. A part without a receipt is someone else's, and stays.

// details is an edge as the server stores it.
type details struct {
	Source      string          `json:"source,omitempty"`
	SQL         string          `json:"sqlQuery,omitempty"`
	Description string          `json:"description,omitempty"`
	Columns     []columnLineage `json:"columnsLineage"`
	Pipeline    *reference      `json:"pipeline,omitempty"`
	Temporary   []any           `json:"tempLineageTables,omitempty"`
}

type columnLineage struct {
	From     []string `json:"fromColumns"`
	To       string   `json:"toColumn"`
	Function string   `json:"function,omitempty"`
}

// finding is what we have to say about an edge. The zero value says nothing.
type finding struct {
	source, sql, prose string
	mappings           map[Mapping]bool // Of fully qualified names.
}

func (m Mapping) receipt() string { return receipt(strings.ToLower(m.From), strings.ToLower(m.To)) }

func stampPattern(name string) *regexp.Regexp {
	return regexp.MustCompile(` ?\(` + regexp.QuoteMeta(name) + `:((?: [a-z2-7]{6})*)\)`)
}

// storedEdge is an edge with our stamp taken apart.
type storedEdge struct {
	details
	prose   string
	ours    receipts
	stamped bool
}

func readStamp(stored details, stamp *regexp.Regexp) storedEdge {
	edge := storedEdge{details: stored, prose: stored.Description}
	if found := stamp.FindStringSubmatch(stored.Description); found != nil {
		edge.prose, edge.ours, edge.stamped = strings.Replace(stored.Description, found[0], "", 1), parseReceipts(found[1]), true
	}
	return edge
}

func (e storedEdge) owns(text string) bool { return text == "" || e.ours[receipt(text)] }

// isOursAlone reports whether nobody else has added to the edge or changed it.
func (e storedEdge) isOursAlone() bool {
	theirs := func(c columnLineage) bool {
		return c.Function != "" || slices.ContainsFunc(c.From, func(from string) bool { return !e.ours[Mapping{from, c.To}.receipt()] })
	}
	return e.stamped && e.owns(e.prose) && e.owns(e.SQL) && e.owns(e.Source) &&
		e.Pipeline == nil && len(e.Temporary) == 0 && !slices.ContainsFunc(e.Columns, theirs)
}

// merged returns the edge with a finding in place of our last one. Unless the
// finding is complete, our mappings that it lacks stay too.
func (e storedEdge) merged(found finding, name string, complete bool) details {
	next, ours := e.details, receipts{}
	next.Columns = []columnLineage{}
	missing := maps.Clone(found.mappings)
	for _, c := range e.Columns {
		var from []string
		for _, source := range c.From {
			mapping := Mapping{source, c.To}
			isOurs := e.ours[mapping.receipt()] && c.Function == ""
			if isOurs && complete && !found.mappings[mapping] {
				continue
			}
			if from = append(from, source); isOurs {
				ours[mapping.receipt()] = true
			}
			delete(missing, mapping)
		}
		if c.From = from; from != nil {
			next.Columns = append(next.Columns, c)
		}
	}
	for _, mapping := range slices.SortedFunc(maps.Keys(missing), compareMappings) {
		ours[mapping.receipt()] = true
		at := slices.IndexFunc(next.Columns, func(c columnLineage) bool { return c.To == mapping.To && c.Function == "" })
		if at < 0 {
			at, next.Columns = len(next.Columns), append(next.Columns, columnLineage{To: mapping.To})
		}
		next.Columns[at].From = append(next.Columns[at].From, mapping.From)
	}
	if !e.stamped {
		return next // Another's edge gets our mappings, and keeps its words.
	}
	take := func(stored, wanted string) string {
		if !e.owns(stored) {
			return stored
		}
		if wanted != "" {
			ours[receipt(wanted)] = true
		}
		return wanted
	}
	next.SQL, next.Description = take(e.SQL, found.sql), take(e.prose, found.prose)
	if found.prose != "" {
		next.Source = take(e.Source, found.source)
		next.Description += " (" + strings.TrimSpace(name+": "+ours.String()) + ")"
	}
	return next
}

func compareMappings(a, b Mapping) int {
	return cmp.Or(cmp.Compare(a.To, b.To), cmp.Compare(a.From, b.From))
}

// patchTo sets whole members, so that sending it twice does no harm.
func (d details) patchTo(next details) (patch []operation) {
	before, _ := json.Marshal(append([]columnLineage{}, d.Columns...)) // Plain texts always encode.
	if after, _ := json.Marshal(next.Columns); string(before) != string(after) {
		patch = append(patch, set("/columnsLineage", next.Columns))
	}
	for _, member := range []struct{ path, before, after string }{
		{"/description", d.Description, next.Description}, {"/sqlQuery", d.SQL, next.SQL}, {"/source", d.Source, next.Source},
	} {
		if member.before != member.after {
			patch = append(patch, set(member.path, member.after))
		}
	}
	return patch
}
