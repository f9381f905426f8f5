package lineage

import (
	"slices"
	"strings"
)

// scope is what the expressions of one SELECT can name.
type scope struct {
	outer   *scope
	sources []source
	rows    nodeID
	windows []namedWindow
	outputs *relation // The select list so far.
	aliases aliasRule
}

// source is one table in FROM.
type source struct {
	*relation
	alias   string // Or the last part of its name.
	name    Name   // As written, for a real table.
	aliased bool
	// qualifiedOnly hides it from bare names and stars, because another source has
	// taken over its columns.
	qualifiedOnly bool
}

func (r *resolver) newScope(outer *scope) *scope { return &scope{outer: outer, rows: r.newNode()} }

func (r *resolver) addSource(s *scope, added source) {
	if s.sources == nil {
		s.sources = make([]source, 0, 4)
	}
	s.sources = append(s.sources, added)
	r.connect(s.rows, added.rows, Copy)
}

func sameName(a, b string) bool {
	return len(a) == len(b) && strings.EqualFold(a, b) || len(a) == len(b)+2 && a[0] == '"' && a[1:len(a)-1] == b
}

// answersTo reports whether a qualifier means this source.
func (src *source) answersTo(qualifier []string) bool {
	if len(qualifier) == 1 {
		return sameName(src.alias, qualifier[0])
	}
	if len(qualifier) > len(src.name) {
		return src.table != nil && len(src.name) > 0 && strings.HasSuffix(strings.ToLower("."+src.table.id), "."+strings.Join(qualifier, ".")) ||
			len(src.name) > 0 && !src.aliased && slices.EqualFunc(src.name, qualifier[len(qualifier)-len(src.name):], sameName) && len(src.name) > 1
	}
	return slices.EqualFunc(src.name[len(src.name)-len(qualifier):], qualifier, sameName)
}

// qualified finds the source that the longest start of the path names.
func (r *resolver) qualified(s *scope, path []string) (found *source, used int) {
	const longestTableName = 4
	r.spend(len(s.sources))
	for used = min(len(path), longestTableName); used > 0; used-- {
		for i := range s.sources {
			if src := &s.sources[i]; src.answersTo(path[:used]) {
				if found == nil || src.alias == path[used-1] && found.alias != src.alias {
					found = src
				}
			}
		}
		if found != nil {
			return found, used
		}
	}
	return nil, 0
}

// column resolves a reference to a column, and reports whether it goes on into a field.
func (r *resolver) column(s *scope, ref *reference) (id nodeID, isField bool) {
	path := ref.path
	if len(path) == 1 {
		return r.unqualified(s, path[0], ref.kind), false
	}
	hasFields := r.dialect.has(structFields)
	var lacking *source
	for in := s; in != nil; in = in.outer {
		if src, used := r.qualified(in, path[:len(path)-1]); src != nil {
			if id, found := r.columnOf(src.relation, path[used]); found {
				return id, len(path) > used+1
			}
			lacking = src
		}
		if hasFields && in.knows(path[0]) {
			return r.unqualified(s, path[0], ref.kind), true
		}
		if lacking != nil {
			break
		}
	}
	return r.unmatched(s, ref, lacking)
}

// unmatched handles a path that leads to no known column.
func (r *resolver) unmatched(s *scope, ref *reference, lacking *source) (id nodeID, isField bool) {
	path := ref.path
	switch {
	case lacking != nil:
		name := path[len(path)-1]
		for used := 1; used < len(path); used++ {
			if lacking.answersTo(path[:used]) {
				name = path[used]
			}
		}
		if lacking.table != nil {
			return r.leaf(lacking.table, name), name != path[len(path)-1] // The schema is out of date.
		}
		if r.doubt(name) {
			r.result.Unresolved = append(r.result.Unresolved, name+" is not a column of "+lacking.describe())
		}
		return 0, false
	case r.dialect.has(structFields) || ref.kind == variableOrColumn:
		return r.unqualified(s, path[0], ref.kind), true
	}
	for in := s; in != nil; in = in.outer {
		for i := range in.sources {
			if src := &in.sources[i]; len(src.name) > 0 && sameName(src.name[len(src.name)-1], path[len(path)-2]) {
				if id, found := r.columnOf(src.relation, path[len(path)-1]); found {
					return id, false
				}
			}
		}
	}
	r.note(strings.Join(path, ".") + " names no table of the statement")
	return 0, false
}

func (s *scope) knows(name string) bool {
	for i := range s.sources {
		if src := &s.sources[i]; !src.qualifiedOnly && src.find(name) != nil {
			return true
		}
	}
	return false
}

func (s *scope) outerKnows(name string) bool {
	for in := s.outer; in != nil; in = in.outer {
		if in.knows(name) {
			return true
		}
	}
	return false
}

// columnOf finds a column of one relation.
func (r *resolver) columnOf(rel *relation, name string) (id nodeID, found bool) {
	if c := rel.find(name); c != nil {
		return r.mention(c.node), true
	}
	if number := columnNumber(name); number > 0 {
		return r.numbered(rel, number), true
	}
	if isPseudoColumn(name) {
		return 0, true
	}
	var holders candidates
	if r.consider(&holders, rel, name); holders.best != nil {
		return r.fromWildcard(&holders, name, []source{{relation: rel}}), true
	}
	r.spend(len(rel.columns))
	if c := rel.findFolded(name); c != nil {
		return r.mention(c.node), true
	}
	return 0, false
}

func (r *resolver) numbered(rel *relation, number int) nodeID {
	r.spend(len(rel.columns))
	columns := rel.positions()
	if before, _ := knownEnds(columns); number <= before {
		return r.mention(columns[number-1].node)
	}
	if slices.ContainsFunc(columns, func(c column) bool { return c.star != nil && c.node != 0 }) {
		r.note("a column given by its number is not known by name")
	}
	return 0
}

func (r *resolver) unqualified(s *scope, name string, kind referenceKind) nodeID {
	for in := s; in != nil; in = in.outer {
		r.spend(len(in.sources))
		if id, found := r.knownName(in, name); found {
			return id
		}
		if kind == variableOrColumn {
			continue
		}
		if id, found := r.presumedName(in, name); found {
			return id
		}
	}
	if kind == variableOrColumn || isPseudoColumn(name) {
		return 0
	}
	for in := s; in != nil; in = in.outer {
		for i := range in.sources {
			r.spend(len(in.sources[i].columns))
			if c := in.sources[i].findFolded(name); c != nil && !in.sources[i].qualifiedOnly {
				return r.mention(c.node)
			}
		}
	}
	if r.doubt(name) {
		r.result.Unresolved = append(r.result.Unresolved, name+" is in no table of the statement")
	}
	return 0
}

// knownName finds a column or an alias that is known to exist.
func (r *resolver) knownName(s *scope, name string) (id nodeID, found bool) {
	if s.aliases == aliasesFirst {
		if c := s.outputs.find(name); c != nil {
			return c.node, true
		}
	}
	var match *column
	for i := range s.sources {
		src := &s.sources[i]
		if src.qualifiedOnly {
			continue
		}
		switch c := src.find(name); {
		case c == nil:
		case match == nil || match.kind == pseudo && c.kind != pseudo:
			match = c
		case c.node != match.node && c.kind != pseudo:
			r.noteAmbiguous(name, s.sources, func(rel *relation) bool { return rel.find(name) != nil })
			return 0, true
		}
	}
	if match == nil && s.aliases == aliasesAfterColumns {
		match = s.outputs.find(name)
	}
	if match == nil {
		return 0, false
	}
	return r.mention(match.node), true
}

// presumedName finds a whole row, a column by number, or a column of a table without a schema.
func (r *resolver) presumedName(s *scope, name string) (id nodeID, found bool) {
	if isPseudoColumn(name) {
		return 0, true
	}
	if number := columnNumber(name); number > 0 && len(s.sources) > 0 {
		return r.numbered(s.sources[0].relation, number), true
	}
	var holders candidates
	for i := range s.sources {
		src := &s.sources[i]
		// A table with no schema more likely has a column of its own name.
		if r.dialect.has(rowValues) && sameName(src.alias, name) && (src.aliased || src.table == nil || src.wildcards == 0) {
			return r.wholeRow(src.relation), true
		}
		if !src.qualifiedOnly {
			r.consider(&holders, src.relation, name)
		}
	}
	// An outer column that is known to exist is likelier than a field that is not.
	if holders.best == nil || len(holders.best.tables) == 0 && s.outerKnows(name) {
		return 0, false
	}
	return r.fromWildcard(&holders, name, s.sources), true
}

func (r *resolver) wholeRow(rel *relation) nodeID {
	r.spendOnColumns(len(rel.columns))
	id := r.newNode()
	for _, c := range rel.columns {
		if c.isOutput() {
			r.connect(id, r.mention(c.node), Transformation)
		}
	}
	return id
}

// candidates are the wildcards that may hold a name.
type candidates struct {
	best      *wildcard
	ambiguous bool
}

func (c claim) rank() int { return [...]int{lastResort: 0, ordinaryClaim: 1, literalNames: 2}[c] }

func (r *resolver) consider(holders *candidates, rel *relation, name string) {
	for i, left := 0, rel.wildcards; left > 0; i++ {
		r.spend(1)
		w := rel.columns[i].star
		if w == nil {
			continue
		}
		left--
		r.spend(len(w.except) / 8)
		switch best := holders.best; {
		case !w.covers(name):
		case best == nil || w.claim.rank() > best.claim.rank():
			*holders = candidates{best: w}
		case w.claim == best.claim && !w.sameSource(best):
			holders.ambiguous = true
		}
	}
}

func (r *resolver) fromWildcard(holders *candidates, name string, among []source) nodeID {
	if holders.ambiguous {
		r.noteAmbiguous(name, among, func(rel *relation) bool { return rel.wildcards > 0 })
		return 0
	}
	w := holders.best
	if len(w.tables) == 1 && w.common == 0 {
		return r.leaf(w.tables[0], name)
	}
	r.spendOnColumns(len(w.tables))
	id := r.derive(Transformation, w.common)
	for _, t := range w.tables {
		r.connect(id, r.leaf(t, name), Copy)
	}
	return id
}

func (r *resolver) noteAmbiguous(name string, among []source, mayHold func(*relation) bool) {
	if !r.doubt(name) {
		return
	}
	places := make([]string, 0, 8)
	for i := range among {
		if src := &among[i]; !src.qualifiedOnly && mayHold(src.relation) {
			places = src.appendPlaces(places)
		}
	}
	r.result.Unresolved = append(r.result.Unresolved, name+" is in "+strings.Join(places, " or "))
}

// appendPlaces names the tables without a schema behind a source, or else the source.
func (src *source) appendPlaces(places []string) []string {
	const most = 8
	count := len(places)
	for _, c := range src.columns {
		if c.star != nil && len(c.star.tables) > 0 && len(places) < most && !slices.Contains(places, c.star.tables[0].id) {
			places = append(places, c.star.tables[0].id)
		}
	}
	if place := src.describe(); len(places) == count && count < most && !slices.Contains(places, place) {
		places = append(places, place)
	}
	return places
}

func (src *source) describe() string {
	switch {
	case src.table != nil:
		return src.table.id
	case src.alias != "":
		return src.alias
	}
	return "an unnamed table"
}
