package history

import (
	"hash/maphash"
	"slices"
	"strings"

	"tributary/lineage"
)

// stepStore keeps each distinct step once, and each distinct list and string in
// them once. What it returns is shared, and must not be changed.
type stepStore struct {
	strings map[string]string
	seed    maphash.Seed
	byHash  map[uint32]int32
	steps   []packedStep

	names   pool[string]
	links   pool[Link]
	edges   pool[Edge]
	columns pool[lineage.Column]
	defines pool[packedDefinition]
	changes pool[change]
}

// packedStep holds an index into a pool for each of a step's lists.
type packedStep struct {
	verdict, reads, writes, beneath, through int32
	links, edges, columns, defines, changes  int32
}

type packedDefinition struct {
	table  string
	isView bool
	reads  int32
}

func newStepStore() *stepStore {
	s := &stepStore{strings: map[string]string{}, seed: maphash.MakeSeed(), byHash: map[uint32]int32{}}
	column := func(c lineage.Column) lineage.Column {
		return lineage.Column{Table: s.own(c.Table), Name: s.own(c.Name)}
	}
	s.names = newPool(s.own)
	s.columns = newPool(column)
	s.links = newPool(func(l Link) Link { return Link{s.own(l.From), s.own(l.To), l.Evidence} })
	s.edges = newPool(func(e Edge) Edge {
		e.From, e.To = column(e.From), column(e.To)
		return e
	})
	s.defines = newPool(func(d packedDefinition) packedDefinition { return packedDefinition{s.own(d.table), d.isView, d.reads} })
	s.changes = newPool(func(c change) change { return change{c.verb, s.own(c.table), s.own(c.other)} })
	return s
}

// own returns a copy of the text that keeps no statement alive.
func (s *stepStore) own(text string) string {
	owned, ok := s.strings[text]
	if !ok {
		owned = strings.Clone(text)
		s.strings[owned] = owned
	}
	return owned
}

// put tidies a step whose lists are the caller's own, and returns its id.
func (s *stepStore) put(st *step) int32 {
	st.tidy()
	packed := packedStep{
		verdict: s.names.put([]string{string(st.Status), st.Reason}),
		reads:   s.names.put(st.Reads),
		writes:  s.names.put(st.Writes),
		beneath: s.names.put(st.Beneath),
		through: s.names.put(st.Through),
		links:   s.links.put(st.Links),
		edges:   s.edges.put(st.Edges),
		columns: s.columns.put(st.Columns),
		changes: s.changes.put(st.changes),
		defines: s.defines.put(mapped(st.Defines, func(d Definition) packedDefinition {
			return packedDefinition{d.Table, d.IsView, s.names.put(d.Reads)}
		})),
	}
	id, isNew := findOrAdd(s.byHash, maphash.Comparable(s.seed, packed), len(s.steps), func(id int32) bool { return s.steps[id] == packed })
	if isNew {
		s.steps = append(s.steps, packed)
	}
	return id
}

func (s *stepStore) putAll(steps []step) []int32 {
	return mapped(steps, func(st step) int32 { return s.put(&st) })
}

// seal frees what only put needs.
func (s *stepStore) seal() {
	s.strings, s.byHash = nil, nil
	s.names.byHash, s.links.byHash, s.edges.byHash, s.columns.byHash = nil, nil, nil, nil
}

func (s *stepStore) get(id int32) step {
	p, names := &s.steps[id], s.names.lists
	return step{
		Effect: Effect{
			Status: Status(names[p.verdict][0]), Reason: names[p.verdict][1],
			Reads: names[p.reads], Writes: names[p.writes],
			Beneath: names[p.beneath], Through: names[p.through],
			Links: s.links.lists[p.links], Edges: s.edges.lists[p.edges], Columns: s.columns.lists[p.columns],
			Defines: mapped(s.defines.lists[p.defines], func(d packedDefinition) Definition {
				return Definition{d.table, d.isView, names[d.reads]}
			}),
		},
		changes: s.changes.lists[p.changes],
	}
}

// pool numbers distinct lists in order of arrival. The empty list is 0.
type pool[T comparable] struct {
	seed   maphash.Seed
	byHash map[uint32]int32
	lists  [][]T
	own    func(T) T
}

func newPool[T comparable](own func(T) T) pool[T] {
	return pool[T]{seed: maphash.MakeSeed(), byHash: map[uint32]int32{}, lists: [][]T{nil}, own: own}
}

func (p *pool[T]) put(list []T) int32 {
	if len(list) == 0 {
		return 0
	}
	var sum uint64
	for _, item := range list {
		sum = sum*31 + maphash.Comparable(p.seed, item)
	}
	id, isNew := findOrAdd(p.byHash, sum, len(p.lists), func(id int32) bool { return slices.Equal(p.lists[id], list) })
	if isNew {
		p.lists = append(p.lists, mapped(list, p.own))
	}
	return id
}

// findOrAdd looks a value up in an index that holds no copy of it. A value that
// collides takes the next free hash.
func findOrAdd(byHash map[uint32]int32, sum uint64, nextID int, equals func(id int32) bool) (id int32, isNew bool) {
	for hash := uint32(sum); ; hash++ {
		id, taken := byHash[hash]
		if !taken {
			byHash[hash] = int32(nextID)
			return int32(nextID), true
		}
		if equals(id) {
			return id, false
		}
	}
}
