package history

import (
	"errors"
	"slices"
	"strings"

	"tributary/lineage"
)

// Replay follows the statements of any number of sources through time. It is not
// safe for concurrent use.
type Replay struct {
	schemas  *schemaStore
	sessions map[sessionKey]*session
	cache    scriptCache
	store    *stepStore
	log      []entry
	events   int
	started  bool // An event other than SessionOnly has come.
}

const opaqueReason = "it may touch tables that its text doesn't name"

var errShapeReused = errors.New("its shape is also that of a different script")

type sessionKey struct{ source, session string }

// entry is one step at its place in time.
type entry struct {
	at      int64 // In microseconds.
	step    int32
	isFirst bool // Of its event.
}

// NewReplay starts a replay. learned is what an earlier replay knew at this one's
// start: the last row of each table. A SessionOnly event sees only rows older than
// itself, so a temporary table made from a table that has since changed is exact
// only if the earlier rows are given too. declared schemas apply from their At on.
func NewReplay(learned, declared []Schema) *Replay {
	return &Replay{
		schemas:  newSchemaStore(learned, declared),
		sessions: map[sessionKey]*session{},
		store:    newStepStore(),
	}
}

// Add plays the next event. Events come in time order, those that are SessionOnly
// first. Their Source and Record must not change afterwards.
func (r *Replay) Add(e Event) {
	if !e.SessionOnly && !r.started {
		r.started = true
		r.schemas.restart(e.At)
	}
	r.schemas.advance(e.At)
	steps := r.stepsOf(&e)
	if e.SessionOnly {
		steps = []int32{r.store.put(&step{Effect: Effect{Status: Unknown, Reason: "it ran before the replay's start"}})}
	}
	r.append(e.At.UnixMicro(), steps)
}

func (r *Replay) append(at int64, steps []int32) {
	r.events++
	for i, id := range steps {
		r.log = append(r.log, entry{at, id, i == 0})
	}
}

func (r *Replay) stepsOf(e *Event) []int32 {
	var state session
	key := sessionKey{e.Source.Name, e.Session}
	kept := r.sessions[key]
	if kept != nil {
		state = *kept
	}
	s := r.cache.script(e, state.used)
	if o := s.outcomeFor(&state); o != nil {
		for _, l := range o.lessons {
			r.schemas.learn(l.slot, l.known, e.At)
		}
		return o.steps
	}

	after, steps := r.play(*e, s, state)
	switch {
	case e.Session == "":
	case after.isEmpty():
		delete(r.sessions, key)
	case kept != nil:
		*kept = *after
	default:
		r.sessions[sessionKey{key.source, strings.Clone(key.session)}] = after
	}
	return steps
}

// play works out an event that has no outcome in the cache. It takes copies, so
// that events which do have one stay off the heap.
func (r *Replay) play(e Event, s *script, state session) (*session, []int32) {
	run := &run{
		number: r.events + 1, event: &e, source: e.Source, habits: habitsOf(e.Source.Dialect),
		schemas: r.schemas, session: &state, defaults: defaultsAt(&e, state.used),
	}
	run.playEvent(s)
	if run.isPrivate {
		run.tagTemporaries(sessionTag(&e))
	}
	steps := r.store.putAll(run.steps)
	if !run.isPrivate {
		s.keep(outcome{run.premises, cloneAll(sortedSet(run.unshadowed)), run.lessons, steps})
	}
	return run.session, steps
}

func (r *run) tagTemporaries(tag string) {
	for i := range r.steps {
		r.steps[i] = r.steps[i].withNames(func(table string) string {
			if isTemporary(table) {
				return table + tag
			}
			return table
		})
	}
}

// playEvent adds at least one step.
func (r *run) playEvent(s *script) {
	switch text := strings.TrimSpace(r.event.SQL); {
	case text == "":
		r.fallBack("the engine gave no SQL")
	case strings.EqualFold(text, "<REDACTED>"):
		r.fallBack("the SQL is redacted")
	default:
		switch err := r.playSQL(s); {
		case err != nil:
			r.fallBack(err.Error())
		case r.isOpaque:
			r.fallBack(opaqueReason)
		case len(r.steps) == 0:
			r.steps = []step{{Effect: Effect{Status: Resolved}}}
		default:
			r.findViews()
		}
	}
}

// playSQL plays each statement, and parses only if an earlier resolution won't do.
func (r *run) playSQL(s *script) error {
	var statements []*lineage.Statement
	parse := func() (err error) {
		if statements == nil {
			statements, err = lineage.Parse(r.event.SQL, r.source.Dialect)
		}
		return err
	}
	earlier := s.resolutions
	if earlier == nil {
		if err := parse(); err != nil {
			return err
		}
		earlier = make([]*resolution, len(statements))
	}
	r.isScript = len(earlier) > 1
	latest := slices.Clone(earlier)
	for i, res := range earlier {
		if res == nil || !r.stillHolds(res) {
			if err := parse(); err != nil {
				return err
			}
			if len(statements) != len(earlier) { // The caller gave one shape to different texts.
				s.resolutions = nil
				return errShapeReused
			}
			latest[i] = r.resolve(statements[i])
		}
		r.play(&latest[i].result)
	}
	if r.isPrivate {
		s.resolutions = latest
	}
	return nil
}
