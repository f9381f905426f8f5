package metric

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tributary/internal/dialect"
	"tributary/lineage"
)

var errWhoseRows = errors.New(`it is unclear whose rows are counted; write COUNT(DATASET.*) or count a field`)

// wholeMetric compiles a metric, in which COUNT(*) counts what its other aggregates are about.
func (s scope) wholeMetric() *node {
	if name := s.formula.dataset; name != "" {
		s.counted = s.dataset(name)
	}
	n, err := attempt(func() *node { return s.node(s.formula.tree) })
	if errors.Is(err, errWhoseRows) {
		s.counted = s.countedDataset()
		n, err = s.node(s.formula.tree), nil
	}
	if !must(n, err).grouped {
		refuse("it has no aggregate such as SUM or COUNT")
	}
	if n.op != opMeasure {
		expectNumber(n, "a metric")
		n.walk(func(n *node) {
			if _, known := evaluators[n.op]; !known || n.op == opLiteral && n.number == nil && !n.isNull() {
				refuse("%s is not supported outside an aggregate", n.op)
			}
			if n.op == opMeasure {
				expectNumber(n, "arithmetic on aggregates")
			}
		})
	}
	return shifted(n, s.formula.shift)
}

// countedDataset is the one dataset of a metric's other aggregates or, if it has none, the model's one dataset of facts.
func (s scope) countedDataset() *Dataset {
	var homes []*Dataset
	var search func(e *lineage.Expr)
	search = func(e *lineage.Expr) {
		n, err := attempt(func() *node { return s.node(e) })
		if errors.Is(err, errWhoseRows) {
			for _, arg := range e.Args {
				search(arg)
			}
		} else if err == nil {
			for _, use := range n.measures() {
				homes = append(homes, use.measure.home)
			}
		}
	}
	if search(s.formula.tree); homes == nil {
		isLookedUp := func(d *Dataset) bool {
			return len(d.links) == 0 && slices.ContainsFunc(s.Datasets, func(other *Dataset) bool { return other.routes(nil)[d] != nil })
		}
		homes = slices.DeleteFunc(slices.Clone(s.Datasets), isLookedUp)
	}
	if homes = slices.Compact(homes); len(homes) != 1 {
		must(0, errWhoseRows)
	}
	return homes[0]
}

// shifted moves all of a metric's measures in time.
func shifted(n *node, by shift) *node {
	if by == (shift{}) || !n.grouped {
		return n
	}
	moved := *n
	moved.args = mapNodes(n.args, func(arg *node) *node { return shifted(arg, by) })
	if n.op != opMeasure {
		return &moved
	}
	if by.accumulates {
		if n.shift.accumulates {
			refuse("a cumulative metric can't be accumulated again")
		}
		if n.measure.distinct {
			refuse("distinct values don't add up over periods, so they can't be cumulative")
		}
		moved.shift = by
	}
	moved.shift.offset = span{n.shift.offset.months + by.offset.months, n.shift.offset.days + by.offset.days}
	return &moved
}

func (s scope) aggregate(name string, e *lineage.Expr) *node {
	upper := strings.ToUpper(name)
	switch {
	case s.formula.owner != nil:
		refuse("a field is about one row, so it can't hold %s", upper)
	case s.inAggregate:
		refuse("%s is inside another aggregate", upper)
	case len(e.Args) != 1:
		refuse("%s takes one argument", upper)
	case e.Window != nil:
		return s.runningTotal(e)
	}
	s.inAggregate = true
	var argument *node
	var datasets []*Dataset
	switch written := e.Args[0]; {
	case written.Kind != lineage.StarExpr || name != "count" || e.Distinct:
		argument = s.node(written)
	case len(written.Path) > 0:
		datasets = append(datasets, s.dataset(written.Path[len(written.Path)-1].Text))
	case s.formula.dataset != "":
		datasets = append(datasets, s.counted)
	}
	isNamed := datasets != nil
	if name == "count_if" {
		upper, argument = "COUNT", choose(argument, numberLiteral("1"), null())
	}
	// Dividing every row by a constant is dividing the total.
	var divisor *node
	if argument != nil && argument.op == opDivide && !argument.args[1].readsRows() && (name == "sum" || name == "avg") {
		argument, divisor = argument.args[0], argument.args[1]
	}
	if e.Filter != nil {
		if argument == nil {
			argument = numberLiteral("1")
		}
		argument = choose(s.node(e.Filter), argument, null())
	}
	if argument != nil {
		datasets = append(datasets, argument.datasets()...)
	}
	if datasets == nil {
		if datasets = []*Dataset{s.counted}; s.counted == nil {
			must(0, errWhoseRows)
		}
	}
	home := must(homeOf(datasets))
	if isNamed {
		must(datasets[0].pathTo(home))
	}
	if name != "avg" {
		return over(newMeasure(upper, e.Distinct, argument, home), divisor)
	}
	return over(divide(newMeasure("SUM", e.Distinct, argument, home), newMeasure("COUNT", e.Distinct, argument, home)), divisor)
}

func over(n, divisor *node) *node {
	if divisor == nil {
		return n
	}
	return divide(n, divisor)
}

func newMeasure(function string, distinct bool, argument *node, home *Dataset) *node {
	must(0, home.unreadable)
	m := &measure{function: function, distinct: distinct && (function == "SUM" || function == "COUNT"), argument: argument, home: home}
	n := newNode(opMeasure, dialect.Integer)
	n.measure, n.grouped = m, true
	m.id = fmt.Sprint(function, m.distinct, home.Name)
	if argument == nil {
		return n
	}
	if function != "COUNT" || distinct || argument.divides {
		expectExact(argument, function)
	}
	switch function {
	case "SUM":
		expectNumber(argument, function)
	case "MIN", "MAX":
		expect(argument, function, dialect.Integer, dialect.Decimal, dialect.Text, dialect.Date, dialect.Timestamp, dialect.Instant)
		if argument.kind == dialect.Instant {
			m.argument = localTime(argument, "UTC")
		}
	}
	if argument.isNull() {
		refuse("%s of NULL has no type", function)
	}
	if function != "COUNT" {
		n.kind, n.size = argument.kind, argument.size
	}
	m.id += " " + m.argument.sql(dialect.DuckDB)
	if !m.countsEveryRow() {
		return n
	}
	if found := repeated(argument, home); found != nil && found.dataset != home {
		refuse("%s would take %s.%s once for each row of %s; aggregate each dataset by itself", function, found.dataset.Name, found.column.Text, home.Name)
	} else if found != nil {
		refuse("the source of %s joins rows, so %s may take one value of %s several times; declare a primary_key from the same side of the join, "+
			"or make each side a dataset and relate them", home.Name, function, found.column.Text)
	}
	return n
}

// countsEveryRow reports whether a repeated row would change the measure.
func (m *measure) countsEveryRow() bool {
	return !m.distinct && (m.function == "SUM" || m.function == "COUNT")
}

// runningTotal compiles SUM(SUM(x)) OVER (PARTITION BY fields ORDER BY time).
func (s scope) runningTotal(e *lineage.Expr) *node {
	total, err := attempt(func() *node { return s.node(e.Args[0]) })
	if errors.Is(err, errWhoseRows) {
		must(0, err)
	}
	if err != nil || e.Text != "sum" || e.Distinct || e.Filter != nil || total.op != opMeasure || !total.measure.countsEveryRow() || len(e.Window.Order) != 1 {
		refuse("the only window that is supported is a running total: SUM(SUM(x)) OVER (ORDER BY DATASET.FIELD)")
	}
	fieldName := func(key *lineage.Expr) string {
		if key.Kind != lineage.NameExpr {
			refuse("the keys of a window must be fields")
		}
		return s.findField(strings.Join(namesOf(key.Path, func(part lineage.Identifier) string { return part.Text }), ".")).name
	}
	keys := append(slices.Sorted(slices.Values(namesOf(e.Window.Partition, fieldName))), fieldName(e.Window.Order[0]))
	return shifted(total, shift{accumulates: true, over: strings.Join(keys, ",")})
}
