package lineage

import "slices"

// precedence orders the infix operators. Those that bind tighter than a
// comparison share one level, since lineage does not depend on their order.
type precedence uint8

const (
	anyOperator precedence = iota
	disjunction
	conjunction
	comparison
	arithmetic
)

// expression parses one expression and takes its references off the stack.
func (p *parser) expression() expression {
	mark := len(p.references)
	return p.finish(mark, p.value())
}

func (p *parser) finish(mark int, v value) expression {
	e := expression{value: v}
	if len(p.references) > mark {
		e.references = p.referenceSlab.copyOf(p.references[mark:])
		p.references = p.references[:mark]
	}
	return e
}

// collect turns everything that parse refers to into one expression.
func (p *parser) collect(parse func()) expression {
	mark := len(p.references)
	parse()
	return p.finish(mark, value{})
}

// discard parses something whose names are not columns. It keeps subqueries.
func (p *parser) discard(parse func()) {
	mark := len(p.references)
	parse()
	kept := slices.DeleteFunc(p.references[mark:], func(r reference) bool { return r.query == nil })
	p.references = p.references[:mark+len(kept)]
	for i := range kept {
		kept[i].kind = existsReference
	}
}

func (p *parser) refer(kind referenceKind, path []string, q *query) {
	role := Transformation
	if p.inAggregate {
		role = Aggregation
	}
	p.references = append(p.references, reference{kind: kind, path: path, query: q, role: role})
}

// value parses one expression and leaves its references on the stack.
func (p *parser) value() value { return p.valueAbove(anyOperator) }

func (p *parser) skipValue() { p.value() }

func (p *parser) valueList() {
	for p.value(); p.accept(","); {
		p.value()
	}
}

func (p *parser) bracketedExpression() {
	p.expect("(")
	p.value()
	p.expect(")")
}

// valueAbove parses operands joined by operators that bind tighter than floor.
func (p *parser) valueAbove(floor precedence) value {
	p.descend()
	v := p.prefixed()
	for (!v.isRow() || p.at("is") || p.tok.kind == tokenOperator) && p.infix(floor) {
		v = value{}
	}
	p.ascend()
	return v
}

func (p *parser) prefixed() value {
	switch {
	case p.at("not"):
		for p.accept("not") {
			continue
		}
		p.valueAbove(conjunction)
		return value{}
	case p.tok.kind == tokenOperator && p.isPrefixOperator():
		p.next()
		if p.valueAbove(arithmetic).shape >= literal {
			return value{shape: literal}
		}
		return value{}
	}
	return p.postfixed(p.operand())
}

func (p *parser) isPrefixOperator() bool {
	switch p.tok.text {
	case "-", "+", "~", "!", "**":
		return true
	case "*", "/", "%", "^", "<", ">", "=", "<=", ">=", "<>", "!=", "=>", "||", "->", "->>", "$":
		return false
	}
	return p.has(customOperators)
}

// infix parses one operator and what follows it, if it binds tighter than floor.
func (p *parser) infix(floor precedence) bool {
	switch p.tok.kind {
	case tokenOperator:
		return p.symbolOperator(floor)
	case tokenPlaceholder:
		return p.has(customOperators) && p.binary(arithmetic, floor)
	case tokenWord:
		return !p.atKeywordAsAlias() && p.wordOperator(floor)
	}
	return false
}

func (p *parser) binary(level, floor precedence) bool {
	if level <= floor {
		return false
	}
	if p.next(); p.at("*") {
		p.fail("an expression")
	}
	p.valueAbove(level)
	return true
}

func (p *parser) symbolOperator(floor precedence) bool {
	switch p.tok.text {
	case "=", "<", ">", "<=", ">=", "<>", "!=", "==", "<=>":
		return p.binary(comparison, floor)
	case "=>", "$":
		return false
	case "|>":
		return !p.has(pipes) && p.binary(arithmetic, floor)
	case "->>":
		return !p.has(snowflakeForms) && p.binary(arithmetic, floor) // Snowflake chains statements with it.
	case "!":
		if p.nextIsAny("in", "like", "between") {
			return floor < comparison && p.predicate(1)
		}
		if p.has(duckForms) {
			return p.accept("!") // A factorial.
		}
	}
	return p.binary(arithmetic, floor)
}

func (p *parser) wordOperator(floor precedence) bool {
	switch p.tok.text {
	case "or":
		return p.binary(disjunction, floor)
	case "and":
		return p.binary(conjunction, floor)
	case "not":
		return floor < comparison && p.predicate(1)
	case "in", "is", "between", "like", "ilike", "rlike", "regexp", "glob", "similar", "isnull", "notnull", "overlaps":
		return floor < comparison && p.predicate(0)
	case "div":
		return p.startsOperand(p.peek(1)) && p.binary(arithmetic, floor)
	case "operator":
		if p.nextIsAny("(") && floor < arithmetic {
			p.seek(p.afterBrackets(p.pos + 1))
			p.valueAbove(arithmetic)
			return true
		}
	}
	return false
}

// predicate parses a test such as IN or LIKE, whose word is some tokens ahead.
func (p *parser) predicate(ahead int) bool {
	word := p.peek(ahead).text
	switch word {
	case "isnull", "notnull", "null":
		p.seek(p.pos + ahead + 1)
	case "is":
		p.seek(p.pos + ahead + 1)
		p.isTest()
		p.postfixed(value{})
	case "between":
		p.seek(p.pos + ahead + 1)
		p.acceptAny("symmetric", "asymmetric")
		p.valueAbove(comparison)
		p.expect("and")
		p.valueAbove(comparison)
	case "in":
		if p.seek(p.pos + ahead + 1); !p.acceptPhrase("(", ")") {
			p.valueAbove(comparison)
		}
	case "like", "ilike", "rlike", "regexp", "glob", "similar", "overlaps":
		if after := p.peek(ahead + 1).text; ahead == 0 && word != "like" && (after == "," || after == "from") {
			return false // An alias.
		}
		if p.seek(p.pos + ahead + 1); word == "similar" {
			p.accept("to")
		}
		if p.nextIsAny("unnest") {
			p.acceptAny("any", "some", "all")
		}
		if p.valueAbove(comparison); p.accept("escape") {
			p.valueAbove(comparison)
		}
	default:
		return false
	}
	return true
}

func (p *parser) isTest() {
	p.acceptAny("not", "!")
	switch {
	case p.acceptAny("null", "true", "false", "unknown", "document", "normalized"):
	case p.acceptPhrase("distinct", "from"):
		p.valueAbove(comparison)
	case p.acceptAny("nfc", "nfd", "nfkc", "nfkd"):
		p.expect("normalized")
	case p.accept("json"):
		p.acceptAny("value", "scalar", "array", "object")
		if p.acceptPhrase("with", "unique") || p.acceptPhrase("without", "unique") {
			p.accept("keys")
		}
	case p.accept("of"):
		p.skipBrackets()
	default:
		p.fail("NULL, TRUE, FALSE or DISTINCT FROM")
	}
}

// postfixed parses the casts, subscripts and field selections after an operand.
func (p *parser) postfixed(v value) value {
	for !v.isRow() || p.at("::") {
		switch p.tok.text {
		case "::":
			p.next()
			p.dataType()
			v = value{name: v.name}
		case "?":
			if p.has(customOperators) || !p.acceptPhrase("?", "::") {
				return v
			}
			p.dataType()
			v = value{name: v.name}
		case "[":
			p.subscript()
			if v = (value{name: v.name}); !p.has(postgresForms) {
				v.name = ""
			}
		case ".":
			if p.nextIsAny(".") {
				return v // A loop's range.
			}
			v = p.field()
		case ":":
			if !p.has(colonPaths) || p.inSubscript || v.shape >= literal && !p.peek(1).isName() {
				return v
			}
			v = p.pathStep()
		case "collate":
			if p.atKeywordAsAlias() {
				return v
			}
			if p.next(); !p.acceptLiteral() {
				p.columnName()
			}
			v = value{name: v.name}
		case "at":
			if p.acceptPhrase("at", "time", "zone") {
				p.valueAbove(arithmetic)
			} else if !p.acceptPhrase("at", "local") {
				return v
			}
			v = value{}
		case "(":
			if !p.acceptPhrase("(", "+", ")") { // An outer join in Oracle's style.
				return v
			}
		case "over":
			if v.shape != bare || !p.peek(1).isName() || isReserved(p.peek(1).text) {
				return v
			}
			p.references = p.references[:len(p.references)-1] // A measure of the window's row pattern.
			p.over()
			v = value{}
		default:
			return v
		}
	}
	return v
}

func (p *parser) field() value {
	p.expect(".")
	switch {
	case p.accept("*"):
		return value{shape: fields}
	case p.at("("):
		p.discard(p.bracketedExpression) // A function or proto extension named by a path.
		if p.at("(") {
			p.call("")
		}
		return value{}
	case p.at("["):
		return value{}
	case p.acceptLiteral():
		return value{}
	}
	name := p.anyName()
	if p.at("(") && !p.atPhrase("(", "+", ")") {
		return p.call(name)
	}
	return value{name: name}
}

func (p *parser) pathStep() value {
	p.expect(":")
	if p.at("[") || p.accept("*") || p.acceptLiteral() {
		return value{}
	}
	if name := p.anyName(); p.has(sparkForms) {
		return value{name: name}
	}
	return value{}
}

func (p *parser) subscript() {
	p.expect("[")
	outer := p.inSubscript
	p.inSubscript = !p.has(colonPaths)
	for !p.accept("]") {
		if p.acceptAny(":", "::") || p.acceptPhrase("*") {
			continue
		}
		if p.value(); !p.at(":") && !p.at("]") {
			p.expect(",")
		}
	}
	p.inSubscript = outer
}

// startsOperand reports whether an expression can start with the token, leaving
// out the words that more likely start a clause.
func (p *parser) startsOperand(t *token) bool {
	switch t.kind {
	case tokenEnd:
		return false
	case tokenWord:
		return !isReserved(t.text) && !mayStartClause(t.text) || equalsAny(t.text, "null", "case", "left", "right")
	case tokenPunctuation:
		return t.text == "(" || t.text == "[" || t.text == "{" || t.text == ":"
	case tokenOperator:
		return t.text == "-" || t.text == "+"
	}
	return true
}
