package metric

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tributary/internal/dialect"
)

// View is one SELECT that gives Finish's result by itself, or an *Error if it couldn't be exact.
// A broken key makes it fail on the engine. In its headings, _ stands for the . and : of a group.
func (p *Plan) View(d dialect.Dialect, bind Bind) (string, error) {
	w, err := p.writer(d, bind)
	if err != nil {
		return "", err
	}
	return asError(attempt(w.view))
}

var plainHeading = strings.NewReplacer(".", "_", ":", "_")

func slotName(i int) string { return fmt.Sprint("m", i+1) }

func (w writer) view() string {
	items, order := w.groupNames(), w.groupNames()
	for i := range order {
		order[i] = w.d.Ordered("totals."+order[i], w.Columns[i].Type) + " NULLS LAST"
	}
	for _, metric := range w.metrics {
		figure, err := attempt(func() string { return w.figureSQL(metric) })
		if err != nil {
			refuse("%s can't be one exact SELECT: %w", metric.formula.name, err)
		}
		items = append(items, figure)
	}
	for i, column := range w.Columns {
		items[i] += " AS " + w.d.Name(plainHeading.Replace(column.Name))
	}
	var conditions []string
	if w.since != "" {
		conditions = append(conditions, "totals.shown = 1")
	}
	for _, check := range w.checks {
		// No function raises an error on every engine, but a cast does, and quotes its text.
		complaint := w.d.Text(fmt.Sprintf("dataset %s repeats its key %s", check.dataset.Name, strings.Join(check.names, ", ")))
		verdict := w.d.Cast("COALESCE(MAX(complaint), '0')", dialect.Integer)
		conditions = append(conditions, "0 = (SELECT "+verdict+" FROM (SELECT "+complaint+" AS complaint"+w.repeatedKeys(check)+") AS repeats)")
	}
	sql := "SELECT" + list(items) + "\nFROM (\n" + w.accumulated(w.totals()) + "\n) AS totals"
	if conditions != nil {
		sql += "\nWHERE " + strings.Join(conditions, "\nAND ")
	}
	if len(order) > 0 {
		sql += "\nORDER BY " + strings.Join(order, ", ")
	}
	if w.limit > 0 {
		sql += fmt.Sprint("\nLIMIT ", w.limit)
	}
	return sql
}

// totals has a row for each group and a column for each slot.
func (w writer) totals() string {
	var parts []string
	for _, s := range w.scans {
		items := w.groupNames()
		for i, slot := range w.slots {
			value := "NULL"
			switch {
			case slices.Contains(s.slots, i):
				value = w.aggregate(i)
			case w.d == dialect.Postgres && (slot.kind.IsNumber() || slot.kind == dialect.Unknown): // It takes two NULLs for text.
				value = w.d.Cast(value, dialect.Integer)
			case w.d == dialect.Postgres:
				value = w.d.Cast(value, slot.storedKind())
			}
			items = append(items, value+" AS "+slotName(i))
		}
		if w.since != "" && s.history {
			items = append(items, "CASE WHEN "+groupName(w.time)+" >= "+literal(dialect.Date, w.since).sql(w.d)+" THEN 1 ELSE 0 END AS shown")
		} else if w.since != "" {
			items = append(items, "1 AS shown")
		}
		parts = append(parts, "SELECT"+list(items)+w.scanned(s))
	}
	if len(parts) == 1 {
		return parts[0]
	}
	items := w.groupNames()
	for i := range w.slots {
		items = append(items, "MAX("+slotName(i)+") AS "+slotName(i))
	}
	if w.since != "" {
		items = append(items, "MAX(shown) AS shown")
	}
	return "SELECT" + list(items) + "\nFROM (\n" + strings.Join(parts, "\nUNION ALL\n") + "\n) AS parts" + w.groupBy()
}

// accumulated puts running figures in place of the cumulative slots.
func (w writer) accumulated(totals string) string {
	if !slices.ContainsFunc(w.scans, func(s *scan) bool { return s.history }) {
		return totals
	}
	items := w.groupNames()
	for i, slot := range w.slots {
		value := "periods." + slotName(i)
		if slot.shift.accumulates {
			function := strings.Replace(slot.measure.function, "COUNT", "SUM", 1)
			value = "CASE WHEN " + groupName(w.time) + " IS NOT NULL THEN " +
				function + "(" + w.d.Ordered(value, slot.kind) + ") OVER (" + w.window(slot.shift) + ") END"
		}
		items = append(items, value+" AS "+slotName(i))
	}
	if w.since != "" {
		items = append(items, "shown")
	}
	return "SELECT" + list(items) + "\nFROM (\n" + totals + "\n) AS periods"
}

func (w writer) window(by shift) string {
	period, partition := groupName(w.time), slices.Delete(w.groupNames(), w.time, w.time+1)
	if by.reset != "" {
		partition = append(partition, w.d.Truncate(period, by.reset))
	}
	months, days := w.groups[w.time].periodGrain().Length()
	frame := "ROWS BETWEEN UNBOUNDED"
	switch {
	case by.window.months > 0:
		period = "12 * " + w.d.Extract(period, dialect.Year) + " + " + w.d.Extract(period, dialect.Month)
		frame = fmt.Sprint("RANGE BETWEEN ", by.window.months-months)
	case by.window.days > 0:
		period = w.d.DaysBetween(period, literal(dialect.Date, "2000-01-01").sql(w.d))
		frame = fmt.Sprint("RANGE BETWEEN ", by.window.days-days)
	}
	sql := "ORDER BY " + period + " " + frame + " PRECEDING AND CURRENT ROW"
	if len(partition) > 0 {
		sql = "PARTITION BY " + strings.Join(partition, ", ") + " " + sql
	}
	return sql
}

func (w writer) slotSQL(use *node) string {
	name := "totals." + slotName(w.slotOf[slotKey{use.measure.id, use.shift}])
	if use.measure.function == "COUNT" {
		return "COALESCE(" + name + ", 0)"
	}
	return name
}

func (w writer) figureSQL(metric output) string {
	n, places := metric.node, metric.places()
	switch {
	case n.op == opMeasure && places < 0:
		return w.slotSQL(n)
	case n.op == opMeasure && n.kind == dialect.Decimal && !metric.formula.halfEven:
		return fmt.Sprintf("ROUND(%s, %d)", w.slotSQL(n), places)
	case places < 0:
		return w.fraction(n).decimal()
	}
	return w.fraction(n).rounded(places, metric.formula.halfEven).decimal()
}

// fraction is evaluate in SQL, for a number.
func (w writer) fraction(n *node) fraction {
	switch n.op {
	case opMeasure:
		if !n.size.Known() {
			refuse("the decimal places of a %s over %s are unknown; cast its field to DECIMAL(digits, places)", n.measure.function, n.measure.home.Name)
		}
		return fractionOf(w.d, w.slotSQL(n), n.size)
	case opLiteral:
		f := fractionOf(w.d, "NULL", n.size)
		if !n.isNull() {
			units := strings.TrimLeft(strings.NewReplacer(".", "", "-", "").Replace(n.value.String()), "0")
			if n.number.Sign() < 0 {
				units = "-" + units
			}
			f.top = w.d.Whole(numberLiteral(cmp.Or(units, "0")).sql(w.d))
		}
		return f
	case opRound:
		return w.fraction(n.args[0]).rounded(n.count, false)
	case opCase:
		var conditions []string
		var results []fraction
		for i, arg := range n.args {
			if isCondition(n, i) {
				conditions = append(conditions, w.condition(arg))
			} else {
				results = append(results, w.fraction(arg))
			}
		}
		return chosen(conditions, results)
	case opMultiply:
		return w.fraction(n.args[0]).times(w.fraction(n.args[1]))
	case opDivide:
		return w.fraction(n.args[0]).over(w.fraction(n.args[1]))
	}
	return w.fraction(n.args[0]).combined(n.op, w.fraction(n.args[1]))
}

// condition is evaluate in SQL, for a truth.
func (w writer) condition(n *node) string {
	switch {
	case n.op == opLiteral:
		return n.sql(w.d)
	case n.op == opMeasure:
		refuse("an aggregate is not a condition")
	case n.op == opAnd, n.op == opOr, n.op == opNot, n.op == opCase, n.args[0].kind == dialect.Boolean:
		return spellLogic(n.op, namesOf(n.args, w.condition))
	case n.op == opIsNull:
		return spellLogic(n.op, []string{w.fraction(n.args[0]).signed()})
	}
	return spellLogic(n.op, []string{w.fraction(n.args[0]).combined(opSubtract, w.fraction(n.args[1])).signed(), "0"})
}
