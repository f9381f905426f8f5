package history

import (
	"maps"
	"slices"
	"strings"

	"tributary/lineage"
)

// Analysis is the lineage of one script. Its lists are sorted, and its names are
// unquoted and have only as many parts as the SQL and the source's defaults give.
type Analysis struct {
	Reads      []string       // What it selects from, be it for a view or into the same table.
	Writes     []string       // What it fills or creates, views included.
	Edges      []lineage.Edge // To.Table is empty for the outputs of a bare query.
	Unresolved []string       // What could not be known, in words.
}

// Analyze returns the lineage of a script that stands alone. schemas gives the
// columns of tables by name, and may be nil. Lineage passes through the temporary
// and working tables that the script both fills and uses. The error is that of
// lineage.Parse.
func Analyze(sql string, source *Source, schemas map[string][]string) (Analysis, error) {
	statements, err := lineage.Parse(sql, source.Dialect)
	if err != nil {
		return Analysis{}, err
	}
	e := &Event{Source: source}
	r := &run{
		event: e, source: source, habits: habitsOf(source.Dialect),
		schemas: newSchemaStore(nil, nil), session: &session{}, defaults: defaultsAt(e, defaults{}),
		asWritten: true, given: schemas,
	}
	r.habits.defaultSchema = ""
	for _, statement := range statements {
		r.play(&r.resolve(statement).result)
	}
	if r.isOpaque {
		r.unresolved = append(r.unresolved, opaqueReason)
	}
	var whole Effect
	if len(r.steps) == 1 {
		whole = r.steps[0].Effect
	} else {
		whole = r.unite()
	}
	return r.analysis(&whole), nil
}

// givenKnowledge returns what the script has said of a table, or else the caller.
func (r *run) givenKnowledge(table string) *knowledge {
	if s := r.schemas.slots[table]; s != nil {
		return s.known
	}
	columns := r.given[table]
	if columns == nil && len(r.given) > 0 {
		columns = r.given[strings.ToLower(plainName(table))]
	}
	if columns == nil && isSharded(table) {
		for _, shard := range slices.Sorted(maps.Keys(r.given)) { // The latest has the last word.
			if strings.EqualFold(foldShard(shard), table) {
				columns = r.given[shard]
			}
		}
	}
	if columns == nil {
		return nil
	}
	return &knowledge{columns: columns, declared: true}
}

// unite joins the steps of a script under their final names.
func (r *run) unite() Effect {
	replay := &Replay{store: newStepStore(), schemas: r.schemas}
	replay.append(0, replay.store.putAll(r.steps))
	replay.settle()

	var whole Effect
	filled, used := map[string]bool{}, map[string]bool{}
	for _, e := range replay.log {
		s := replay.store.get(e.step)
		whole.absorb(&s.Effect)
		if s.Status == Partial {
			r.unresolved = append(r.unresolved, s.Reason)
		}
		for _, table := range without(s.Reads, s.Writes) {
			used[table] = filled[table]
		}
		for _, table := range s.Writes {
			filled[table] = isPassing(table)
		}
		if len(s.Links) > 0 && len(s.changes) > 0 && s.changes[0].verb == renamed {
			whole.Reads, whole.Writes = append(whole.Reads, s.Links[0].From), append(whole.Writes, s.Links[0].To)
		}
	}
	isUsed := func(table string) bool { return used[table] }
	whole.hide(isUsed)
	whole.Reads, whole.Writes = slices.DeleteFunc(whole.Reads, isUsed), slices.DeleteFunc(whole.Writes, isUsed)
	return whole
}

func (r *run) analysis(whole *Effect) Analysis {
	for i := range whole.Edges {
		for _, c := range [...]*lineage.Column{&whole.Edges[i].From, &whole.Edges[i].To} {
			c.Table, c.Name = plainName(c.Table), unquote(c.Name)
		}
	}
	plain := Effect{Reads: mapped(whole.Reads, plainName), Writes: mapped(whole.Writes, plainName), Edges: whole.Edges}
	plain.tidy()
	return Analysis{
		Reads:      plain.Reads,
		Writes:     plain.Writes,
		Edges:      mapped(plain.Edges, func(e Edge) lineage.Edge { return e.Edge }),
		Unresolved: sortedSet(mapped(r.unresolved, func(s string) string { return strings.ReplaceAll(s, tempMark, "") })),
	}
}

func plainName(table string) string {
	return strings.ReplaceAll(strings.TrimSuffix(table, tempMark), `"`, "")
}
