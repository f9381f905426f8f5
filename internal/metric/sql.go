package metric

import (
	"fmt"
	"slices"
	"strings"

	"tributary/internal/dialect"
)

// SQL is one SELECT of exact sums and counts, and of tests of the keys that they
// rest on. Every column is text. Its rows, all of them, are for Finish.
//
// A row holds the number of its scan or test, the groups, and the scan's aggregates.
func (p *Plan) SQL(d dialect.Dialect, bind Bind) (string, error) {
	w, err := p.writer(d, bind)
	if err != nil {
		return "", err
	}
	var parts []string
	row := func(cells []string) string {
		items := []string{fmt.Sprintf("'%d' AS part", len(parts))}
		for i := range p.width() - 1 {
			cell, name := d.Cast("NULL", dialect.Text), fmt.Sprint("value_", i+1-len(p.groups))
			if i < len(cells) {
				cell = cells[i]
			}
			if i < len(p.groups) {
				name = fmt.Sprint("group_", i+1)
			}
			items = append(items, cell+" AS "+name)
		}
		return list(items)
	}
	for _, s := range p.scans {
		var cells []string
		for i, g := range s.groups {
			cells = append(cells, d.AsText(groupName(i), g.kind))
		}
		for _, i := range s.slots {
			cells = append(cells, d.AsText(w.aggregate(i), p.slots[i].storedKind()))
		}
		parts = append(parts, "SELECT"+row(cells)+w.scanned(s))
	}
	for _, check := range p.checks {
		parts = append(parts, "SELECT DISTINCT"+row(nil)+w.repeatedKeys(check))
	}
	return strings.Join(parts, "\nUNION ALL\n"), nil
}

// width is the number of columns that SQL has.
func (p *Plan) width() int {
	widest := slices.MaxFunc(p.scans, func(a, b *scan) int { return len(a.slots) - len(b.slots) })
	return 1 + len(p.groups) + len(widest.slots)
}

// storedKind is the type of the aggregate on the engine, where instants have become times in UTC.
func (s slot) storedKind() dialect.Type {
	if s.kind == dialect.Instant {
		return dialect.Timestamp
	}
	return s.kind
}

// writer spells the parts that SQL and View share.
type writer struct {
	*Plan
	d         dialect.Dialect
	relations map[*Dataset]string
}

func (p *Plan) writer(d dialect.Dialect, bind Bind) (w writer, err error) {
	w = writer{p, d, map[*Dataset]string{}}
	for _, dataset := range p.Datasets {
		if w.relations[dataset], err = dataset.relation(d, bind); err != nil {
			break
		}
	}
	return w, err
}

func list(items []string) string { return "\n  " + strings.Join(items, ",\n  ") }

func groupName(i int) string { return fmt.Sprint("g", i+1) }

func (w writer) groupNames() []string {
	names := make([]string, len(w.groups))
	for i := range names {
		names[i] = groupName(i)
	}
	return names
}

func (w writer) groupBy() string {
	if len(w.groups) == 0 {
		return ""
	}
	return "\nGROUP BY " + strings.Join(w.groupNames(), ", ")
}

func (w writer) aggregate(slot int) string {
	m, argument := w.slots[slot].measure, fmt.Sprint("x", slot+1)
	switch {
	case m.argument == nil:
		argument = "*"
	case m.distinct:
		argument = "DISTINCT " + argument
	case m.function != "COUNT":
		argument = w.d.Ordered(argument, m.argument.kind)
	}
	return m.function + "(" + argument + ")"
}

// scanned is a scan from its FROM on.
func (w writer) scanned(s *scan) string {
	var items []string
	for i, g := range s.groups {
		items = append(items, g.sql(w.d)+" AS "+groupName(i))
	}
	for _, i := range s.slots {
		if argument := w.slots[i].measure.argument; argument != nil {
			items = append(items, fmt.Sprintf("%s AS x%d", argument.sql(w.d), i+1))
		}
	}
	if items == nil {
		items = []string{"1 AS x"}
	}
	var sql strings.Builder
	sql.WriteString("\nFROM (\n  SELECT\n    " + strings.Join(items, ",\n    ") + "\n  FROM " + w.relations[s.home])
	for _, j := range s.joins {
		sql.WriteString("\n  LEFT JOIN " + w.relations[j.to] + " ON " + j.on.sql(w.d))
	}
	if len(s.conditions) > 0 {
		sql.WriteString("\n  WHERE " + strings.Join(w.spell(s.conditions), "\n    AND "))
	}
	return sql.String() + "\n) AS scanned" + w.groupBy()
}

func (w writer) spell(nodes []*node) []string {
	return namesOf(nodes, func(n *node) string { return n.sql(w.d) })
}

// repeatedKeys has a row for each value of a key that several rows have, from its FROM on.
func (w writer) repeatedKeys(check keyCheck) string {
	columns := w.spell(check.columns)
	return "\nFROM " + w.relations[check.dataset] + "\nWHERE " + strings.Join(columns, " IS NOT NULL AND ") + " IS NOT NULL" +
		"\nGROUP BY " + strings.Join(columns, ", ") + "\nHAVING COUNT(*) > 1"
}
