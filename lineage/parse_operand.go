package lineage

import (
	"slices"
	"strconv"
	"strings"
)

func (p *parser) operand() value {
	switch t := p.tok; t.kind {
	case tokenWord:
		if v, ok := p.keywordOperand(); ok {
			return v
		}
		return p.namedOperand()
	case tokenQuotedName:
		return p.namedOperand()
	case tokenNumber:
		p.next()
		if len(t.text) <= 4 && skipDigits(t.text, 0) == len(t.text) {
			n, _ := strconv.Atoi(t.text) // Only digits.
			return value{shape: ordinal, ordinal: int16(n)}
		}
		return value{shape: literal}
	case tokenString, tokenPlaceholder, tokenStage:
		for p.next(); p.tok.kind == tokenString; {
			p.next()
		}
		if p.accept("uescape") {
			p.expectLiteral()
		}
		return value{shape: literal}
	case tokenParameter:
		if p.has(numberedColumns) && columnNumber(t.text) > 0 {
			return p.namedOperand()
		}
		p.next()
		return value{}
	}
	return p.symbolOperand()
}

// columnNumber is n for $n, and otherwise zero.
func columnNumber(name string) int {
	if len(name) < 2 || name[0] != '$' || classOf[name[1]] != classDigit {
		return 0
	}
	n, _ := strconv.Atoi(name[1:]) // Zero if it is not a number.
	return n
}

func (p *parser) symbolOperand() value {
	switch p.tok.text {
	case "(":
		return p.bracketedOperand()
	case "[":
		p.listLiteral()
	case "{":
		p.structLiteral()
	case "*":
		p.next()
		p.refer(starReference, nil, nil)
		return value{shape: star}
	case ":":
		if p.next(); !p.acceptLiteral() {
			p.anyName()
		}
	default:
		p.fail("an expression")
	}
	return value{}
}

func (p *parser) bracketedOperand() value {
	if p.startsQuery(p.pos + 1) {
		p.refer(subqueryReference, nil, p.bracketedQuery())
		return value{shape: bare}
	}
	p.next()
	outer := p.inSubscript
	p.inSubscript = false
	v := p.value()
	for p.at(",") || p.at("as") {
		if p.accept("as") {
			p.anyName()
		} else if p.next(); !p.at(")") || !p.has(trailingCommas) {
			p.value()
		}
		v = value{}
	}
	p.inSubscript = outer
	p.expect(")")
	if v.shape == star || v.shape == ordinal {
		return value{}
	}
	return v
}

func (p *parser) listLiteral() {
	mark, boundBefore := len(p.references), len(p.bound)
	p.expect("[")
	for !p.at("]") {
		if p.value(); p.accept("for") {
			p.comprehension(mark)
		}
		if !p.accept(",") {
			break
		}
	}
	p.bound = p.bound[:boundBefore]
	p.expect("]")
}

// comprehension parses the rest of [x + 1 FOR x IN list IF x > 0].
func (p *parser) comprehension(mark int) {
	names := p.names()
	kept := slices.DeleteFunc(p.references[mark:], func(r reference) bool {
		return r.kind == columnReference && slices.Contains(names, r.path[0])
	})
	p.references = p.references[:mark+len(kept)]
	p.expect("in")
	p.value()
	for _, name := range names {
		p.bind(name)
	}
	if p.accept("if") {
		p.value()
	}
}

// names reads a, b.
func (p *parser) names() []string {
	names := []string{p.name()}
	for p.accept(",") {
		names = append(names, p.name())
	}
	return names
}

func (p *parser) structLiteral() {
	p.expect("{")
	for !p.at("}") {
		switch {
		case p.peek(1).text == ":":
			p.seek(p.pos + 2)
		case p.atAny("d", "t", "ts") && p.peek(1).isLiteral(), p.at("fn") && p.peek(1).isName(): // ODBC escapes.
			p.next()
		}
		if p.value().shape == star {
			p.starOptions()
		}
		if !p.acceptAny(",", ":") {
			break
		}
	}
	p.expect("}")
}

// keywordOperand parses the operands that start with a keyword.
func (p *parser) keywordOperand() (v value, ok bool) {
	next := p.peek(1)
	switch p.tok.text {
	case "null", "true", "false":
		p.next()
		return value{shape: literal}, true
	case "user":
		if !p.has(postgresForms) || next.text == "(" || next.text == "." {
			return v, false
		}
		p.next()
		v.name = "user"
	case "default", "current_date", "current_time", "current_timestamp", "current_datetime", "localtime",
		"localtimestamp", "current_user", "session_user", "current_role", "current_catalog", "current_schema",
		"current_path", "system_user", "sysdate":
		if next.text == "(" || next.text == "." {
			return v, false
		}
		if p.has(callsNameOutputs) {
			v.name = p.tok.text
		}
		p.next()
	case "case":
		if next.text == "." || next.text == "," || next.text == "from" {
			return v, false
		}
		p.caseExpression()
	case "interval":
		return v, p.interval()
	case "exists":
		if next.text != "(" || !p.startsQuery(p.pos+2) {
			return v, false
		}
		p.next()
		p.refer(existsReference, nil, p.bracketedQuery())
	case "array", "struct", "map", "range":
		return v, p.constructor()
	case "prior", "connect_by_root", "running", "final", "variadic":
		if !next.isName() || !p.startsOperand(next) || !p.inRowPattern && p.atAny("running", "final") {
			return v, false
		}
		p.next()
		p.valueAbove(arithmetic)
	case "date", "time", "timestamp", "timestamptz", "double", "character", "char", "nchar", "national", "bit":
		return value{shape: literal}, p.longTypedLiteral()
	case "with":
		p.withExpression()
	case "collation":
		if !p.acceptPhrase("collation", "for") {
			return v, false
		}
		p.bracketedExpression()
	case "operator":
		if next.text != "(" || !p.has(postgresForms) {
			return v, false
		}
		p.seek(p.afterBrackets(p.pos + 1))
		p.valueAbove(arithmetic)
	case "group", "order", "end", "except":
		if next.text == "by" || next.kind == tokenEnd || next.text == "select" {
			p.fail("an expression")
		}
		return v, false
	case "and", "or", "in":
		if next.text != "(" || !p.has(sparkForms) || !equalsAny(p.before(1), "select", ",", "(") {
			p.fail("an expression")
		}
		return v, false // Spark's operators are also functions.
	default:
		if isReserved(p.tok.text) {
			p.fail("an expression")
		}
		return v, false
	}
	return v, true
}

func (p *parser) caseExpression() {
	p.expect("case")
	hasOperand := !p.at("when")
	if hasOperand {
		p.value()
	}
	for p.expect("when"); ; {
		if !hasOperand || !p.has(trinoForms) || p.atAny("-", "+") || !p.infix(conjunction) { // CASE a WHEN > 1
			p.valueList()
		}
		p.expect("then")
		if p.value(); !p.accept("when") {
			break
		}
	}
	if p.accept("else") {
		p.value()
	}
	p.expect("end")
}

// constructor parses ARRAY<type>[...], STRUCT<...>(...), MAP {...} and the like.
func (p *parser) constructor() bool {
	switch {
	case p.atAngledType() && p.isFollowedByContents():
		p.next()
		p.skipAngles()
	case p.atPhrase("array", "["), p.atPhrase("map", "{"):
		p.next()
	default:
		return false
	}
	if p.at("(") {
		p.call("struct")
	} else {
		p.operand()
	}
	return true
}

// isFollowedByContents tells ARRAY<INT64>[1] from a column named array being compared.
func (p *parser) isFollowedByContents() bool {
	return p.has(googleForms) || p.at("array") && p.peek(2).kind == tokenWord
}

// withExpression parses WITH(a AS expression, ..., result).
func (p *parser) withExpression() {
	boundBefore := len(p.bound)
	p.expect("with", "(")
	for p.nextIsAny("as") {
		name := p.name()
		p.expect("as")
		p.value()
		p.expect(",")
		p.bind(name)
	}
	p.value()
	p.expect(")")
	p.bound = p.bound[:boundBefore]
}

// bind hides a name from column references, until p.bound is cut back.
func (p *parser) bind(name string) {
	if p.bound = append(p.bound, name); len(p.bound) > MaxNesting {
		p.failAt(int(p.tok.start), tooDeep)
	}
}

// longTypedLiteral parses literals such as TIMESTAMP(3) WITH TIME ZONE '...'.
func (p *parser) longTypedLiteral() bool {
	pos := p.pos + 1
	if p.tokenAt(pos).text == "(" && p.has(postgresForms) && p.tokenAt(pos+1).isLiteral() {
		pos = p.afterBrackets(pos)
	}
	switch p.tokenAt(pos).text {
	case "with", "without":
		if p.tokenAt(pos+1).text == "time" {
			pos += 3
		}
	case "precision", "varying", "character", "char":
		if pos++; p.tokenAt(pos).text == "varying" {
			pos++
		}
		if p.tokenAt(pos).text == "(" {
			pos = p.afterBrackets(pos)
		}
	}
	if pos == p.pos+1 || !p.tokenAt(pos).isLiteral() {
		return false
	}
	p.seek(pos + 1)
	return true
}

func (p *parser) interval() bool {
	next := p.peek(1)
	isSigned := (next.text == "-" || next.text == "+") && !p.peek(2).isLiteral()
	if !p.startsOperand(next) || (next.isName() || isSigned) && !p.unitFollows() {
		return false // A column named interval.
	}
	if p.next(); p.at("(") && p.has(postgresForms) {
		p.skipBrackets()
	}
	// Only BigQuery allows INTERVAL 2 * n DAY without brackets.
	if p.tok.isLiteral() && (p.peek(1).kind != tokenOperator || !p.has(googleForms)) {
		p.next()
	} else {
		p.valueAbove(comparison)
	}
	for p.intervalUnit() {
		if p.at("-") || p.at("+") {
			if !p.peek(1).isLiteral() || !isIntervalUnit(p.peek(2).text) {
				break
			}
			p.next()
		}
		if !p.tok.isLiteral() || !isIntervalUnit(p.peek(1).text) {
			break
		}
		p.next()
	}
	return true
}

// unitFollows looks for the unit that ends INTERVAL expression DAY.
func (p *parser) unitFollows() bool {
	const farthest = 64
	for pos, steps := p.pos+2, 0; steps < farthest; pos, steps = pos+1, steps+1 {
		switch t := p.tokenAt(pos); {
		case t.closing != 0:
			pos = int(t.closing)
		case isIntervalUnit(t.text):
			return true
		case t.kind == tokenEnd, t.text == ",", t.text == ")", t.text == "from", t.text == "as":
			return false
		}
	}
	return false
}

func (p *parser) intervalUnit() bool {
	if !isIntervalUnit(p.tok.text) {
		return false
	}
	if p.next(); p.at("(") && p.peek(1).isLiteral() {
		p.skipBrackets()
	}
	if p.at("to") && isIntervalUnit(p.peek(1).text) {
		p.seek(p.pos + 2)
		p.skipOptionalBrackets()
	}
	return true
}

func isIntervalUnit(word string) bool {
	switch word {
	case "year", "quarter", "month", "week", "day", "hour", "minute", "second", "millisecond", "microsecond", "nanosecond",
		"years", "quarters", "months", "weeks", "days", "hours", "minutes", "seconds", "milliseconds", "microseconds",
		"nanoseconds", "decade", "decades", "century", "centuries", "millennium":
		return true
	}
	return false
}

// namedOperand parses a column, t.*, a call, or a literal after the name of its type.
func (p *parser) namedOperand() value {
	if p.peek(1).kind != tokenWord && p.tok.kind == tokenWord && p.typedLiteral() {
		return value{shape: literal}
	}
	path := p.path[:0]
	path = append(path, p.anyName())
	switch {
	case p.at(".") && p.has(dashedNames) && strings.Contains(path[0], "."): // `project.dataset.table`.column
		path = slices.AppendSeq(path[:0], strings.SplitSeq(path[0], "."))
	case p.has(snowflakeForms) && p.atPhrase(".", ".") && p.peek(2).isName():
		p.next()
		path = append(path, "public")
	}
	for p.at(".") && (p.peek(1).isName() || p.peek(1).kind == tokenParameter) {
		p.next()
		path = append(path, p.anyName())
	}
	p.path = path
	name := path[len(path)-1]
	if p.at("!") && p.peek(1).isName() && p.peek(2).text == "(" && p.has(snowflakeForms) { // model!predict(...)
		p.seek(p.pos + 2)
	}
	if p.at("(") && !p.atPhrase("(", "+", ")") && !p.atSourceOfInsert() {
		if len(path) > 1 && p.has(duckForms) {
			p.referToReceiver(path[:len(path)-1])
		}
		v := p.call(name)
		p.acceptValueOfType()
		return v
	}
	if (len(path) > 1 || p.peek(-1).kind == tokenQuotedName) && p.acceptValueOfType() {
		return value{shape: literal}
	}
	kind, v := columnReference, value{name: name, shape: bare}
	if p.acceptPhrase(".", "*") {
		kind, v = starReference, value{shape: star}
	}
	switch {
	case len(p.bound) > 0 && slices.Contains(p.bound, path[0]), len(path) > 1 && name == "nextval":
		return value{name: v.name}
	case p.inRowPattern && (len(path) > 1 || kind == starReference):
		path = path[1:]
	case p.variables != nil && kind == columnReference && p.variables[path[0]]:
		kind = variableOrColumn
	}
	p.refer(kind, p.nameSlab.copyOf(path), nil)
	return v
}

// referToReceiver handles DuckDB's name.upper(). With arguments, what is before the
// dot may instead be the function's schema.
func (p *parser) referToReceiver(path []string) {
	kind := variableOrColumn
	if p.nextIsAny(")") {
		kind = columnReference
	}
	p.refer(kind, p.nameSlab.copyOf(path), nil)
}

// atSourceOfInsert recognises the query in Spark's REPLACE WHERE a = b (SELECT ...).
func (p *parser) atSourceOfInsert() bool {
	return p.inReplaceCondition && p.startsQuery(p.pos+1)
}

// acceptValueOfType parses the literal after a long type, as in varchar(3) 'abc'.
func (p *parser) acceptValueOfType() bool {
	isValue := p.tok.kind == tokenString || p.tok.kind == tokenPlaceholder && !p.startsOperand(p.peek(1))
	return isValue && p.has(postgresForms) && p.acceptLiteral()
}

// typedLiteral parses DATE '2020-01-01'. Once masked, that looks like PostgreSQL's
// operator in `tags ? key`, so what follows decides.
func (p *parser) typedLiteral() bool {
	switch next := p.peek(1); next.kind {
	case tokenString:
		if p.has(backtickNames) && !literalTypes[p.tok.text] {
			return false
		}
	case tokenParameter: // pg_stat_statements writes DATE $1.
		if !p.has(postgresForms) || !literalTypes[p.tok.text] {
			return false
		}
	case tokenPlaceholder:
		after := p.peek(2)
		isOperator := after.isLiteral() || !literalTypes[p.tok.text] && p.startsOperand(after)
		if p.has(customOperators) && isOperator || !p.has(customOperators) && after.text == "::" && !literalTypes[p.tok.text] ||
			p.has(backtickNames) && !literalTypes[p.tok.text] {
			return false
		}
	default:
		return false
	}
	p.next()
	p.operand()
	return true
}

var literalTypes = words(`date time timestamp timestamptz timetz datetime timestamp_ntz timestamp_ltz timestamp_tz
	numeric bignumeric decimal bigdecimal json jsonb uuid text varchar char int integer bigint smallint real float
	double boolean bool inet cidr bytea point box geometry money`)
