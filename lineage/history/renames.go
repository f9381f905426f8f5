package history

import (
	"math"
	"slices"
	"sort"
	"strings"
	"time"
)

// Every rule here looks at most a week back and a day ahead, or a further day
// back for a scratch table. Together they make up Reach.
const (
	day  = int64(24 * time.Hour / time.Microsecond)
	week = 7 * day
)

// moment is a place in the log.
type moment struct {
	at    int64
	index int
}

var never = moment{at: math.MinInt64 / 4, index: -1}

// within returns m, or never if it lies more than the given time before now.
func (m moment) within(limit int64, now moment) moment {
	if now.at-m.at > limit {
		return never
	}
	return m
}

// occurrence is a change to a name that is renamed or swapped at some time.
type occurrence struct {
	change
	moment
	// The next occurrences for table and for other: any, and any that makes,
	// drops or moves it.
	next, nextOther, nextPlaced *occurrence
	isExchange                  bool // It is one of three renames that swap two tables.
}

// fate is what a rename proved to be.
type fate uint8

const (
	plainRename fate = iota // An old table goes on under a new name.
	promoted                // An old table took a vacated name.
	absorbed                // It only finished a build, or moved an old version aside.
)

// span is a stretch of the log in which a working name stood for another.
type span struct {
	first int
	end   moment // The rename.
	final string
	next  *span // Set when final was a working name in turn.
}

// tenant is the table that holds a name.
type tenant struct {
	first   int    // The first place in the log where the name meant this table.
	arrived moment // When it was created, renamed or swapped to this name.
	born    moment // When it was created, under any name.
	built   moment // When it was last created or written, under any name.
	cleared moment // When it was last created or emptied under this name.
	written moment // Under this name.
	inbound *span

	vacated moment // When the name was last given up.
	movedTo string
}

func newTenant(first int) *tenant {
	return &tenant{first: first, arrived: never, born: never, built: never, cleared: never, written: never, vacated: never}
}

// renames knows the final name of every table at every place in the log.
type renames struct {
	spans      map[string][]*span
	fates      map[int]fate // By place in the log.
	tenants    map[string]*tenant
	contracted map[string]bool
}

func settleRenames(occurrences []occurrence, schemas []datedSchema) *renames {
	linkOccurrences(occurrences)
	r := &renames{spans: map[string][]*span{}, fates: map[int]fate{}, tenants: map[string]*tenant{}, contracted: map[string]bool{}}
	for _, schema := range schemas {
		// What is declared from the start comes from a contract.
		if schema.declared && schema.At.Year() < 1970 {
			r.contracted[schema.Table] = true
		}
	}
	for i := range occurrences {
		r.follow(&occurrences[i])
	}
	return r
}

func linkOccurrences(occurrences []occurrence) {
	next, nextPlaced := map[string]*occurrence{}, map[string]*occurrence{}
	for i := len(occurrences) - 1; i >= 0; i-- {
		o := &occurrences[i]
		o.next, o.nextPlaced = next[o.table], nextPlaced[o.table]
		next[o.table] = o
		if o.verb != written && o.verb != reported && o.verb != emptied && o.verb != dropped {
			nextPlaced[o.table] = o
		}
		if o.other != "" {
			o.nextOther = next[o.other]
			next[o.other], nextPlaced[o.other] = o, o
		}
	}
}

func (r *renames) tenant(table string) *tenant {
	t := r.tenants[table]
	if t == nil {
		t = newTenant(0)
		r.tenants[table] = t
	}
	return t
}

func (r *renames) follow(o *occurrence) {
	t := r.tenant(o.table)
	switch o.verb {
	case created, ensured:
		*t = *newTenant(o.index)
		t.arrived, t.born, t.built = o.moment, o.moment, o.moment
		if o.verb == created {
			t.cleared = o.moment
		}
	case emptied:
		t.cleared = o.moment
	case written, reported:
		t.built, t.written = o.moment, o.moment
	case dropped:
		t.vacate(o)
	case renamed:
		r.rename(o)
	case swapped:
		r.swap(o)
	}
}

func (t *tenant) vacate(o *occurrence) {
	*t = *newTenant(o.index + 1)
	t.vacated, t.movedTo = o.moment, o.other
}

// movedBy returns the same table under the name that o gives it.
func (t *tenant) movedBy(o *occurrence, inbound *span) tenant {
	moved := newTenant(o.index)
	moved.arrived, moved.born, moved.built, moved.inbound = o.moment, t.born, t.built, inbound
	return *moved
}

func (r *renames) rename(o *occurrence) {
	from, to := r.tenant(o.table), r.tenant(o.other)
	if second, third := o.exchange(); second != nil {
		if working, final := r.workingSide(o.table, second.table, o.moment); working != "" && !o.isExchange {
			r.addSpan(working, final, o)
		}
		o.isExchange, second.isExchange, third.isExchange = true, true, true
	}
	var inbound *span
	switch {
	case isTemporary(o.table):
		inbound, r.fates[o.index] = r.addSpan(o.table, o.other, o), absorbed
	case o.isExchange, o.movesAside(from, to):
		r.fates[o.index] = absorbed
	case from.born.within(week, o.moment) != never && r.shelves(o.table, o.other):
		r.fates[o.index] = absorbed
	case from.born.within(week, o.moment) != never:
		inbound, r.fates[o.index] = r.addSpan(o.table, o.other, o), absorbed
	case to.vacated.within(day, o.moment) != never:
		inbound, r.fates[o.index] = r.addSpan(o.table, o.other, o), promoted
	}
	*to = from.movedBy(o, inbound)
	from.vacate(o)
}

// shelves reports whether the names alone show that a rename moves a table aside.
func (r *renames) shelves(from, to string) bool {
	if r.contracted[from] != r.contracted[to] {
		return r.contracted[from]
	}
	suffix, extends := strings.CutPrefix(lastPart(to), lastPart(from))
	return extends && slices.ContainsFunc([]string{"old", "bak", "backup", "prev", "archive"}, func(word string) bool {
		return strings.Contains(suffix, word)
	})
}

func lastPart(table string) string {
	return strings.ToLower(unquote(table[strings.LastIndexByte(table, '.')+1:]))
}

// exchange returns the renames B to A and T to B, if they follow o's A to T
// within a day and nothing else befalls the three names meanwhile.
func (o *occurrence) exchange() (second, third *occurrence) {
	second, third = o.next, o.nextOther
	if second == nil || third == nil || second.verb != renamed || third.verb != renamed ||
		second.other != o.table || third.table != o.other || second.next != third || third.other != second.table ||
		third.at-o.at > day || second.nextOther != nil && second.nextOther.index < third.index {
		return nil, nil
	}
	return second, third
}

// movesAside reports whether a rename makes room for a new version. A working
// name is filled again too, by the next build, but it stands empty for longer
// than it was in use.
func (o *occurrence) movesAside(from, to *tenant) bool {
	refill := o.nextPlaced
	if refill == nil || refill.at-o.at > day {
		return false
	}
	wait := refill.at - o.at
	switch refill.verb {
	case created, ensured:
		return wait < o.at-from.built.at
	case renamed:
		if refill.other != o.table || refill.table == to.movedTo && to.vacated.within(day, o.moment) != never {
			return false
		}
		if tenure := o.at - from.arrived.at; wait != tenure {
			return wait < tenure
		}
		return refill.index-o.index <= o.index-from.arrived.index // A script's statements share one time.
	default:
		return false
	}
}

func (r *renames) swap(o *occurrence) {
	inbound := map[string]*span{}
	if working, final := r.workingSide(o.table, o.other, o.moment); working != "" {
		inbound[final] = r.addSpan(working, final, o)
	}
	a, b := r.tenant(o.table), r.tenant(o.other)
	*a, *b = b.movedBy(o, inbound[o.table]), a.movedBy(o, inbound[o.other])
}

// workingSide tells which of two swapped names was built to replace the other.
// Both results are empty when nothing tells.
func (r *renames) workingSide(a, b string, now moment) (working, final string) {
	rank := func(table, other string) [5]int {
		t := r.tenant(table)
		return [5]int{
			oneIf(isTemporary(table)), oneIf(!r.contracted[table]), t.cleared.within(week, now).index,
			oneIf(strings.Contains(lastPart(table), lastPart(other))), t.written.within(week, now).index,
		}
	}
	rankA, rankB := rank(a, b), rank(b, a)
	for i := range rankA {
		switch {
		case rankA[i] > rankB[i]:
			return a, b
		case rankA[i] < rankB[i]:
			return b, a
		}
	}
	return "", ""
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func (r *renames) addSpan(working, final string, o *occurrence) *span {
	t := r.tenant(working)
	s := &span{first: t.first, end: o.moment, final: final}
	if t.inbound != nil {
		t.inbound.next = s
	}
	r.spans[working] = append(r.spans[working], s)
	return s
}

// finalName returns the name under which a table counts at a place in the log.
func (r *renames) finalName(table string, m moment) string {
	spans := r.spans[table]
	i := sort.Search(len(spans), func(i int) bool { return spans[i].end.index > m.index })
	if i == len(spans) || spans[i].first > m.index {
		return table
	}
	for s := spans[i]; s != nil && s.end.at-m.at <= week; s = s.next {
		table = s.final
	}
	return table
}
