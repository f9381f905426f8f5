package history

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// knowledge is what is known of a table; nil is nothing. That of lasting tables
// is interned, so a table that is rebuilt as it was keeps caches valid.
type knowledge struct {
	kind     Kind
	columns  []string
	reads    []string // Of a view or a materialized view.
	declared bool     // The columns are not from DDL, and may be incomplete.
}

func (k *knowledge) value() knowledge {
	if k == nil {
		return knowledge{}
	}
	return *k
}

// slot holds the knowledge of one lasting name.
type slot struct {
	table    string
	latest   *knowledge
	declared *knowledge // The last that was declared.
	known    *knowledge // latest, with the declared columns if DDL left them unknown.
	lastRun  int        // The last run that has it among its premises.
}

type datedSchema struct {
	Schema
	declared bool
}

// schemaStore follows the schemas of lasting tables through time.
type schemaStore struct {
	slots    map[string]*slot
	interned map[string]*knowledge
	given    []datedSchema // In time order.
	applied  int
	learned  []Schema
}

func newSchemaStore(learned, declared []Schema) *schemaStore {
	s := &schemaStore{slots: map[string]*slot{}, interned: map[string]*knowledge{}}
	for _, schema := range declared {
		s.given = append(s.given, datedSchema{schema, true})
	}
	for _, schema := range learned {
		s.given = append(s.given, datedSchema{schema, false})
	}
	slices.SortStableFunc(s.given, func(a, b datedSchema) int { return a.At.Compare(b.At) })
	return s
}

func (s *schemaStore) slot(table string) *slot {
	found := s.slots[table]
	if found == nil {
		found = &slot{table: strings.Clone(table)}
		s.slots[found.table] = found
	}
	return found
}

// advance applies the given schemas that a statement at that moment could see.
// One learned at the very moment may be the statement's own doing.
func (s *schemaStore) advance(at time.Time) {
	for ; s.applied < len(s.given); s.applied++ {
		next := &s.given[s.applied]
		if next.At.After(at) || !next.declared && next.At.Equal(at) {
			return
		}
		s.apply(next)
	}
}

// restart forgets what the statements before the start did to lasting tables,
// since the learned schemas tell it in full.
func (s *schemaStore) restart(at time.Time) {
	for _, each := range s.slots {
		*each = slot{table: each.table}
	}
	s.learned, s.applied = nil, 0
	var later []datedSchema
	for _, schema := range s.given {
		if schema.declared && schema.At.After(at) {
			later = append(later, schema)
		} else {
			s.apply(&schema)
		}
	}
	s.given = later
}

func (s *schemaStore) apply(schema *datedSchema) {
	target := s.slot(schema.Table)
	k := knowledge{kind: schema.Kind, columns: schema.Columns, reads: schema.Refreshes}
	if schema.declared {
		before := target.latest.value()
		k.kind, k.declared = cmp.Or(k.kind, before.kind), true
		if len(k.reads) == 0 {
			k.reads = before.reads
		}
		target.declared = s.intern(knowledge{columns: schema.Columns})
	}
	s.set(target, s.intern(k))
}

// learn notes what DDL did.
func (s *schemaStore) learn(target *slot, k *knowledge, at time.Time) {
	if target.latest == k {
		return
	}
	s.set(target, k)
	v := k.value()
	s.learned = append(s.learned, Schema{Table: target.table, At: at, Columns: v.columns, Refreshes: v.reads, Kind: v.kind})
}

func (s *schemaStore) set(target *slot, k *knowledge) {
	target.latest, target.known = k, k
	if k != nil && k.columns == nil && target.declared != nil {
		target.known = s.intern(knowledge{kind: k.kind, columns: target.declared.columns, reads: k.reads, declared: true})
	}
}

func (s *schemaStore) intern(k knowledge) *knowledge {
	if k.kind == "" && len(k.columns) == 0 && len(k.reads) == 0 {
		return nil
	}
	key := string(k.kind) + "\x01" + strings.Join(k.columns, "\x00") + "\x01" + strings.Join(k.reads, "\x00")
	if k.declared {
		key += "\x01"
	}
	found := s.interned[key]
	if found == nil {
		found = &knowledge{kind: k.kind, columns: cloneAll(k.columns), reads: cloneAll(k.reads), declared: k.declared}
		s.interned[key] = found
	}
	return found
}

// cloneAll copies names so that they don't keep their statement's text alive.
func cloneAll(names []string) []string {
	if len(names) == 0 {
		return nil
	}
	clones := make([]string, len(names))
	for i, name := range names {
		clones[i] = strings.Clone(name)
	}
	return clones
}
