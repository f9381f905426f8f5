package metric

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"tributary/internal/dialect"
	"tributary/lineage"
)

// node is a typed expression. Below a measure it is about one row, and engines
// work it out. Above, it is about a group, and only has the arithmetic that Finish knows.
type node struct {
	op     op
	args   []*node
	kind   dialect.Type
	size   dialect.Size
	weight int // The number of nodes when written out.

	grouped bool // It holds a measure.
	divides bool // Its value may have no end of places.
	local   bool // A Timestamp that is what clocks show, rather than UTC.

	value   dialect.Value // Of a literal; the zero Value is NULL.
	number  *big.Rat      // Of a literal that is a number or a truth.
	dataset *Dataset
	column  lineage.Identifier
	zone    string // Of opLocal, and of a time: where its days begin.
	grain   dialect.Grain
	count   int // Places, days or months.
	measure *measure
	shift   shift
}

// op is what a node does. Most are spelled as in SQL.
type op string

const (
	opLiteral         op = "literal"
	opColumn          op = "column"
	opMeasure         op = "measure"
	opAdd             op = "+"
	opSubtract        op = "-"
	opMultiply        op = "*"
	opDivide          op = "/"
	opRemainder       op = "%"
	opRoundedQuotient op = "rounded /"
	opConcat          op = "||"
	opEqual           op = "="
	opNotEqual        op = "<>"
	opLess            op = "<"
	opLessOrEqual     op = "<="
	opGreater         op = ">"
	opGreaterOrEqual  op = ">="
	opDistinct        op = "IS DISTINCT FROM"
	opLike            op = "LIKE"
	opAnd             op = "AND"
	opOr              op = "OR"
	opNot             op = "NOT"
	opIsNull          op = "IS NULL"
	opIn              op = "IN"
	opCase            op = "CASE"
	opCoalesce        op = "COALESCE"
	opNullIf          op = "NULLIF"
	opAbs             op = "ABS"
	opRound           op = "ROUND"
	opFloor           op = "FLOOR"
	opCeil            op = "CEIL"
	opGreatest        op = "GREATEST"
	opLeast           op = "LEAST"
	opLength          op = "LENGTH"
	opSubstring       op = "SUBSTR"
	opTrim            op = "TRIM"
	opCast            op = "CAST"
	opLocal           op = "local"
	opTruncate        op = "truncate"
	opExtract         op = "extract"
	opAddDays         op = "add days"
	opAddMonths       op = "add months"
	opDaysBetween     op = "days between"
)

// measure is an aggregate of one dataset's rows.
type measure struct {
	function string // SUM, COUNT, MIN or MAX.
	distinct bool
	argument *node // Nil for COUNT(*).
	home     *Dataset
	id       string // The same for measures that are alike.
}

// refusal unwinds the compiling of one field, metric or request.
type refusal struct{ error }

func refuse(format string, args ...any) { panic(refusal{fmt.Errorf(format, args...)}) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(refusal{err})
	}
	return value
}

// attempt turns a refusal into an error.
func attempt[T any](work func() T) (result T, err error) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case refusal:
			err = failure.error
		default:
			panic(failure)
		}
	}()
	return work(), nil
}

// maxWeight stops definitions that double at each step.
const maxWeight = 20_000

func newNode(o op, kind dialect.Type, args ...*node) *node {
	n := &node{op: o, kind: kind, args: args, weight: 1}
	for _, arg := range args {
		n.weight += arg.weight
		n.grouped, n.divides = n.grouped || arg.grouped, n.divides || arg.divides && kind != dialect.Boolean
	}
	if kind == dialect.Integer {
		n.size = dialect.IntegerSize
	}
	return n.weighing(1)
}

// weighing allows for SQL that repeats the node's arguments.
func (n *node) weighing(times int) *node {
	if n.weight *= times; n.weight > maxWeight {
		refuse("written out, it has more than %d parts", maxWeight)
	}
	return n
}

func (n *node) sized(size dialect.Size) *node {
	n.size = size
	return n
}

func literal(kind dialect.Type, text string) *node {
	n := newNode(opLiteral, kind)
	n.value, n.local = must(dialect.Parse(kind, text)), kind == dialect.Timestamp
	switch {
	case kind.IsNumber():
		n.number, _ = new(big.Rat).SetString(text)
		whole, fraction, _ := strings.Cut(strings.TrimPrefix(text, "-"), ".")
		if n.size = (dialect.Size{Digits: len(whole) + len(fraction), Scale: len(fraction)}); n.size.Digits > dialect.MaxDigits {
			refuse("%s has more than %d digits", text, dialect.MaxDigits)
		}
	case kind == dialect.Boolean:
		n.number = truth(n.value.String() == "true")
	}
	return n
}

func numberLiteral(text string) *node {
	if strings.Contains(text, ".") {
		return literal(dialect.Decimal, text)
	}
	return literal(dialect.Integer, text)
}

// exactLiteral is nil for a number whose places have no end.
func exactLiteral(number *big.Rat) *node {
	if places, exact := number.FloatPrec(); exact {
		return numberLiteral(number.FloatString(places))
	}
	return nil
}

func null() *node { return newNode(opLiteral, dialect.Unknown) }

func (n *node) isNull() bool { return n.op == opLiteral && n.kind == dialect.Unknown }

func isCondition(n *node, argument int) bool { return argument%2 == 0 && argument < len(n.args)-1 }

// walk visits a node and those below it, but not the arguments of measures.
func (n *node) walk(visit func(*node)) {
	visit(n)
	for _, arg := range n.args {
		arg.walk(visit)
	}
}

func (n *node) readsRows() bool {
	return n.op == opColumn || slices.ContainsFunc(n.args, (*node).readsRows)
}

// datasets lists those that a row's expression reads.
func (n *node) datasets() (datasets []*Dataset) {
	n.walk(func(n *node) {
		if n.op == opColumn && !slices.Contains(datasets, n.dataset) {
			datasets = append(datasets, n.dataset)
		}
	})
	return datasets
}

func (n *node) measures() (measures []*node) {
	n.walk(func(n *node) {
		if n.op == opMeasure {
			measures = append(measures, n)
		}
	})
	return measures
}

func (n *node) sources() (sources []Source) {
	n.walk(func(n *node) {
		switch {
		case n.op == opColumn:
			sources = append(sources, n.dataset.sourcesOf(n.column.Text)...)
		case n.op == opMeasure && n.measure.argument != nil:
			sources = append(sources, n.measure.argument.sources()...)
		}
	})
	return sortSources(sources)
}

// sql spells an expression about one row.
func (n *node) sql(d dialect.Dialect) string {
	args := namesOf(n.args, func(arg *node) string { return arg.sql(d) })
	switch n.op {
	case opLiteral:
		return d.Literal(n.value)
	case opColumn:
		return n.dataset.alias(d) + "." + spell(d, n.column)
	case opMultiply:
		return d.Product(args[0], args[1], n.args[0].size, n.args[1].size)
	case opRemainder:
		return d.Remainder(args[0], "NULLIF("+args[1]+", 0)")
	case opRoundedQuotient:
		quotient := fractionOf(d, args[0], n.args[0].size).over(fractionOf(d, args[1], n.args[1].size))
		return quotient.rounded(n.count, false).decimal()
	case opRound:
		return fmt.Sprintf("ROUND(%s, %d)", args[0], n.count)
	case opLess, opLessOrEqual, opGreater, opGreaterOrEqual:
		return spellLogic(n.op, []string{d.Ordered(args[0], n.args[0].kind), args[1]})
	case opTrim:
		return d.Trim(args[0])
	case opCast:
		switch n.kind {
		case dialect.Decimal:
			return d.Decimal(args[0], n.size)
		case dialect.Text:
			return d.AsText(args[0], n.args[0].kind)
		}
		return d.Cast(args[0], n.kind)
	case opLocal:
		return d.LocalTime(args[0], n.args[0].kind, n.zone)
	case opTruncate:
		return d.Truncate(args[0], n.grain)
	case opExtract:
		return d.Extract(args[0], n.grain)
	case opAddDays:
		return d.AddDays(args[0], fmt.Sprint(n.count))
	case opAddMonths:
		return d.AddMonths(args[0], n.count)
	case opDaysBetween:
		return d.DaysBetween(args[0], args[1])
	case opCoalesce, opNullIf, opAbs, opFloor, opCeil, opGreatest, opLeast, opLength, opSubstring:
		return string(n.op) + "(" + strings.Join(args, ", ") + ")"
	}
	return spellLogic(n.op, args)
}

// spellLogic spells the operators that all engines share.
func spellLogic(o op, args []string) string {
	switch o {
	case opNot:
		return "(NOT " + args[0] + ")"
	case opIsNull:
		return "(" + args[0] + " IS NULL)"
	case opIn:
		return "(" + args[0] + " IN (" + strings.Join(args[1:], ", ") + "))"
	case opCase:
		var sql strings.Builder
		for ; len(args) > 1; args = args[2:] {
			sql.WriteString(" WHEN " + args[0] + " THEN " + args[1])
		}
		if args[0] != "NULL" {
			sql.WriteString(" ELSE " + args[0])
		}
		return "CASE" + sql.String() + " END"
	}
	return "(" + strings.Join(args, " "+string(o)+" ") + ")"
}
