package standin

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"
)

// record is a stored entity.
type record struct {
	Object
	kind   *kind
	parent *record
}

func (r *record) id() string      { return text(r.Object["id"]) }
func (r *record) fqn() string     { return text(r.Object["fullyQualifiedName"]) }
func (r *record) isDeleted() bool { return r.Object["deleted"] == true }

func (r *record) reference() Object {
	return Object{"id": r.id(), "type": r.kind.name, "name": r.Object["name"], "fullyQualifiedName": r.fqn(), "deleted": r.isDeleted()}
}

func (r *record) isWithin(ancestor *record) bool {
	return r != nil && (r == ancestor || r.parent.isWithin(ancestor))
}

type state struct {
	byID   map[string]*record
	byName map[*kind]map[string]*record
	// Edges by one end's ID and then the other's. Both hold the same details.
	into, outOf map[string]map[string]Object
	// series holds, by an entity's ID and then by a key, what accumulates about it.
	series map[string]Object
	ranked map[string]bool
}

func newState() state {
	s := state{
		byID: map[string]*record{}, byName: map[*kind]map[string]*record{}, series: map[string]Object{},
		into: map[string]map[string]Object{}, outOf: map[string]map[string]Object{}, ranked: map[string]bool{},
	}
	for _, k := range kinds {
		s.byName[k] = map[string]*record{}
	}
	s.add(types, nil, "table", Object{"name": "table", "category": "entity", "customProperties": []any{}})
	for _, name := range []string{"string", "integer", "number", "markdown", "timestamp"} {
		s.add(types, nil, name, Object{"name": name, "category": "field"})
	}
	for _, name := range []string{"Sensitive", "NonSensitive", "None"} {
		s.add(tags, nil, "PII."+name, Object{"name": name})
	}
	return s
}

func (s state) add(k *kind, parent *record, fqn string, fields Object) *record {
	r := &record{fields, k, parent}
	fields["id"], fields["fullyQualifiedName"] = uuid.NewString(), fqn
	s.byID[r.id()], s.byName[k][fqn] = r, r
	return r
}

// remove deletes an entity for good, with all that hangs on it.
func (s state) remove(gone *record) {
	for id, r := range s.byID {
		if !r.isWithin(gone) {
			continue
		}
		for from := range s.into[id] {
			s.unlink(from, id)
		}
		for to := range s.outOf[id] {
			s.unlink(id, to)
		}
		delete(s.byID, id)
		delete(s.byName[r.kind], r.fqn())
		delete(s.series, id)
	}
}

func (s state) link(from, to string, details Object) {
	inner(s.into, to)[from], inner(s.outOf, from)[to] = details, details
}

func (s state) unlink(from, to string) {
	delete(s.into[to], from)
	delete(s.outOf[from], to)
}

func inner[T any](outer map[string]map[string]T, key string) map[string]T {
	if outer[key] == nil {
		outer[key] = map[string]T{}
	}
	return outer[key]
}

func live(r *record, k *kind, key string) *record {
	if r == nil || r.isDeleted() || r.kind != k {
		refuse(http.StatusNotFound, "%s instance for %s not found", k.name, key)
	}
	return r
}

func (s *Server) withID(k *kind, id string) *record { return live(s.state.byID[id], k, id) }
func (s *Server) named(k *kind, fqn string) *record { return live(s.state.byName[k][fqn], k, fqn) }

func qualify(parent, name string) string {
	if strings.ContainsAny(name, `."`) {
		name = `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
	}
	return strings.TrimPrefix(parent+"."+name, ".")
}

var anyID = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// Snapshot returns everything stored, one JSON text per thing, with names in place of IDs.
// Two servers that were told the same have the same snapshot.
func (s *Server) Snapshot() map[string]string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	snapshot := map[string]string{}
	withNames := func(text string) string {
		return anyID.ReplaceAllStringFunc(text, func(id string) string {
			if r := s.state.byID[id]; r != nil {
				return strings.ReplaceAll(r.fqn(), `"`, `'`)
			}
			return id
		})
	}
	note := func(key string, value any) {
		encoded, _ := json.Marshal(value) // It came from JSON.
		snapshot[withNames(key)] = withNames(string(encoded))
	}
	for id, r := range s.state.byID {
		note(r.kind.name+" "+r.fqn(), r.Object)
		for key, value := range s.state.series[id] {
			note(fmt.Sprintf("%s of %s", key, r.fqn()), value)
		}
		for from, details := range s.state.into[id] {
			note(fmt.Sprintf("edge %s -> %s", from, id), details)
		}
	}
	note("ranked", slices.Sorted(maps.Keys(s.state.ranked)))
	return snapshot
}
