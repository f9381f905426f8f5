package history

import (
	"slices"

	"tributary/lineage"
)

// run plays the statements of one event against its session and the schemas.
type run struct {
	number   int // From 1.
	event    *Event
	source   *Source
	habits   habits
	schemas  *schemaStore
	session  *session
	defaults defaults

	// asWritten selects the conventions of Analyze over those of cost.
	asWritten  bool
	given      map[string][]string
	unresolved []string

	steps      []step
	incomplete []string // Tables whose names lack a part.
	isOpaque   bool
	isScript   bool

	// What the steps depend on and what they changed, so that they can be reused.
	premises   []premise
	unshadowed []string // Keys under which no temporary table was found.
	lessons    []lesson
	isPrivate  bool // They depend on the session, or changed it.
}

// premise is what was known of a lasting table when a run first looked.
type premise struct {
	slot            *slot
	known, declared *knowledge
}

// lesson is what a run's DDL made of a lasting table.
type lesson struct {
	slot  *slot
	known *knowledge
}

// target is a lineage.Target with the table that it turned out to mean. That
// differs from the catalog's answer when the statement makes a new table.
type target struct {
	lineage.Target
	table         string
	isDestination bool // Only the record says that the query's rows went there.
}

func creates(a lineage.Action) bool {
	return a == lineage.CreateAs || a == lineage.CreateEmpty || a == lineage.CreateView
}

// isFed reports whether lineage leads into the target.
func (t *target) isFed() bool { return t.Action.MovesData() || t.Action == lineage.CreateView }

// play adds the steps of one statement, and applies it to the session and schemas.
func (r *run) play(result *lineage.Result) {
	if result.Use != nil {
		r.use(result.Use)
	}
	s := step{Effect: Effect{Status: Resolved}}
	targets := r.targets(result)
	sources := r.sources(result, targets, &s)
	r.judge(result, targets, &s)
	r.trace(result, sources, targets, &s)
	sources = r.expandTempViews(sources)
	r.charge(result, sources, targets, &s)
	r.corroborate(sources, targets, &s)
	if r.event.ReadsNothing {
		s.forgetReads()
	}
	for i := range targets {
		r.apply(&targets[i], sources, &s)
	}
	r.steps = append(r.steps, s)
	for i := range targets {
		if t := &targets[i]; len(t.Other) > 0 && (t.Action == lineage.Rename || t.Action == lineage.Swap) {
			r.move(t)
		}
	}
}

func (e *Effect) forgetReads() {
	e.Reads, e.Beneath, e.Through, e.Links, e.Edges, e.Columns = nil, nil, nil, nil, nil, nil
}

func (r *run) targets(result *lineage.Result) []target {
	if t, ok := r.destination(result); ok {
		return []target{t}
	}
	var targets []target
	for _, t := range result.Targets {
		switch {
		case len(t.Name) == 0:
		case t.Global && !r.asWritten:
			t.Name = lineage.Name{globalTempSchema, t.Name[len(t.Name)-1]}
			targets = append(targets, target{Target: t, table: r.place(t.Name)})
		case !creates(t.Action):
			targets = append(targets, target{Target: t, table: r.find(t.Name)})
		case t.Temporary || r.namesTempSchema(t.Name):
			targets = append(targets, target{Target: t, table: r.tempID(t.Name)})
		default:
			targets = append(targets, target{Target: t, table: r.place(t.Name)})
		}
	}
	return targets
}

// sources returns the tables that the statement selects from.
func (r *run) sources(result *lineage.Result, targets []target, s *step) []string {
	sources := slices.Clone(result.Reads)
	for _, t := range targets {
		if t.Action != lineage.Refresh {
			continue
		}
		known := r.knowledgeOf(t.table).value()
		if len(known.reads) == 0 && !r.asWritten {
			s.doubt(Partial, "the definition of "+t.table+" is unknown")
		}
		sources = append(sources, known.reads...)
	}
	return sources
}

// judge says how well the statement is understood.
func (r *run) judge(result *lineage.Result, targets []target, s *step) {
	r.isOpaque = r.isOpaque || result.Opaque
	r.unresolved = append(r.unresolved, result.Unresolved...)
	for _, table := range r.incomplete {
		if slices.Contains(result.Reads, table) || slices.ContainsFunc(targets, func(t target) bool { return t.table == table }) {
			s.doubt(Partial, "no database or schema is known for "+table)
		}
	}
	for _, table := range result.Reads {
		if isTemporary(table) && r.session.byID[table] == nil && !r.asWritten {
			s.doubt(Partial, "the making of "+table+" was not seen")
		}
	}
	if len(result.Unresolved) > 0 {
		s.doubt(Partial, result.Unresolved[0])
	}
}

// trace fills in the links, edges and columns, through temporary tables.
func (r *run) trace(result *lineage.Result, sources []string, targets []target, s *step) {
	s.Columns = slices.Clone(result.Columns)
	s.Edges = make([]Edge, 0, len(result.Edges))
	fed := map[string]string{} // From the resolver's id to the table.
	for _, t := range targets {
		if t.isFed() || r.asWritten && t.Action == lineage.CreateEmpty {
			fed[t.ID] = t.table
		}
	}
	if r.asWritten && len(fed) == 0 {
		fed[""] = ""
	}
	var linked []string
	for _, edge := range result.Edges {
		table, ok := fed[edge.To.Table]
		if !ok {
			continue
		}
		edge.To.Table = table
		s.Edges = append(s.Edges, Edge{edge, FromSQL})
		if link := (Link{edge.From.Table, table, FromSQL}); !slices.Contains(s.Links, link) {
			s.Links, linked = append(s.Links, link), append(linked, link.From)
		}
	}
	// Among several targets, only edges tell which source feeds which.
	for _, source := range without(sources, linked) {
		for _, table := range fed {
			s.Links = append(s.Links, Link{source, table, FromSQL})
		}
	}
	s.linkReturned(targets)
	if r.isPrivate && (len(r.session.temps) > 0 || !r.asWritten) {
		s.passThrough(r.session.holdingOf)
	}
}

// linkReturned covers the rows of a data-modifying CTE that feed another table through no column.
func (s *step) linkReturned(targets []target) {
	for _, from := range targets {
		if !from.Returned || slices.ContainsFunc(s.Links, func(l Link) bool { return l.From == from.table && l.To != l.From }) {
			continue
		}
		for _, to := range targets {
			if to.isFed() && !to.Returned {
				s.Links = append(s.Links, Link{from.table, to.table, FromSQL})
			}
		}
	}
}

// expandTempViews replaces temporary views by what they select from.
func (r *run) expandTempViews(tables []string) []string {
	var expanded []string
	for _, table := range tables {
		if t := r.session.byID[table]; t != nil && t.known.value().kind == View && !r.asWritten {
			expanded = append(expanded, t.known.reads...)
		} else {
			expanded = append(expanded, table)
		}
	}
	return sortedSet(expanded)
}

// charge fills in the reads and writes.
func (r *run) charge(result *lineage.Result, sources []string, targets []target, s *step) {
	for _, t := range targets {
		if t.Action.MovesData() || r.asWritten && creates(t.Action) {
			s.Writes = append(s.Writes, t.table)
		}
	}
	if result.IsQuery || len(s.Writes) > 0 || r.asWritten {
		s.Reads = slices.Clone(sources)
	}
}
