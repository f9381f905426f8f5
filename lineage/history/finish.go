package history

import (
	"encoding/binary"
	"slices"
	"strings"
)

// Finish returns what every event did, now that the final name of each table is
// known. Effects share their lists, which must not be changed. It ends the replay.
func (r *Replay) Finish() Outcome {
	r.cache, r.sessions = scriptCache{}, nil
	r.settle()

	out := Outcome{EffectOf: make([]int32, 0, r.events)}
	if r.started {
		out.Learned = r.schemas.learned
	}
	var effects []int32 // As steps in the store.
	var indexOf []int32 // By step, or -1.
	number := func(entries []entry) int32 {
		id := r.store.put(r.effect(entries))
		for int(id) >= len(indexOf) {
			indexOf = append(indexOf, -1)
		}
		if indexOf[id] < 0 {
			indexOf[id], effects = int32(len(effects)), append(effects, id)
		}
		return indexOf[id]
	}
	ofStep := slices.Repeat([]int32{-1}, len(r.store.steps))
	ofScript := map[string]int32{}
	var key []byte
	for rest := r.log; len(rest) > 0; {
		n := 1
		for n < len(rest) && !rest[n].isFirst {
			n++
		}
		entries := rest[:n]
		rest = rest[n:]
		if id := entries[0].step; n == 1 {
			if ofStep[id] < 0 {
				ofStep[id] = number(entries)
			}
			out.EffectOf = append(out.EffectOf, ofStep[id])
			continue
		}
		key = key[:0]
		for _, e := range entries {
			key = binary.AppendVarint(key, int64(e.step))
		}
		index, ok := ofScript[string(key)]
		if !ok {
			index = number(entries)
			ofScript[string(key)] = index
		}
		out.EffectOf = append(out.EffectOf, index)
	}
	r.log = nil
	r.store.seal()
	out.Effects = mapped(effects, func(id int32) Effect { return r.store.get(id).Effect })
	return out
}

// effect unites the settled steps of one event.
func (r *Replay) effect(entries []entry) *step {
	var s step
	for _, e := range entries {
		part := r.store.get(e.step)
		s.absorb(&part.Effect)
	}
	s.Reads, s.Beneath = without(s.Reads, s.Writes), without(s.Beneath, s.Writes)
	if len(s.Beneath) == 0 {
		s.Through = nil
	}
	s.hide(isPassing)
	s.Links = slices.DeleteFunc(s.Links, func(l Link) bool { return l.From == l.To })
	s.Edges = slices.DeleteFunc(s.Edges, func(e Edge) bool { return e.From.Table == e.To.Table })
	s.Defines = slices.DeleteFunc(s.Defines, func(d Definition) bool { return isTemporary(d.Table) })
	if len(s.namesWhere(isTemporary)) > 0 {
		s = s.withNames(func(table string) string { return strings.Replace(table, tempMark, "#", 1) })
	}
	return &s
}

// unsettled is a step whose effect may depend on its place in the log.
type unsettled struct {
	moving   []string // Its tables that are renamed or swapped at some time.
	changes  []change // To those.
	isRename bool
	variants []variant
}

// variant is a step under one choice of final names.
type variant struct {
	finals []string
	fate   fate
	step   int32
}

// settle rewrites the log in final names, and passes it through scratch tables.
func (r *Replay) settle() {
	pending := r.unsettledSteps()
	count := 0
	for _, e := range r.log {
		if u := pending[e.step]; u != nil {
			count += len(u.changes)
		}
	}
	occurrences := make([]occurrence, 0, count)
	for i, e := range r.log {
		if u := pending[e.step]; u != nil {
			for _, c := range u.changes {
				occurrences = append(occurrences, occurrence{change: c, moment: moment{e.at, i}})
			}
		}
	}
	renames, scratch := settleRenames(occurrences, r.schemas.given), newScratchTables(r.store)
	var v variant
	for i := range r.log {
		e := &r.log[i]
		u := pending[e.step]
		if u == nil {
			continue
		}
		v.finals, v.fate = v.finals[:0], plainRename
		if u.isRename {
			v.fate = renames.fates[i]
		}
		for _, table := range u.moving {
			v.finals = append(v.finals, renames.finalName(table, moment{e.at, i}))
		}
		e.step = scratch.follow(r.rewritten(e.step, u, v), e.at)
	}
}

// unsettledSteps is nil at the id of each step that means the same everywhere.
func (r *Replay) unsettledSteps() []*unsettled {
	moving := map[string]bool{}
	for _, changes := range r.store.changes.lists {
		for _, c := range changes {
			if c.other != "" {
				moving[c.table], moving[c.other] = true, true
			}
		}
	}
	pending := make([]*unsettled, len(r.store.steps))
	for id := range pending {
		s := r.store.get(int32(id))
		names := s.namesWhere(func(table string) bool { return moving[table] || isScratch(table) })
		if len(names) == 0 {
			continue
		}
		u := &unsettled{moving: slices.DeleteFunc(names, func(table string) bool { return !moving[table] })}
		for _, c := range s.changes {
			if moving[c.table] {
				u.changes, u.isRename = append(u.changes, c), c.verb == renamed
			}
		}
		pending[id] = u
	}
	return pending
}

// maxVariants keeps the search short for a working name that has a new final
// name every time.
const maxVariants = 8

func (r *Replay) rewritten(id int32, u *unsettled, v variant) int32 {
	for _, known := range u.variants {
		if known.fate == v.fate && slices.Equal(known.finals, v.finals) {
			return known.step
		}
	}
	original := r.store.get(id)
	s := original.withNames(func(table string) string {
		if i := slices.Index(u.moving, table); i >= 0 {
			return v.finals[i]
		}
		return table
	})
	if v.fate != plainRename {
		s.Links, s.Edges = nil, nil
	}
	if v.fate == absorbed {
		s.Defines = nil
	}
	v.finals, v.step = slices.Clone(v.finals), r.store.put(&s)
	u.variants = slices.Insert(u.variants[:min(len(u.variants), maxVariants-1)], 0, v)
	return v.step
}
