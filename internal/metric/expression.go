package metric

import (
	"math"
	"math/big"
	"strings"

	"tributary/internal/dialect"
	"tributary/lineage"
)

func (s scope) node(e *lineage.Expr) *node {
	switch e.Kind {
	case lineage.NameExpr:
		return s.name(e.Path)
	case lineage.NumberExpr:
		_, exponent, _ := strings.Cut(e.Text, "e")
		if len(exponent) > 3 || len(e.Text) > 2*dialect.MaxDigits || strings.Trim(e.Text, "0123456789.e+-") != "" {
			refuse("%.40s is not a plain decimal number", e.Text)
		}
		number, ok := new(big.Rat).SetString(e.Text)
		if !ok {
			refuse("%s is not a number", e.Text)
		}
		if _, fraction, _ := strings.Cut(e.Text, "."); exponent == "" {
			return numberLiteral(number.FloatString(len(fraction)))
		}
		return exactLiteral(number)
	case lineage.StringExpr:
		return literal(dialect.Text, e.Text)
	case lineage.KeywordExpr:
		if e.Text == "null" {
			return null()
		}
		return literal(dialect.Boolean, e.Text)
	case lineage.TypedExpr:
		if n := e.Args[0].Text; dialect.TypeNamed(e.Text) == dialect.Timestamp && offsetPattern.MatchString(n) {
			return timeLiteral(n)
		}
		return literal(dialect.TypeNamed(e.Text), e.Args[0].Text)
	case lineage.CastExpr:
		return cast(s.node(e.Args[0]), e.Text)
	case lineage.CaseExpr:
		return choose(mapNodes(e.Args, s.node)...)
	case lineage.CallExpr:
		return s.call(e)
	case lineage.OperatorExpr:
		return s.operator(e)
	}
	refuse("a star belongs in COUNT, and an interval after a date and + or -")
	return nil
}

func (s scope) operator(e *lineage.Expr) *node {
	if last := e.Args[len(e.Args)-1]; last.Kind == lineage.IntervalExpr && len(e.Args) == 2 && (e.Text == "+" || e.Text == "-") {
		day, by := s.node(e.Args[0]), must(parseSpan(last.Args[0].Text+" "+last.Text))
		if day.kind != dialect.Date {
			refuse("an interval can't be added to %s; cast it to a date first", day.describe())
		}
		if e.Text == "-" {
			by = span{-by.months, -by.days}
		}
		return later(day, by)
	}
	args := mapNodes(e.Args, s.node)
	switch o := op(strings.ToUpper(e.Text)); o {
	case opAdd, opSubtract, opMultiply, opDivide, opRemainder:
		switch {
		case len(args) == 1 && o == opSubtract:
			return negate(args[0])
		case len(args) == 1:
			return args[0]
		case o == opSubtract && args[0].kind == dialect.Date && args[1].kind == dialect.Date:
			return newNode(opDaysBetween, dialect.Integer, args...)
		case o == opDivide:
			return s.quotient(e.Args[1], args[0], args[1])
		}
		return arithmetic(o, args[0], args[1])
	case opAnd, opOr, opNot:
		return logic(o, args...)
	case opIsNull:
		return isNull(args[0])
	case "IS TRUE":
		return coalesce(logic(opAnd, args[0]), literal(dialect.Boolean, "false"))
	case "IS FALSE":
		return coalesce(logic(opNot, args[0]), literal(dialect.Boolean, "false"))
	case "!=":
		return compare(opNotEqual, args...)
	case "BETWEEN":
		return logic(opAnd, compare(opGreaterOrEqual, args[0], args[1]), compare(opLessOrEqual, args[0], args[2]))
	case "AT TIME ZONE":
		return atZone(args[0], textOf(args[1], "a time zone"))
	case opConcat:
		return newNode(o, dialect.Text, mapNodes(args, func(n *node) *node { return cast(n, "text") })...)
	case opLike:
		if expect(args[0], "LIKE", dialect.Text); strings.Contains(textOf(args[1], "a pattern"), `\`) {
			refuse("a backslash in a LIKE pattern is an escape on only some engines")
		}
		return newNode(o, dialect.Boolean, args...)
	default:
		return compare(o, args...)
	}
}

// quotient leaves out a NULLIF(divisor, 0), since dividing by zero gives NULL anyway.
func (s scope) quotient(written *lineage.Expr, dividend, divisor *node) *node {
	if divisor.grouped && divisor.op == opCase && written.Kind == lineage.CallExpr && written.Text == "nullif" && written.Args[1].Text == "0" {
		divisor = divisor.args[2]
	}
	return arithmetic(opDivide, dividend, divisor)
}

func textOf(n *node, what string) string {
	if n.op != opLiteral || n.kind != dialect.Text {
		refuse("%s must be a string in quotes", what)
	}
	return n.value.String()
}

func countOf(n *node, what string, least, most int) int {
	if n.kind != dialect.Integer || n.number == nil || n.number.Cmp(big.NewRat(int64(least), 1)) < 0 || n.number.Cmp(big.NewRat(int64(most), 1)) > 0 {
		refuse("%s must be a whole number from %d to %d", what, least, most)
	}
	return int(n.number.Num().Int64())
}

// function is a scalar function, by how many arguments it takes.
type function struct {
	least, most int
	build       func(args []*node) *node
}

const many = 1000

var functions = map[string]function{
	"coalesce":   {1, many, func(a []*node) *node { return coalesce(a...) }},
	"zeroifnull": {1, 1, func(a []*node) *node { return coalesce(a[0], numberLiteral("0")) }},
	"nullif":     {2, 2, func(a []*node) *node { return nullIf(a[0], a[1]) }},
	"if":         {2, 3, func(a []*node) *node { return choose(append(a, null())[:3]...) }},
	"abs":        {1, 1, func(a []*node) *node { return absolute(a[0]) }},
	"greatest":   {1, many, func(a []*node) *node { return extreme(opGreatest, a) }},
	"least":      {1, many, func(a []*node) *node { return extreme(opLeast, a) }},
	"mod":        {2, 2, func(a []*node) *node { return arithmetic(opRemainder, a[0], a[1]) }},
	"try_divide": {2, 2, func(a []*node) *node { return arithmetic(opDivide, a[0], a[1]) }},
	"measure":    {1, 1, func(a []*node) *node { return a[0] }},
	"floor":      {1, 1, func(a []*node) *node { return toWhole(opFloor, a[0]) }},
	"ceil":       {1, 1, func(a []*node) *node { return toWhole(opCeil, a[0]) }},
	"round": {1, 2, func(a []*node) *node {
		return round(a[0], countOf(append(a, numberLiteral("0"))[1], "ROUND's places", 0, maxScale))
	}},
	"length": {1, 1, func(a []*node) *node { return ofText(opLength, dialect.Integer, a) }},
	"trim":   {1, 1, func(a []*node) *node { return ofText(opTrim, dialect.Text, a) }},
	"substr": {2, 3, func(a []*node) *node { return ofText(opSubstring, dialect.Text, a) }},
	"left": {2, 2, func(a []*node) *node {
		return ofText(opSubstring, dialect.Text, []*node{a[0], numberLiteral("1"), a[1]})
	}},
	"date": {1, 2, func(a []*node) *node {
		if len(a) == 2 {
			return localDay(atZone(a[0], textOf(a[1], "a time zone")))
		}
		return cast(a[0], "date")
	}},
	"date_trunc":         {2, 2, func(a []*node) *node { return datePart(opTruncate, grainOf(a[0]), a[1]) }},
	"extract":            {2, 2, func(a []*node) *node { return datePart(opExtract, grainOf(a[0]), a[1]) }},
	"year":               {1, 1, func(a []*node) *node { return datePart(opExtract, dialect.Year, a[0]) }},
	"quarter":            {1, 1, func(a []*node) *node { return datePart(opExtract, dialect.Quarter, a[0]) }},
	"month":              {1, 1, func(a []*node) *node { return datePart(opExtract, dialect.Month, a[0]) }},
	"day":                {1, 1, func(a []*node) *node { return datePart(opExtract, dialect.Day, a[0]) }},
	"from_utc_timestamp": {2, 2, func(a []*node) *node { return atZone(a[0], textOf(a[1], "a time zone")) }},
	"timezone":           {2, 2, func(a []*node) *node { return atZone(a[1], textOf(a[0], "a time zone")) }},
	"convert_timezone": {2, 3, func(a []*node) *node {
		if len(a) == 3 {
			a = []*node{a[1], atZone(a[2], textOf(a[0], "a time zone"))}
		}
		return atZone(a[1], textOf(a[0], "a time zone"))
	}},
}

var synonyms = map[string]string{
	"ifnull": "coalesce", "nvl": "coalesce", "iff": "if", "safe_divide": "try_divide", "ceiling": "ceil", "substring": "substr",
	"char_length": "length", "date_part": "extract", "countif": "count_if", "at_timezone": "from_utc_timestamp",
}

// whyNot explains the refusals that people will meet most.
var whyNot = map[string]string{
	"lower upper initcap": "engines change the case of letters such as İ differently; list the spellings with IN, or do it in the source",
	"concat concat_ws":    "engines differ on NULL; use || and COALESCE",
	"lag lead":            `it steps over periods that have no rows; give a metric the setting {"offset": "1 month"}`,
	"current_date current_timestamp current_time localtime localtimestamp now sysdate random rand": "its value changes from one run to the next",
	"median percentile_cont percentile_disc stddev variance approx_count_distinct approx_distinct": "it can't be made from exact sums and counts",
}

func (s scope) call(e *lineage.Expr) *node {
	name := e.Text
	if usual, ok := synonyms[name]; ok {
		name = usual
	}
	switch name {
	case "sum", "count", "count_if", "avg", "min", "max":
		return s.aggregate(name, e)
	}
	f, known := functions[name]
	switch upper := strings.ToUpper(e.Text); {
	case !known:
		for names, reason := range whyNot {
			if strings.Contains(" "+names+" ", " "+name+" ") {
				refuse("%s is not supported: %s", upper, reason)
			}
		}
		refuse("%s is not among the functions that give the same result on every engine", upper)
	case len(e.Args) < f.least || len(e.Args) > f.most:
		refuse("%s can't take %d arguments", upper, len(e.Args))
	case e.Distinct || e.Filter != nil || e.Window != nil:
		refuse("%s takes no DISTINCT, FILTER or OVER", upper)
	case (name == "greatest" || name == "least") && (s.formula.grammar == lineage.Snowflake || s.formula.grammar == lineage.BigQuery):
		refuse("%s in this dialect is NULL if any argument is, but here it would pass over NULL; use CASE", upper)
	}
	return f.build(mapNodes(s.unitFirst(name, e.Args), s.node))
}

// unitFirst turns a bare unit, as Snowflake and BigQuery write it, into a first argument in quotes.
func (s scope) unitFirst(function string, args []*lineage.Expr) []*lineage.Expr {
	if function != "date_trunc" && function != "extract" || args[0].Kind == lineage.StringExpr {
		return args
	}
	unit, value := args[0], args[1]
	if s.formula.grammar == lineage.BigQuery {
		unit, value = value, unit
	}
	if unit.Kind != lineage.NameExpr {
		return args
	}
	name := strings.ToLower(unit.Path[0].Text)
	if name == "week" && s.formula.grammar == lineage.BigQuery {
		refuse("BigQuery's WEEK starts on Sunday; use ISOWEEK")
	}
	return []*lineage.Expr{{Kind: lineage.StringExpr, Text: strings.Replace(name, "isoweek", "week", 1)}, value}
}

func grainOf(n *node) dialect.Grain {
	return dialect.Grain(strings.ToLower(textOf(n, "a unit of time")))
}

func ofText(o op, kind dialect.Type, args []*node) *node {
	expect(args[0], string(o), dialect.Text)
	for _, arg := range args[1:] {
		countOf(arg, "a position or a length", 1, math.MaxInt32)
	}
	return newNode(o, kind, args...)
}

func toWhole(o op, n *node) *node {
	expectNumber(n, string(o))
	if expectExact(n, string(o)); n.kind == dialect.Integer {
		return n
	}
	return newNode(opCast, dialect.Integer, newNode(o, n.kind, n))
}
