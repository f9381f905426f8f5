package metric

import (
	"cmp"
	"math/big"
	"slices"

	"tributary/internal/dialect"
)

// This file builds typed nodes, and refuses what engines would answer differently.

func expect(n *node, what string, kinds ...dialect.Type) {
	if n.kind != dialect.Unknown && !slices.Contains(kinds, n.kind) {
		refuse("%s can't take %s", what, n.describe())
	}
}

func expectNumber(n *node, what string) {
	expect(n, what, dialect.Integer, dialect.Decimal, dialect.Float)
}

func (n *node) describe() string {
	if n.op == opColumn {
		return n.dataset.Name + "." + n.column.Text + ", whose type is " + string(cmp.Or(n.kind, "unknown"))
	}
	return "a value whose type is " + string(cmp.Or(n.kind, "unknown"))
}

// expectExact refuses floats, whose sums depend on the order of the rows.
func expectExact(n *node, what string) {
	if n.kind == dialect.Float {
		culprit := n
		n.walk(func(n *node) {
			if n.op == opColumn && n.kind == dialect.Float {
				culprit = n
			}
		})
		refuse("%s can't take %s: floating point doesn't give the same digits on every engine; make it a DECIMAL in the source", what, culprit.describe())
	}
	if n.divides && !n.grouped {
		refuse("%s can't take a quotient of each row, which every engine rounds in its own way; divide the sums, or write ROUND(a / b, places)", what)
	}
}

// unify finds the type that values share. It returns them cast where an engine
// would otherwise drop places to make room, with spare digits left for a carry.
func unify(spare int, values ...*node) (_ []*node, kind dialect.Type, size dialect.Size) {
	values = slices.Clone(values)
	whole, allSized, unknown := 0, true, false
	for _, v := range values {
		switch {
		case v.isNull():
			continue
		case v.kind == dialect.Unknown:
			unknown = true
		case kind == dialect.Unknown, kind == dialect.Integer && v.kind == dialect.Decimal, kind.IsNumber() && v.kind == dialect.Float:
			kind = v.kind
		case v.kind != kind && (!v.kind.IsNumber() || !kind.IsNumber() && kind != dialect.Float):
			refuse("%s and %s don't mix; cast one of them", kind, v.kind)
		}
		whole, size.Scale, allSized = max(whole, v.size.Whole()), max(size.Scale, v.size.Scale), allSized && v.size.Known()
	}
	if unknown && kind == dialect.Integer {
		kind = dialect.Unknown
	}
	if !allSized || !kind.IsNumber() {
		return values, kind, dialect.Size{}
	}
	size.Digits = min(whole+size.Scale+spare, dialect.MaxDigits)
	if whole+size.Scale+spare > dialect.MaxDigits && size.Scale > 0 && !slices.ContainsFunc(values, func(v *node) bool { return v.grouped }) {
		for i, v := range values {
			if v.size.Digits+spare+size.Scale-v.size.Scale > dialect.MaxDigits {
				values[i] = newNode(opCast, dialect.Decimal, v).sized(dialect.Size{Digits: dialect.MaxDigits - spare, Scale: size.Scale})
			}
		}
	}
	return values, kind, size
}

func arithmetic(o op, a, b *node) *node {
	expectNumber(a, string(o))
	expectNumber(b, string(o))
	if a.isNull() || b.isNull() {
		return null()
	}
	args, kind, size := unify(1, a, b)
	switch o {
	case opDivide:
		return divide(a, b)
	case opMultiply:
		if a.op == opDivide && !a.grouped && !b.grouped { // Keep the division last, where it can be exact.
			return divide(arithmetic(o, a.args[0], b), a.args[1])
		}
		if b.op == opDivide && !b.grouped && !a.grouped {
			return arithmetic(o, b, a)
		}
		if args = []*node{a, b}; size.Known() {
			size = dialect.Size{Digits: min(a.size.Digits+b.size.Digits+1, dialect.MaxDigits), Scale: a.size.Scale + b.size.Scale}
		}
		if size.Scale > 30 && !a.grouped && !b.grouped {
			refuse("a product would have %d decimal places, which leaves too few digits on some engines; round a factor", size.Scale)
		}
	case opRemainder:
		if a.grouped || b.grouped {
			refuse("%% of an aggregate is not supported")
		}
	}
	return newNode(o, kind, args...).sized(size)
}

func divide(a, b *node) *node {
	if b.number != nil && b.number.Sign() != 0 && !a.grouped {
		if factor := exactLiteral(new(big.Rat).Inv(b.number)); factor != nil {
			return arithmetic(opMultiply, a, factor)
		}
	}
	if a.op == opDivide && !a.grouped && !b.grouped {
		return divide(a.args[0], arithmetic(opMultiply, a.args[1], b))
	}
	n := newNode(opDivide, dialect.Decimal, a, b)
	if n.divides = true; a.kind == dialect.Float || b.kind == dialect.Float {
		n.kind = dialect.Float
	}
	return n
}

func negate(n *node) *node {
	if n.kind.IsNumber() && n.number != nil {
		return numberLiteral(new(big.Rat).Neg(n.number).FloatString(n.size.Scale))
	}
	return arithmetic(opSubtract, numberLiteral("0"), n)
}

// round takes halves away from zero.
func round(n *node, places int) *node {
	expectNumber(n, "ROUND")
	var rounded *node
	switch {
	case n.isNull():
		return n
	case n.grouped || !n.readsRows() && !n.divides:
		rounded = newNode(opRound, dialect.Decimal, n)
	case n.op == opDivide:
		expectExact(n.args[0], "ROUND")
		expectExact(n.args[1], "ROUND")
		if !n.args[0].size.Known() || !n.args[1].size.Known() {
			refuse("a quotient of each row is exact only where the scales are known; cast both sides to DECIMAL(digits, places)")
		}
		rounded = newNode(opRoundedQuotient, dialect.Decimal, n.args...).weighing(8)
	case n.kind == dialect.Integer: // BigQuery would make it a float.
		return n
	default:
		expectExact(n, "ROUND")
		rounded = newNode(opRound, dialect.Decimal, n)
	}
	rounded.count, rounded.divides, rounded.size = places, false, dialect.Size{Digits: dialect.MaxDigits, Scale: places}
	if n.size.Known() {
		rounded.size.Digits = min(n.size.Whole()+1+places, dialect.MaxDigits)
	}
	return rounded
}

func logic(o op, args ...*node) *node {
	for _, arg := range args {
		expect(arg, string(o), dialect.Boolean)
	}
	return newNode(o, dialect.Boolean, args...)
}

func isNull(n *node) *node {
	if !n.grouped && n.kind != dialect.Float {
		expectExact(n, "IS NULL")
	}
	return newNode(opIsNull, dialect.Boolean, n)
}

// compare also builds IN. Text is read as the type of what it is compared with.
func compare(o op, args ...*node) *node {
	args = slices.Clone(args)
	if i := slices.IndexFunc(args, func(n *node) bool { return n.kind != dialect.Text && n.kind != dialect.Unknown }); i >= 0 {
		for j, arg := range args {
			if arg.op == opLiteral && arg.kind == dialect.Text {
				args[j] = readAs(args[i].kind, arg.value.String())
			}
		}
	}
	for _, arg := range args {
		if arg.kind != dialect.Float {
			expectExact(arg, "a comparison")
		}
		if arg.grouped {
			expectNumber(arg, "a comparison of aggregates")
		}
	}
	args, _, _ = unify(0, onOneClock(args)...)
	switch grouped := slices.ContainsFunc(args, func(n *node) bool { return n.grouped }); {
	case slices.ContainsFunc(args[:2], (*node).isNull) && o != opDistinct && o != opIn: // BigQuery rejects = NULL.
		return newNode(opCast, dialect.Boolean, null())
	case grouped && o == opIn:
		return logic(opOr, mapNodes(args[1:], func(option *node) *node { return compare(opEqual, args[0], option) })...)
	case grouped && o == opDistinct:
		refuse("IS DISTINCT FROM of an aggregate is not supported")
	}
	return newNode(o, dialect.Boolean, args...)
}

func mapNodes[T any](items []T, convert func(T) *node) []*node {
	nodes := make([]*node, len(items))
	for i, item := range items {
		nodes[i] = convert(item)
	}
	return nodes
}

// readAs makes a literal to compare with a value of some type.
func readAs(kind dialect.Type, text string) *node {
	switch {
	case kind.IsNumber() || kind == dialect.Float:
		return numberLiteral(text)
	case kind.IsTime():
		return timeLiteral(text)
	}
	return literal(kind, text)
}

// choose builds CASE from conditions and results in turn, and a last result.
func choose(args ...*node) *node {
	args = slices.Clone(args)
	var results []*node
	for i, arg := range args {
		if i%2 == 0 && i < len(args)-1 {
			expect(arg, "WHEN", dialect.Boolean)
		} else {
			results = append(results, arg)
		}
	}
	n := oneOf(opCase, results)
	for i, result := range n.args {
		args[min(2*i+1, len(args)-1)] = result
	}
	chosen := newNode(opCase, n.kind, args...).sized(n.size)
	chosen.local, chosen.zone = n.local, n.zone
	return chosen
}

// oneOf is a node whose value is that of one of its arguments.
func oneOf(o op, args []*node) *node {
	args, kind, size := unify(0, args...)
	n := newNode(o, kind, args...).sized(size)
	times := slices.DeleteFunc(slices.Clone(args), func(arg *node) bool { return arg.op == opLiteral })
	for i, arg := range times {
		if i > 0 && kind.IsTime() && arg.local != n.local {
			refuse("%s mixes local times with times in UTC", o)
		}
		n.local, n.zone = arg.local, cmp.Or(n.zone, arg.zone)
	}
	return n
}

// The functions below are spelled out as CASE for aggregates, which keeps Finish and View small.

func coalesce(args ...*node) *node {
	if len(args) == 1 {
		return args[0]
	}
	if n := oneOf(opCoalesce, args); !n.grouped {
		return n
	}
	return choose(isNull(args[0]), coalesce(args[1:]...), args[0])
}

func nullIf(a, b *node) *node {
	if equal := compare(opEqual, a, b); equal.grouped || a.kind.IsTime() {
		return choose(equal, null(), a)
	}
	return newNode(opNullIf, a.kind, a, b).sized(a.size)
}

func absolute(n *node) *node {
	if expectNumber(n, "ABS"); n.grouped {
		return choose(compare(opLess, n, numberLiteral("0")), negate(n), n)
	}
	return newNode(opAbs, n.kind, n).sized(n.size)
}

// extreme is GREATEST or LEAST of the arguments that aren't NULL, which only some engines pass over.
func extreme(o op, args []*node) *node {
	a := args[0]
	for _, b := range args[1:] {
		expect(a, string(o), dialect.Integer, dialect.Decimal, dialect.Date)
		if a.grouped || b.grouped {
			beats := map[op]op{opGreatest: opGreater, opLeast: opLess}[o]
			a = choose(logic(opOr, isNull(a), compare(beats, b, a)), b, a)
		} else {
			a = oneOf(o, []*node{coalesce(a, b), coalesce(b, a)})
		}
	}
	return a
}

func cast(n *node, typeName string) *node {
	kind, size := dialect.TypeNamed(typeName), dialect.SizeNamed(typeName)
	switch {
	case n.isNull():
		return n
	case kind == dialect.Decimal && size.Known():
		if size.Digits > dialect.MaxDigits || size.Scale > size.Digits || size.Scale < 0 {
			refuse("%s is not a type on every engine", typeName)
		}
		if n.grouped {
			return round(n, size.Scale)
		}
		if n.kind == dialect.Text { // BigQuery's cast doesn't round.
			return round(newNode(opCast, kind, n).sized(size), size.Scale)
		}
		if !n.size.Known() || n.size.Scale > size.Scale {
			n = round(n, size.Scale)
		}
		return newNode(opCast, kind, n).sized(size)
	case kind == dialect.Decimal || kind == dialect.Float: // Written to avoid whole-number division, which never happens here.
		expectNumber(n, "a cast to "+typeName+" without places")
		return n
	case kind == n.kind && (kind != dialect.Text || !isSized(typeName)), kind == dialect.Instant && n.kind == dialect.Timestamp && !n.local:
		return n
	case n.grouped:
	case n.op == opLiteral && n.kind == dialect.Text && kind != dialect.Text:
		return literal(kind, n.value.String())
	case kind == dialect.Date:
		return localDay(n)
	case kind == dialect.Timestamp && (n.kind == dialect.Date || n.kind == dialect.Instant):
		return localTime(n, n.zone)
	case kind == dialect.Integer && n.kind == dialect.Boolean:
		return choose(n, numberLiteral("1"), logic(opNot, n), numberLiteral("0"), null())
	case kind == dialect.Integer && (n.kind == dialect.Text || n.size.Known() && n.size.Scale == 0),
		kind == dialect.Timestamp && n.kind == dialect.Text,
		kind == dialect.Text && !isSized(typeName) && slices.Contains([]dialect.Type{dialect.Integer, dialect.Date, dialect.Boolean, dialect.Unknown}, n.kind):
		converted := newNode(opCast, kind, n)
		converted.zone = n.zone
		return converted
	case kind == dialect.Integer:
		refuse("a cast to %s can't take %s: some engines round and others cut; use ROUND or FLOOR", typeName, n.describe())
	}
	refuse("a cast to %s can't take %s: engines convert it differently", typeName, n.describe())
	return nil
}

func isSized(typeName string) bool { return typeName[len(typeName)-1] == ')' }
