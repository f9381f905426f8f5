package chargeback

import (
	"slices"
	"sort"
	"time"
)

// Definition says what a name is from a moment on.
type Definition struct {
	At     time.Time
	IsView bool
	Reads  []string
}

// Views holds each name's definitions, oldest first.
type Views map[string][]Definition

// Access is what a group of statements read and wrote. Between its first and
// last, no view of the statements' own region changed.
type Access struct {
	Reads, Writes []string
	// Beneath lists tables that only the engine's record names. They count
	// unless every view in Through has a known definition.
	Beneath, Through []string
	First, Last      time.Time
}

// inForce returns the definition at a moment, else the earliest known.
func (v Views) inForce(name string, at time.Time) Definition {
	definitions := v[name]
	if len(definitions) == 0 {
		return Definition{}
	}
	later := sort.Search(len(definitions), func(i int) bool { return definitions[i].At.After(at) })
	return definitions[max(later-1, 0)]
}

// Expand returns the tables that an access read, and the views it read them
// through. The tables that it wrote are left out.
func (v Views) Expand(a Access) (tables, views []string) {
	for _, at := range slices.Compact([]time.Time{a.First, a.Last}) {
		seen := map[string]bool{}
		pending := slices.Clone(a.Reads)
		if slices.ContainsFunc(a.Through, func(name string) bool { return !v.inForce(name, at).IsView }) {
			pending = append(pending, a.Beneath...)
		}
		for ; len(pending) > 0; pending = pending[1:] {
			name := pending[0]
			if seen[name] {
				continue
			}
			seen[name] = true
			if definition := v.inForce(name, at); definition.IsView {
				views, pending = append(views, name), append(pending, definition.Reads...)
			} else if !slices.Contains(a.Writes, name) {
				tables = append(tables, name)
			}
		}
	}
	slices.Sort(tables)
	slices.Sort(views)
	return slices.Compact(tables), slices.Compact(views)
}
