package lineage

import "strings"

// call parses a function's arguments and the clauses that may follow them.
func (p *parser) call(name string) value {
	mark := len(p.references)
	wasAggregate, wasSubscript := p.inAggregate, p.inSubscript
	p.inAggregate, p.inSubscript = wasAggregate || isAggregate(name), false
	first := p.arguments(name)
	p.callClauses(mark)
	p.inAggregate, p.inSubscript = wasAggregate, wasSubscript
	switch {
	case name == "columns" && p.has(duckForms):
		return p.columnsFunction(mark, first)
	case name == "identifier" && p.has(nameFunctions):
		if p.at("(") {
			return p.call("")
		}
		p.refer(patternReference, nil, nil)
	case name == "cast" || name == "try_cast" || name == "safe_cast":
		return value{name: first.name}
	case p.has(callsNameOutputs):
		return value{name: name}
	}
	return value{}
}

// columnsFunction turns DuckDB's COLUMNS(...) into the columns it picks.
func (p *parser) columnsFunction(mark int, argument value) value {
	if argument.shape == star {
		return argument
	}
	p.references = p.references[:mark]
	p.refer(patternReference, nil, nil)
	return value{}
}

// arguments parses a bracketed argument list, and returns the first.
func (p *parser) arguments(function string) (first value) {
	mark := len(p.references)
	p.expect("(")
	p.argumentPrefix(function)
	count, startsWithUnit := 0, false
	for ; !p.at(")"); count++ {
		if p.atDatePart() {
			if p.has(bareDateParts) && p.isDatePartPosition(function, count) {
				p.next()
				p.skipOptionalBrackets() // WEEK(MONDAY)
				p.accept(",")
				continue
			}
			startsWithUnit = startsWithUnit || count == 0
		}
		before := len(p.references)
		v := p.argument()
		if count == 0 {
			first = v
		}
		if v.shape == star && function == "count" || count == 1 && strings.HasPrefix(function, "normalize") && v.shape == bare {
			p.references = p.references[:before]
		}
		if !p.argumentTail(function) {
			count++
			break
		}
	}
	p.expect(")")
	if startsWithUnit && count == 3 && first.shape == bare && unitFirstOfThree[function] {
		p.references = append(p.references[:mark], p.references[mark+1:]...)
	}
	return first
}

// argumentPrefix passes over the keywords before the first argument.
func (p *parser) argumentPrefix(function string) {
	switch function {
	case "extract":
		if p.nextIsAny("from", ",") {
			p.seek(p.pos + 2)
		} else if p.nextIsAny("(") && p.tokenAt(p.afterBrackets(p.pos+1)).text == "from" {
			p.seek(p.afterBrackets(p.pos+1) + 1)
		}
	case "trim":
		if !p.nextIsAny(")", ",", ".") {
			p.acceptAny("both", "leading", "trailing")
		}
		p.accept("from")
	case "position":
		if !p.at(")") {
			p.valueAbove(comparison)
			p.acceptAny("in", ",")
		}
	case "xmlelement", "xmlpi":
		if p.accept("name") {
			p.anyName()
			p.accept(",")
		}
	case "xmlparse", "xmlserialize":
		p.acceptAny("document", "content")
	case "json_object", "json_array", "json_objectagg":
		if p.atAny("returning", "absent") || p.atPhrase("null", "on") {
			p.argumentTail(function)
		}
	case "xmlroot":
		p.value()
		for p.accept(",") {
			p.skipToItemEnd()
		}
	case "set_config":
		if p.has(postgresForms) {
			p.configuredPath()
		}
	case "descriptor":
		p.seek(p.afterBrackets(p.pos-1) - 1)
	default:
		if !p.accept("distinct") && p.at("all") && !p.nextIsAny(")", ",", ".") {
			p.next()
		}
		if p.atPhrase("order", "by") {
			p.argumentTail(function)
		}
	}
}

func (p *parser) argument() value {
	if p.at("variadic") && p.peek(1).isName() {
		p.next()
	}
	if next := p.peek(1).text; next == "=>" || next == ":=" {
		p.seek(p.pos + 2)
	}
	switch {
	case p.lambda():
	case p.atTableArgument():
		p.refer(subqueryReference, nil, p.tableArgument())
	case p.tok.kind == tokenWord && p.startsQuery(p.pos) && !p.atCall("values"):
		p.refer(subqueryReference, nil, p.query())
	case p.atAny("model", "connection") && p.peek(1).isName() && !isReserved(p.peek(1).text) && p.has(googleForms):
		p.next()
		p.dottedName()
	case p.atPhrase("type", "object", "(") && p.has(snowflakeForms):
		p.next()
		p.dataType()
	case p.atPhrase("*", "columns", "("):
		p.next()
		p.value()
	case p.at("key") && (p.peek(2).text == "value" || p.peek(1).isLiteral() || p.atKeyExpression()):
		p.next()
		p.value()
	default:
		v := p.value()
		if v.shape == star {
			p.starOptions()
		}
		return v
	}
	return value{}
}

// atKeyExpression tells KEY f(a) VALUE b from a column named key.
func (p *parser) atKeyExpression() bool {
	next := p.peek(1)
	return p.has(trinoForms) && next.isName() && !isReserved(next.text) && (p.peek(2).kind == tokenOperator || equalsAny(p.peek(2).text, "(", ".")) &&
		!equalsAny(next.text, "value", "like", "at")
}

func (p *parser) atTableArgument() bool {
	return p.at("table") && (p.nextIsAny("(") || p.peek(1).isName() && !isReserved(p.peek(1).text))
}

func (p *parser) tableArgument() *query {
	p.expect("table")
	if p.at("(") && p.startsQuery(p.pos+1) {
		return p.bracketedQuery()
	}
	if !p.at("(") {
		return selectAllFrom(&namedTable{name: p.tableName()})
	}
	p.next()
	table := p.tableOrFunction()
	p.expect(")")
	return selectAllFrom(table)
}

// lambda parses x -> body, (x, y) -> body, x INT -> body and LAMBDA x: body.
func (p *parser) lambda() bool {
	var parameters []string
	switch {
	case p.at("lambda") && p.has(duckForms) && p.peek(1).isName() && (p.peek(2).text == ":" || p.peek(2).text == ","):
		p.next()
		parameters = p.names()
		p.next()
	case !p.has(arrowLambdas):
		return false
	case p.tok.isName() && p.peek(1).text == "->":
		if p.has(customOperators) && p.peek(2).isLiteral() {
			return false // A JSON path.
		}
		parameters = []string{p.anyName()}
		p.next()
	case p.at("(") && p.tokenAt(p.afterBrackets(p.pos)).text == "->" && p.isParameterList():
		parameters = p.nameList()
		p.next()
	case p.has(snowflakeForms) && p.atTypedParameter():
		parameters = []string{p.anyName()}
		p.dataType()
		p.expect("->")
	default:
		return false
	}
	boundBefore := len(p.bound)
	for _, name := range parameters {
		p.bind(name)
	}
	p.value()
	p.bound = p.bound[:boundBefore]
	return true
}

func (p *parser) atTypedParameter() bool {
	if !p.tok.isName() || p.peek(1).kind != tokenWord {
		return false
	}
	return p.peek(2).text == "->" || p.peek(2).text == "(" && p.tokenAt(p.afterBrackets(p.pos+2)).text == "->"
}

func (p *parser) isParameterList() bool {
	if !p.has(customOperators) {
		return true
	}
	return p.peek(1).isName() && (p.peek(2).text == "," || p.peek(2).text == ")") && !p.tokenAt(p.afterBrackets(p.pos)+1).isLiteral()
}

// argumentTail parses the keywords after an argument, and reports whether another argument follows.
func (p *parser) argumentTail(function string) bool {
	for {
		switch {
		case p.at(")"):
			return false
		case p.accept(","):
			if p.at(")") && !p.has(trailingCommas) {
				p.fail("an argument")
			}
			return true
		case p.acceptAny("from", "for", "placing", "using", "value", ":", "separator", "passing"):
			if p.at(")") {
				p.fail("an argument")
			}
			_ = p.acceptPhrase("by", "ref") || p.acceptPhrase("by", "value")
			return true
		case p.accept("as"):
			p.typeOrAlias(function)
		case p.nextIsAny("by") && p.acceptAny("order", "sort", "partition", "distribute", "group"):
			p.next()
			p.argumentKeys()
		case p.acceptPhrase("by", "ref"), p.acceptPhrase("by", "value"):
		case p.acceptPhrase("having", "max"), p.acceptPhrase("having", "min"), p.acceptAny("limit", "having", "where", "default"):
			p.value()
		case p.accept("returning"):
			p.dataType()
		case p.accept("format"):
			if !p.accept("json") {
				p.value()
			}
		case p.acceptPhrase("on", "overflow", "truncate"):
			p.acceptLiteral()
		case (function == "row" || function == "struct") && p.atName():
			p.name()
		case p.atCall("columns"), p.atCall("copartition"):
			return false
		case p.tok.kind == tokenWord && argumentOptions[p.tok.text] && p.startsArgumentOption():
			p.next()
		default:
			return false
		}
	}
}

// argumentKeys also takes the bracketed keys of a table argument: () or (a DESC, b).
func (p *parser) argumentKeys() {
	if !p.at("(") || !p.nextIsAny(")") && !p.holdsSortOrder() {
		p.sortKeys()
		return
	}
	if p.next(); !p.at(")") {
		p.sortKeys()
	}
	p.expect(")")
}

func (p *parser) holdsSortOrder() bool {
	for pos := p.pos + 1; pos < int(p.tok.closing) && !p.startsQuery(p.pos+1); pos = max(pos, int(p.tokenAt(pos).closing)) + 1 {
		if equalsAny(p.tokenAt(pos).text, "asc", "desc", "nulls") {
			return true
		}
	}
	return false
}

// argumentOptions are the words of clauses such as NULL ON EMPTY and WITH ARRAY WRAPPER.
var argumentOptions = words(`ignore respect nulls null absent on error empty overflow with without count unique keys
	array object wrapper conditional unconditional keep omit quotes scalar string encoding utf8 utf16 utf32 true false
	unknown prune when single partition preserve strip whitespace indent no by ref`)

// startsArgumentOption refuses a lone word, which is more likely a missing comma.
func (p *parser) startsArgumentOption() bool {
	return argumentOptions[p.peek(1).text] || argumentOptions[p.before(1)] || p.at("indent")
}

func (p *parser) typeOrAlias(function string) {
	if strings.HasSuffix(function, "cast") || function == "xmlserialize" {
		if p.dataType(); p.accept("collate") && !p.acceptLiteral() {
			p.columnName()
		}
		_ = p.acceptPhrase("rename", "fields") || p.acceptPhrase("add", "fields")
		return
	}
	p.anyName()
	p.skipOptionalBrackets()
}

func (p *parser) callClauses(mark int) {
	for p.tok.kind == tokenWord {
		switch {
		case p.at("over") && (p.nextIsAny("(") || p.peek(1).isName() && !isReserved(p.peek(1).text)):
			p.over()
			return
		case p.acceptPhrase("within", "group"):
			p.markAggregated(mark)
			p.expect("(", "order", "by")
			p.sortKeys()
			p.expect(")")
		case p.atCall("filter"):
			p.markAggregated(mark)
			p.expect("filter", "(")
			p.accept("where")
			p.value()
			p.expect(")")
		case p.acceptPhrase("ignore", "nulls"), p.acceptPhrase("respect", "nulls"):
		case p.at("from") && p.nextIsAny("first", "last") && equalsAny(p.peek(2).text, "over", "ignore", "respect"):
			p.seek(p.pos + 2)
		default:
			return
		}
	}
}

// markAggregated is for a function that only its clauses show to be an aggregate.
func (p *parser) markAggregated(mark int) {
	p.inAggregate = true
	for i := mark; i < len(p.references); i++ {
		p.references[i].role = Aggregation
	}
}

func (p *parser) over() {
	if p.expect("over"); p.at("(") {
		p.windowSpecification()
	} else {
		p.refer(windowReference, []string{p.name()}, nil)
	}
}

func (p *parser) windowSpecification() {
	p.expect("(")
	if p.atName() && !p.nextIsAny("by") && !p.atAny("rows", "range", "groups", "measures") {
		p.refer(windowReference, []string{p.name()}, nil)
	}
	if p.acceptPhrase("partition", "by") || p.acceptPhrase("distribute", "by") || p.acceptPhrase("cluster", "by") {
		p.sortKeys()
	}
	if p.acceptPhrase("order", "by") || p.acceptPhrase("sort", "by") {
		p.sortKeys()
	}
	if p.at("measures") {
		for _, measure := range p.measures() {
			p.references = append(p.references, measure.references...)
		}
	}
	if p.acceptAny("rows", "range", "groups") {
		if p.accept("between") {
			p.frameBound()
			p.expect("and")
		}
		p.frameBound()
		if p.accept("exclude") && !p.acceptPhrase("current", "row") && !p.acceptPhrase("no", "others") {
			p.expectAny("group", "ties")
		}
	}
	if !p.at(")") {
		p.rowPattern()
	}
	p.expect(")")
}

func (p *parser) frameBound() {
	if p.acceptPhrase("current", "row") {
		return
	}
	if !p.accept("unbounded") {
		p.valueAbove(conjunction)
	}
	p.expectAny("preceding", "following")
}

func (p *parser) sortKeys() {
	for {
		p.value()
		if p.sortOrder(); !p.at(",") || p.peek(2).text == "=>" || p.nextIsAny("table") {
			return
		}
		p.next()
	}
}

func (p *parser) sortOrder() {
	switch {
	case p.accept("asc"), p.accept("desc"):
	case p.at("using") && p.peek(1).kind == tokenOperator:
		p.seek(p.pos + 2)
	case p.atPhrase("using", "operator", "("):
		p.seek(p.afterBrackets(p.pos + 2))
	}
	if p.accept("nulls") {
		p.expectAny("first", "last")
	}
}

func (p *parser) atDatePart() bool {
	if p.tok.kind != tokenWord {
		return false
	}
	next := p.peek(1).text
	return (next == "," || next == ")" || next == "(" && p.at("week") && p.has(googleForms)) && dateParts[p.tok.text]
}

func (p *parser) isDatePartPosition(function string, position int) bool {
	switch {
	case function == "last_day":
		return position == 1
	case p.has(googleForms):
		return position == 1 && strings.HasSuffix(function, "_trunc") || position == 2 && strings.HasSuffix(function, "_diff")
	}
	return position == 0 && p.has(snowflakeForms) && (function == "date_trunc" || function == "date_part")
}
