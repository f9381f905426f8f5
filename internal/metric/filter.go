package metric

import (
	"slices"

	"tributary/internal/config"
	"tributary/internal/dialect"
)

// filter is a Filter whose names and values have been checked.
type filter struct {
	field    *formula
	value    *node
	operator Operator
	operands []*node
}

func (m *Model) filter(given Filter) filter {
	f := filter{field: m.findField(given.Field), operator: given.Operator}
	f.value = must(m.compile(f.field))
	least, most := 1, 1
	switch f.operator {
	case In, NotIn:
		most = maxWeight / 2
	case IsNull, IsNotNull:
		least, most = 0, 0
	}
	if !slices.Contains(Operators, f.operator) {
		refuse("%s", config.Unknown("operator", string(f.operator), namesOf(Operators, func(o Operator) string { return string(o) })))
	}
	if len(given.Values) < least || len(given.Values) > most {
		refuse("the filter %s %s can't take %d values", f.field.name, f.operator, len(given.Values))
	}
	operands, err := attempt(func() []*node {
		return mapNodes(given.Values, func(v dialect.Value) *node {
			if v.Type() == dialect.Text && f.value.kind != dialect.Unknown {
				return readAs(f.value.kind, v.String())
			}
			return literal(v.Type(), v.String())
		})
	})
	if f.operands = operands; err != nil {
		refuse("in the filter on %s, %w", f.field.name, err)
	}
	if f.comparesDays() && len(operands) > 0 && f.value.kind != dialect.Text {
		f.value = localDay(f.value)
	}
	return f
}

func (f filter) comparesDays() bool {
	return !slices.ContainsFunc(f.operands, func(n *node) bool { return n.kind != dialect.Date })
}

func (f filter) condition() *node {
	args := append([]*node{f.value}, f.operands...)
	switch f.operator {
	case IsNull:
		return isNull(f.value)
	case IsNotNull:
		return logic(opNot, isNull(f.value))
	case In:
		return compare(opIn, args...)
	case NotIn:
		return logic(opNot, compare(opIn, args...))
	case NotEqual:
		return compare(opNotEqual, args...)
	}
	return compare(op(f.operator), args...)
}
