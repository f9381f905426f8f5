package history

import (
	"encoding/binary"
	"slices"
)

// scratchTables passes lineage through dbt's scratch tables and views. It works
// on final names, because one that is renamed into place is a table like any other.
type scratchTables struct {
	store    *stepStore
	contents map[string]*content
	names    map[int32][]string // The scratch tables in each step.
	passed   map[string]int32   // By step and the contents that it met.
}

// content is what a scratch table was filled with since it was last made.
type content struct {
	fills []int32 // Steps.
	since int64   // The time of the oldest statement that it rests on.
}

func newScratchTables(store *stepStore) *scratchTables {
	return &scratchTables{store, map[string]*content{}, map[int32][]string{}, map[string]int32{}}
}

// contentAt is nil unless the table and all behind it were made within the day.
func (t *scratchTables) contentAt(table string, at int64) *content {
	if c := t.contents[table]; c != nil && at-c.since <= day {
		return c
	}
	return nil
}

// follow returns the step with its lineage passed through scratch tables, and
// notes what it puts into them.
func (t *scratchTables) follow(id int32, at int64) int32 {
	names, ok := t.names[id]
	if !ok {
		s := t.store.get(id)
		names = s.namesWhere(isScratch)
		t.names[id] = names
	}
	if len(names) == 0 {
		return id
	}
	s := t.store.get(id)
	since := at
	for _, l := range s.Links {
		if !isScratch(l.From) {
			continue
		}
		if c := t.contentAt(l.From, at); c != nil {
			since = min(since, c.since)
		} else {
			since = never.at
		}
	}
	passed := t.pass(id, &s, names, at)
	for _, c := range s.changes {
		switch {
		case !isScratch(c.table), c.verb == written:
		case c.verb >= dropped:
			delete(t.contents, c.table)
		default:
			t.contents[c.table] = &content{since: at}
		}
	}
	for _, l := range s.Links {
		if c := t.contentAt(l.To, at); c != nil {
			c.since = min(c.since, since)
			if !slices.Contains(c.fills, passed) {
				c.fills = append(c.fills, passed)
			}
		}
	}
	return passed
}

func (t *scratchTables) pass(id int32, s *step, names []string, at int64) int32 {
	key := binary.AppendVarint(nil, int64(id))
	for _, table := range names {
		c := t.contentAt(table, at)
		if c == nil {
			key = binary.AppendVarint(key, -1)
			continue
		}
		key = binary.AppendVarint(key, int64(len(c.fills)))
		for _, fill := range c.fills {
			key = binary.AppendVarint(key, int64(fill))
		}
	}
	if passed, ok := t.passed[string(key)]; ok {
		return passed
	}
	holdings := map[string]*holding{}
	for _, table := range names {
		if c := t.contentAt(table, at); c != nil {
			holdings[table] = &holding{}
			for _, fill := range c.fills {
				filler := t.store.get(fill)
				holdings[table].fill(table, &filler.Effect)
			}
		}
	}
	own := step{changes: s.changes}
	own.absorb(&s.Effect)
	own.passThrough(func(table string) *holding { return holdings[table] })
	passed := t.store.put(&own)
	t.passed[string(key)] = passed
	return passed
}
