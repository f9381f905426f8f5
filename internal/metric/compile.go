package metric

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tributary/internal/config"
	"tributary/internal/dialect"
	"tributary/lineage"
)

// WithColumns returns the model with its sources' real columns, by dataset name.
// Ossie's types are optional, so whoever runs a plan should give these: they tell
// zoned times from unzoned ones, refuse floats, and keep products and views exact.
// Version stays the same.
func (m *Model) WithColumns(columns map[string][]Column) *Model {
	typed := *m
	typed.columns, typed.compiled, typed.Dimensions, typed.Metrics = columns, map[*formula]*compiled{}, nil, nil
	for _, dataset := range m.Datasets {
		for _, f := range dataset.inOrder {
			typed.Dimensions = append(typed.Dimensions, typed.dimension(f))
		}
	}
	reachable := map[*Dataset][]*Dataset{}
	for _, f := range m.catalog.inOrder {
		typed.Metrics = append(typed.Metrics, typed.metric(f, reachable))
	}
	return &typed
}

// compiled is a formula's node, or why it has none. It has neither while being compiled.
type compiled struct {
	node *node
	err  error
}

const maxReferenceDepth = 200

// compile does each formula once. WithColumns does them all, so later calls only read.
func (m *Model) compile(f *formula) (*node, error) {
	result, seen := m.compiled[f]
	if !seen {
		result = &compiled{}
		m.compiled[f] = result
		m.depth++
		result.node, result.err = attempt(func() *node {
			if m.depth > maxReferenceDepth {
				refuse("definitions are nested more than %d deep", maxReferenceDepth)
			}
			s := scope{Model: m, formula: f}
			if must(0, f.err); f.owner != nil {
				return s.field()
			}
			return s.wholeMetric()
		})
		m.depth--
		if _, isPlaced := errors.AsType[*Error](result.err); result.err != nil && !isPlaced {
			result.err = &Error{m.File, f.line, fmt.Sprintf("%s is refused: %v", f.name, result.err)}
		}
	}
	if result.node == nil && result.err == nil {
		return nil, fmt.Errorf("%s is defined in terms of itself", f.name)
	}
	return result.node, result.err
}

func (m *Model) dimension(f *formula) *Dimension {
	d := &Dimension{Name: f.name, Description: f.description}
	n, err := m.compile(f)
	if d.Refused = err; err == nil {
		d.Type, d.Sources = n.kind, n.sources()
		d.IsTime = n.kind.IsTime() || n.kind == dialect.Unknown && f.isTime != nil && *f.isTime
	}
	return d
}

func (m *Model) metric(f *formula, reachable map[*Dataset][]*Dataset) *Metric {
	metric := &Metric{Name: f.name, Description: f.description, Expression: f.text, Currency: f.currency}
	n, err := m.compile(f)
	if metric.Refused = err; err != nil {
		return metric
	}
	metric.Sources = n.sources()
	for _, source := range metric.Sources {
		metric.Tables = append(metric.Tables, source.Table)
	}
	shared := slices.Clone(m.Datasets)
	for _, use := range n.measures() {
		metric.NeedsTime = metric.NeedsTime || use.shift != shift{}
		home := use.measure.home
		metric.Tables = append(metric.Tables, home.Tables...)
		if reachable[home] == nil {
			reachable[home] = slices.DeleteFunc(slices.Collect(maps.Keys(home.routes(nil))), func(other *Dataset) bool {
				_, err := home.pathTo(other)
				return err != nil
			})
		}
		shared = slices.DeleteFunc(shared, func(s *Dataset) bool { return !slices.Contains(reachable[home], s) })
	}
	metric.Tables = slices.Compact(slices.Sorted(slices.Values(metric.Tables)))
	for _, dataset := range shared {
		for _, field := range dataset.inOrder {
			if m.compiled[field].err == nil {
				metric.Dimensions = append(metric.Dimensions, field.name)
			}
		}
	}
	return metric
}

// scope compiles one formula's expression.
type scope struct {
	*Model
	formula     *formula
	inAggregate bool
	counted     *Dataset // What an aggregate of no column is about.
}

func (s scope) field() *node {
	must(0, s.formula.owner.unreadable)
	n := *s.node(s.formula.tree)
	n.declare(s.formula.declared)
	if n.op == opColumn {
		n.zone = s.formula.zone
	}
	if n.kind == dialect.Text && s.formula.declared == dialect.Date {
		return localDay(&n)
	}
	return &n
}

// name resolves a column, a field or a metric.
func (s scope) name(path []lineage.Identifier) *node {
	last := path[len(path)-1]
	key, owner := strings.ToLower(last.Text), s.formula.owner
	written := strings.Join(namesOf(path, func(part lineage.Identifier) string { return part.Text }), ".")
	switch {
	case len(path) > 2:
		refuse("%s has too many parts: write DATASET.FIELD", written)
	case owner == nil && !s.inAggregate:
		if other := s.catalog.metrics[key]; other != nil && len(path) == 1 {
			return must(s.compile(other))
		}
		if len(path) == 2 {
			refuse("%s must be inside an aggregate such as SUM", written)
		}
		refuse("%s", s.unknownMetric(written))
	case len(path) == 2:
		owner = s.dataset(path[0].Text)
	case owner == nil:
		owner = s.ownerOf(key)
	}
	if owner == s.formula.owner {
		return s.columnOrField(owner, last, s.formula)
	}
	if field := owner.fields[key]; field != nil {
		return must(s.compile(field))
	}
	return s.column(owner, last, cmp.Or(s.formula.ownZone, owner.zone))
}

func (m *Model) unknownMetric(name string) string {
	return config.Unknown("metric", name, namesOf(m.catalog.inOrder, func(f *formula) string { return f.name }))
}

func (m *Model) dataset(name string) *Dataset {
	dataset := m.catalog.datasets[strings.ToLower(name)]
	if dataset == nil {
		refuse("%s", m.unknownDataset(name))
	}
	return dataset
}

// ownerOf finds the dataset that a bare name is in.
func (s scope) ownerOf(name string) *Dataset {
	if s.formula.dataset != "" {
		return s.dataset(s.formula.dataset)
	}
	owners := slices.DeleteFunc(slices.Clone(s.Datasets), func(d *Dataset) bool {
		_, isColumn := s.realColumn(d, name)
		return len(s.Datasets) > 1 && d.fields[name] == nil && !isColumn
	})
	if len(owners) != 1 {
		refuse("%d datasets have a field %s; write DATASET.FIELD", len(owners), name)
	}
	return owners[0]
}

func (m *Model) realColumn(dataset *Dataset, name string) (Column, bool) {
	columns := m.columns[dataset.Name]
	if i := slices.IndexFunc(columns, func(c Column) bool { return strings.EqualFold(c.Name, name) }); i >= 0 {
		return columns[i], true
	}
	return Column{}, false
}

// columnOrField resolves a name in a field or a key. It is a column of the source,
// unless there is only a field of that name. Without real columns, a field that
// mentions its own name shows that there is such a column.
func (m *Model) columnOrField(dataset *Dataset, name lineage.Identifier, within *formula) *node {
	field, zone := dataset.fields[strings.ToLower(name.Text)], dataset.zone
	if within != nil {
		zone = within.zone
	}
	_, isColumn := m.realColumn(dataset, name.Text)
	if field != nil && field != within && !isColumn && !mentions(field.tree, name.Text, map[*lineage.Expr]bool{}) {
		return must(m.compile(field))
	}
	n := m.column(dataset, name, zone)
	if field != nil && field.tree != nil && field.tree.Kind == lineage.NameExpr {
		n.declare(field.declared)
	}
	return n
}

// declare takes a field's datatype where nothing better is known.
func (n *node) declare(kind dialect.Type) {
	if n.kind == dialect.Unknown && !n.isNull() {
		if n.kind = kind; kind == dialect.Integer {
			n.size = dialect.IntegerSize
		}
	}
}

// mentions remembers what it has seen, since the WHENs of a CASE share its subject.
func mentions(e *lineage.Expr, name string, seen map[*lineage.Expr]bool) bool {
	if e == nil || seen[e] {
		return false
	}
	if seen[e] = true; e.Kind == lineage.NameExpr {
		return strings.EqualFold(e.Path[len(e.Path)-1].Text, name)
	}
	return slices.ContainsFunc(e.Args, func(arg *lineage.Expr) bool { return mentions(arg, name, seen) })
}

func (m *Model) column(dataset *Dataset, name lineage.Identifier, zone string) *node {
	must(0, dataset.unreadable)
	column, found := m.realColumn(dataset, name.Text)
	if columns := m.columns[dataset.Name]; !found && columns != nil {
		refuse("in the source of %s, %s", dataset.Name, config.Unknown("column", name.Text, namesOf(columns, func(c Column) string { return c.Name })))
	}
	n := newNode(opColumn, column.Type)
	if n.dataset, n.column, n.zone = dataset, name, zone; column.Size.Known() {
		n.size = column.Size
	}
	return n
}

// key resolves the columns of a key or of one end of a relationship.
func (m *Model) key(dataset *Dataset, columns []string) []*node {
	return mapNodes(columns, func(name string) *node {
		n := m.columnOrField(dataset, lineage.Identifier{Text: name}, nil)
		if expectExact(n, "a key"); slices.ContainsFunc(n.datasets(), func(other *Dataset) bool { return other != dataset }) {
			refuse("key %s.%s reads another dataset", dataset.Name, name)
		}
		return n
	})
}
