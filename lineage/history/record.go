package history

import (
	"slices"
	"strings"

	"tributary/lineage"
)

// account is a Record in the names of the replay.
type account struct {
	reads, writes []string
	edges         []Edge
	links         []Link
	names         map[string]lineage.Name // The parts of each table written.
}

func (a *account) isEmpty() bool { return len(a.reads) == 0 && len(a.writes) == 0 }

// account translates the event's record. Temporary tables go by their ordinary
// names there, so those that the statement is about to make must be given.
func (r *run) account(targets []target) account {
	var a account
	record := r.event.Record
	if record == nil {
		return a
	}
	a.names = map[string]lineage.Name{}
	read := func(name lineage.Name) string {
		if r.isAnonymous(name) {
			return ""
		}
		table := r.find(r.source.stored(name))
		a.reads = append(a.reads, table)
		return table
	}
	write := func(name lineage.Name) string {
		if r.isAnonymous(name) {
			return ""
		}
		name = r.source.stored(name)
		table := r.find(name)
		for _, t := range targets {
			if t.table == table+tempMark || t.table+tempMark == table {
				table = t.table
			}
		}
		a.writes, a.names[table] = append(a.writes, table), name
		return table
	}
	for _, name := range record.Reads {
		read(name)
	}
	for _, name := range record.Writes {
		write(name)
	}
	for _, e := range record.Edges {
		from := lineage.Column{Table: read(e.From), Name: r.source.Dialect.StoredColumn(e.FromColumn)}
		to := lineage.Column{Table: write(e.To), Name: r.source.Dialect.StoredColumn(e.ToColumn)}
		if !e.Role.Direct() {
			to.Name = star
		}
		if from.Table == "" || to.Table == "" {
			continue
		}
		a.links = append(a.links, Link{from.Table, to.Table, FromRecord})
		if from.Name != "" && to.Name != "" {
			a.edges = append(a.edges, Edge{lineage.Edge{From: from, To: to, Role: e.Role}, FromRecord})
		}
	}
	a.reads, a.writes = sortedSet(a.reads), sortedSet(a.writes)
	return a
}

// isAnonymous recognises a name that is no table, such as that of a BigQuery result.
func (r *run) isAnonymous(name lineage.Name) bool {
	n := len(name)
	return n == 0 || name[n-1] == "" ||
		r.source.Dialect == lineage.BigQuery && n > 1 && strings.HasPrefix(name[n-2], "_") && strings.HasPrefix(name[n-1], "anon")
}

// recordedWithSuffix returns the only table in the record that agrees with every
// known part of a name.
func (r *run) recordedWithSuffix(parts lineage.Name) (string, bool) {
	if r.event.Record == nil {
		return "", false
	}
	known := slices.Clone(parts)
	if known[1] == "" {
		known[0] = "" // The schema that is missing may lie in any database.
	}
	var matches []string
	for _, name := range slices.Concat(r.event.Record.Reads, r.event.Record.Writes) {
		if len(name) != len(parts) || slices.Contains(name, "") {
			continue
		}
		name = r.complete(r.source.stored(name))
		switch {
		case !slices.EqualFunc(known, name, func(part, recorded string) bool { return part == "" || part == recorded }):
		case r.namesTempSchema(name):
			matches = append(matches, r.tempID(name))
		default:
			matches = append(matches, r.source.join(name))
		}
	}
	if matches = sortedSet(matches); len(matches) != 1 {
		return "", false
	}
	return matches[0], true
}

// destination returns the table that a plain query was told to write, outside its SQL.
func (r *run) destination(result *lineage.Result) (target, bool) {
	if !result.IsQuery || r.isScript || r.event.Record == nil || len(r.event.Record.Writes) == 0 {
		return target{}, false
	}
	a := r.account(nil)
	if len(a.writes) != 1 {
		return target{}, false
	}
	t := target{table: a.writes[0], isDestination: true}
	t.Action, t.Name = lineage.Insert, a.names[t.table]
	if !slices.Contains(result.Outputs, star) {
		t.Columns = result.Outputs
	}
	return t, true
}

// recordedLineage returns the record's lineage into the given tables.
func (r *run) recordedLineage(a *account, tables []string) Effect {
	var e Effect
	var linked []string
	for _, link := range a.links {
		linked = append(linked, link.From)
		if slices.Contains(tables, link.To) {
			e.Links = append(e.Links, link)
		}
	}
	for _, edge := range a.edges {
		if slices.Contains(tables, edge.To.Table) {
			e.Edges = append(e.Edges, edge)
			e.Columns = append(e.Columns, edge.From)
		}
	}
	if r.event.Record.Linked {
		linked = slices.Clone(a.reads)
	}
	for _, from := range without(a.reads, sortedSet(linked)) {
		for _, to := range tables {
			e.Links = append(e.Links, Link{from, to, FromRecord})
		}
	}
	e.passThrough(r.session.holdingOf)
	return e
}

// corroborate merges the record into a statement whose SQL resolved. A table that
// only the record names is taken to lie beneath a view, unless none can be there.
func (r *run) corroborate(sources []string, targets []target, s *step) {
	if r.event.Record == nil {
		return
	}
	a := r.account(targets)
	var fed []string
	for _, t := range targets {
		// Some records list only reads.
		if t.isFed() && (slices.Contains(a.writes, t.table) || len(a.writes) == 0) {
			fed = append(fed, t.table)
		}
	}
	mayHideTables := r.isScript || slices.ContainsFunc(sources, r.mayBeView)
	recorded := r.recordedLineage(&a, fed)
	var accepted []Link
	for _, link := range recorded.Links {
		if !mayHideTables || slices.ContainsFunc(s.Links, func(l Link) bool { return compareLinks(l, link) == 0 }) {
			accepted = append(accepted, link)
		}
	}
	s.Links = append(s.Links, accepted...)

	type ends struct {
		from, to lineage.Column
		direct   bool
	}
	roles := map[ends]lineage.Role{} // Records are coarser about roles than the SQL.
	for _, e := range s.Edges {
		roles[ends{e.From, e.To, e.Role.Direct()}] = e.Role
	}
	for _, e := range recorded.Edges {
		if !slices.ContainsFunc(accepted, func(l Link) bool { return l.From == e.From.Table && l.To == e.To.Table }) {
			continue
		}
		if role, ok := roles[ends{e.From, e.To, e.Role.Direct()}]; ok && e.Role.Direct() {
			e.Role = role
		} else if e.Role.Direct() {
			s.Columns = append(s.Columns, e.From)
		}
		s.Edges = append(s.Edges, e)
	}
	if len(sources) == 0 && len(s.Writes) > 0 && !r.isScript {
		s.Reads = a.reads
	}
}

// mayBeView reports whether reading the table may read others.
func (r *run) mayBeView(table string) bool {
	return isTemporary(table) || r.knowledgeOf(table).value().kind != Table
}

// findViews compares what the whole event's SQL and its record read.
func (r *run) findViews() {
	if r.event.Record == nil || r.event.ReadsNothing {
		return
	}
	var reads, named []string
	for i := range r.steps {
		reads = append(reads, r.steps[i].Reads...)
		named = append(named, r.steps[i].Writes...)
	}
	for _, table := range slices.Concat(reads, named) {
		named = append(named, strings.TrimSuffix(table, tempMark))
	}
	a := r.account(nil)
	through := slices.DeleteFunc(without(reads, slices.Concat(a.reads, a.writes)), func(table string) bool {
		return isTemporary(table) || !r.mayBeView(table)
	})
	beneath := slices.DeleteFunc(without(a.reads, named), isTemporary)
	if len(through) > 0 && len(beneath) > 0 {
		r.steps[0].Through, r.steps[0].Beneath = through, beneath
	}
}

// fallBack adds a step from the record alone, for SQL that doesn't tell all.
func (r *run) fallBack(reason string) {
	a := r.account(nil)
	var s step
	if a.isEmpty() {
		s.doubt(Unknown, reason)
		r.steps = append(r.steps, s)
		return
	}
	var explained []string
	for i := range r.steps {
		for _, table := range r.steps[i].Writes {
			explained = append(explained, table, strings.TrimSuffix(table, tempMark))
		}
	}
	s.Effect = r.recordedLineage(&a, without(a.writes, explained))
	s.doubt(Recorded, reason)
	s.Reads, s.Writes = r.expandTempViews(a.reads), without(a.writes, explained)
	if r.event.ReadsNothing {
		s.forgetReads()
	}
	for _, table := range s.Writes {
		s.note(reported, table)
		if isTemporary(table) {
			r.fillTemp(table, a.names[table], &s)
		}
	}
	r.steps = append(r.steps, s)
}
