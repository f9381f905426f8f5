package metric

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tributary/internal/config"
	"tributary/internal/dialect"
)

// Plan is how one request is answered.
type Plan struct {
	Columns  []Column   // Of the result.
	Datasets []*Dataset // Those that it reads.
	Tables   []string   // Those that bind will be asked for, sorted.
	// Revealed are the columns whose values show in the result or can be probed
	// through it: those of By, of Filters, and of MIN and MAX.
	Revealed []Source

	groups  []group
	metrics []output
	scans   []*scan
	slots   []slot
	slotOf  map[slotKey]int
	checks  []keyCheck
	limit   int
	time    int    // The group that periods are compared or accumulated along.
	since   string // The first period that cumulative metrics show, if any.
}

type group struct {
	field *formula
	grain dialect.Grain
	value *node // The field's, before the grain.
}

type output struct {
	formula *formula
	node    *node
}

// scan aggregates one dataset's rows. Joins only look things up for them, and
// scans meet only as aggregates, so no measure can change another.
type scan struct {
	home       *Dataset
	offset     span
	history    bool // It also reads the periods before those asked for.
	groups     []*node
	conditions []*node
	joins      []join
	slots      []int
}

type join struct {
	to *Dataset
	on *node
}

// slot is one aggregate that the engine returns.
type slot struct {
	*node
	scan int
}

type slotKey struct {
	measure string
	shift   shift
}

// keyCheck looks for rows that share a key.
type keyCheck struct {
	dataset *Dataset
	names   []string
	columns []*node
}

const (
	maxRequestParts = 1000 // Metrics, groups and filters together.
	quotientScale   = 6    // The places of a quotient, unless its metric says.
)

// Plan checks a request and decides how to answer it.
func (m *Model) Plan(request Request) (*Plan, error) {
	return asError(attempt(func() *Plan { return m.plan(request) }))
}

func asError[T any](result T, err error) (T, error) {
	if _, isPlaced := errors.AsType[*Error](err); err != nil && !isPlaced {
		err = &Error{Reason: err.Error()}
	}
	return result, err
}

func (m *Model) plan(request Request) *Plan {
	if len(request.Metrics) == 0 || len(request.Metrics)+len(request.By)+len(request.Filters) > maxRequestParts || request.Limit < 0 {
		refuse("a request needs a metric, at most %d metrics, groups and filters, and a limit that isn't negative", maxRequestParts)
	}
	p := &Plan{limit: request.Limit, slotOf: map[slotKey]int{}, time: -1}
	for _, by := range request.By {
		p.addGroup(m, by)
	}
	filters := make([]filter, len(request.Filters))
	for i, f := range request.Filters {
		filters[i] = m.filter(f)
		p.Revealed = append(p.Revealed, filters[i].value.sources()...)
	}
	for _, name := range request.Metrics {
		f := m.catalog.metrics[strings.ToLower(strings.TrimSpace(name))]
		if f == nil {
			refuse("%s", m.unknownMetric(name))
		}
		n := must(m.compile(f))
		p.checkZone(f, filters)
		p.metrics = append(p.metrics, output{f, n})
		kind := n.kind
		if kind == dialect.Unknown && (n.op != opMeasure || n.measure.function == "SUM") {
			kind = dialect.Decimal
		}
		p.addColumn(Column{Name: f.name, Type: kind, IsMetric: true})
		if _, err := attempt(func() *Plan { return p.addMeasures(m, n, filters) }); err != nil {
			refuse("%s can't be answered this way: %w", f.name, err)
		}
	}
	for _, dataset := range p.Datasets {
		p.Tables = append(p.Tables, dataset.Tables...)
	}
	slices.Sort(p.Tables)
	p.Tables, p.Revealed = slices.Compact(p.Tables), sortSources(p.Revealed)
	return p
}

func (p *Plan) addColumn(column Column) {
	if slices.ContainsFunc(p.Columns, func(c Column) bool { return c.Name == column.Name }) {
		refuse("%s is asked for twice", column.Name)
	}
	p.Columns = append(p.Columns, column)
}

// findField takes DATASET.FIELD, or a name that only one dataset has.
func (m *Model) findField(name string) *formula {
	var found []*formula
	var known []string
	for _, dataset := range m.Datasets {
		key := strings.TrimPrefix(strings.ToLower(name), strings.ToLower(dataset.Name)+".")
		if f := dataset.fields[key]; f != nil {
			found = append(found, f)
		}
	}
	if len(found) == 1 {
		return found[0]
	}
	if len(found) > 1 {
		refuse("%s could be %s or %s", name, found[0].name, found[1].name)
	}
	for _, dataset := range m.Datasets {
		known = append(known, namesOf(dataset.inOrder, func(f *formula) string { return f.name })...)
	}
	refuse("%s", config.Unknown("field", name, known))
	return nil
}

func (p *Plan) addGroup(m *Model, by Group) {
	g := group{field: m.findField(by.Field), grain: by.Grain}
	g.value = must(m.compile(g.field))
	if g.grain != "" && !slices.Contains(dialect.Grains, g.grain) {
		refuse("%s", config.Unknown("grain", string(g.grain), namesOf(dialect.Grains, func(g dialect.Grain) string { return string(g) })))
	}
	if expectExact(g.value, "a grouping"); g.value.kind == dialect.Other {
		refuse("a grouping can't take %s, whose type engines spell differently", g.field.name)
	}
	kind := g.value.kind
	if g.grain != "" {
		kind = g.of(g.value).kind
	}
	p.groups, p.Revealed = append(p.groups, g), append(p.Revealed, g.value.sources()...)
	p.addColumn(Column{Name: Group{g.field.name, g.grain}.String(), Type: kind})
}

// of is what a scan groups by, given the field's value.
func (g group) of(value *node) *node {
	switch {
	case g.grain != "":
		return datePart(opTruncate, g.grain, value)
	case value.kind == dialect.Instant:
		return localTime(value, "UTC")
	}
	return value
}

func (p *Plan) addMeasures(m *Model, metric *node, filters []filter) *Plan {
	for _, use := range metric.measures() {
		key := slotKey{use.measure.id, use.shift}
		if _, seen := p.slotOf[key]; seen {
			continue
		}
		if use.shift != (shift{}) {
			p.checkShift(use.shift, filters)
		}
		wanted := scan{home: use.measure.home, offset: use.shift.offset, history: use.shift.accumulates}
		i := slices.IndexFunc(p.scans, func(s *scan) bool {
			return s.home == wanted.home && s.offset == wanted.offset && s.history == wanted.history
		})
		if i < 0 {
			i, p.scans = len(p.scans), append(p.scans, &wanted)
			p.fill(m, &wanted, filters)
		}
		s := p.scans[i]
		p.slotOf[key], s.slots, p.slots = len(p.slots), append(s.slots, len(p.slots)), append(p.slots, slot{use, i})
		if argument := use.measure.argument; argument != nil {
			if p.reach(m, s, argument); use.measure.function == "MIN" || use.measure.function == "MAX" {
				p.Revealed = append(p.Revealed, argument.sources()...)
			}
		}
		// A table's rows are what they are, but a query's may have been multiplied on the way.
		if s.home.query != nil && len(s.home.primaryKey) > 0 && use.measure.countsEveryRow() {
			p.check(m, s.home, s.home.primaryKey)
		}
	}
	return p
}

// fill gives a scan its groups, conditions and joins.
func (p *Plan) fill(m *Model, s *scan, filters []filter) {
	p.read(s.home)
	for _, g := range p.groups {
		s.groups = append(s.groups, g.of(g.value))
	}
	if s.offset != (span{}) || s.history {
		filters = p.moveInTime(s, filters)
	}
	for _, f := range filters {
		s.conditions = append(s.conditions, f.condition())
	}
	for _, n := range slices.Concat(s.groups, s.conditions) {
		p.reach(m, s, n)
	}
}

func (p *Plan) read(dataset *Dataset) {
	if !slices.Contains(p.Datasets, dataset) {
		p.Datasets = append(p.Datasets, dataset)
	}
}

// reach joins the datasets that an expression reads.
func (p *Plan) reach(m *Model, s *scan, n *node) {
	for _, dataset := range n.datasets() {
		for _, step := range must(s.home.pathTo(dataset)) {
			if slices.ContainsFunc(s.joins, func(j join) bool { return j.to == step.to }) {
				continue
			}
			from, to := m.key(step.from, step.fromColumns), m.key(step.to, step.toColumns)
			for i := range from {
				from[i] = compare(opEqual, from[i], to[i])
			}
			s.joins = append(s.joins, join{step.to, logic(opAnd, from...)})
			p.read(step.to)
			p.check(m, step.to, step.toColumns)
		}
	}
}

func (p *Plan) check(m *Model, dataset *Dataset, key []string) {
	if !slices.ContainsFunc(p.checks, func(c keyCheck) bool { return c.dataset == dataset && slices.Equal(c.names, key) }) {
		p.checks = append(p.checks, keyCheck{dataset, key, m.key(dataset, key)})
	}
}

// AddsUp returns nil if Finish can combine several regions' rows, and else why not.
func (p *Plan) AddsUp() error {
	for _, metric := range p.metrics {
		if slices.ContainsFunc(metric.node.measures(), func(use *node) bool { return use.measure.distinct }) {
			return &Error{Reason: fmt.Sprintf("%s doesn't add up across regions: it takes distinct values, and one value may occur in several", metric.formula.name)}
		}
	}
	return nil
}

// places is how many a metric is rounded to; negative if it is left exact.
func (o output) places() int {
	switch {
	case o.node.kind == dialect.Integer && !o.node.divides:
		return -1
	case o.formula.scale >= 0 && (o.node.kind == dialect.Decimal || o.node.op != opMeasure || o.node.measure.function == "SUM"):
		return o.formula.scale
	case o.node.divides:
		return quotientScale
	}
	return -1
}
