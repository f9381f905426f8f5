package history

import "slices"

const (
	// cacheGeneration bounds the cache: a script is forgotten once it has gone
	// unused while between one and two times this many others were used.
	cacheGeneration = 1 << 16
	// maxOutcomes is how many states of its tables a script is remembered for.
	maxOutcomes = 4
)

// scriptKey is all that an event's steps depend on, besides schemas and
// temporary tables.
type scriptKey struct {
	source           *Source
	shape            int64
	sql              string // Only when there is no shape.
	database, schema string
	used             defaults
	record           *Record
	readsNothing     bool
	hasSQL           bool
}

// script is what earlier events with one key left for later ones.
type script struct {
	outcomes []outcome
	// resolutions spare the parsing where outcomes differ from session to session.
	resolutions []*resolution
}

// outcome is what an event does whenever its premises hold.
type outcome struct {
	premises   []premise
	unshadowed []string
	lessons    []lesson
	steps      []int32
}

type scriptCache struct {
	young, old map[scriptKey]*script
}

func (c *scriptCache) script(e *Event, used defaults) *script {
	key := scriptKey{
		source: e.Source, shape: e.Shape, database: e.Database, schema: e.Schema,
		used: used, record: e.Record, readsNothing: e.ReadsNothing, hasSQL: e.SQL != "",
	}
	if e.Shape == 0 {
		key.sql = e.SQL
	}
	s := c.young[key]
	if s != nil {
		return s
	}
	if s = c.old[key]; s == nil {
		s = &script{}
	}
	if c.young == nil || len(c.young) >= cacheGeneration {
		c.young, c.old = map[scriptKey]*script{}, c.young
	}
	c.young[key] = s
	return s
}

func (s *script) outcomeFor(state *session) *outcome {
	for i := range s.outcomes {
		if o := &s.outcomes[i]; o.holdsIn(state) {
			return o
		}
	}
	return nil
}

func (o *outcome) holdsIn(state *session) bool {
	for _, p := range o.premises {
		if p.slot.known != p.known || p.slot.declared != p.declared {
			return false
		}
	}
	return len(state.temps) == 0 || !slices.ContainsFunc(o.unshadowed, func(key string) bool { return state.temps[key] != nil })
}

func (s *script) keep(o outcome) {
	s.outcomes = slices.Insert(s.outcomes[:min(len(s.outcomes), maxOutcomes-1)], 0, o)
}
