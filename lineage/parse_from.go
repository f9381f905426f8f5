package lineage

func (p *parser) fromList() fromItem { return p.joins(p.tableReference(), true) }

// joins parses the joins after a first table, and the tables after commas if asked to.
func (p *parser) joins(first fromItem, withCommas bool) fromItem {
	var steps []joinStep
	nesting := p.nesting
	for {
		switch {
		case withCommas && p.at(","):
			if p.acceptListComma() {
				steps = append(steps, joinStep{right: p.tableReference(), afterComma: true})
			}
		case p.atPhrase("lateral", "view"):
			steps = append(steps, joinStep{right: p.lateralView()})
		case p.atJoin():
			steps = append(steps, p.join())
		case len(steps) > 0 && p.atReshaping():
			p.descend()
			first, steps = p.tableSuffixes(&joinChain{first: first, steps: steps}), nil
		default:
			if p.nesting = nesting; len(steps) == 0 {
				return first
			}
			return &joinChain{first: first, steps: steps}
		}
	}
}

func isJoinWord(word string) bool {
	switch word {
	case "inner", "left", "right", "full", "outer", "cross", "natural", "semi", "anti", "asof", "positional", "directed", "hash":
		return true
	}
	return false
}

func (p *parser) atJoin() bool {
	const mostJoinWords = 5
	ahead := 0
	for ahead < mostJoinWords && isJoinWord(p.peek(ahead).text) {
		ahead++
	}
	word := p.peek(ahead).text
	return word == "join" || word == "apply" && ahead == 1
}

func (p *parser) join() (step joinStep) {
	takesCondition := true
	for ; !p.acceptAny("join", "apply"); p.next() {
		step.natural = step.natural || p.at("natural")
		step.filtersOnly = step.filtersOnly || p.atAny("semi", "anti")
		takesCondition = takesCondition && !p.atAny("cross", "natural", "positional")
	}
	step.right = p.tableReference()
	if takesCondition && p.atJoin() && p.hasOwnConditionLater() {
		p.descend()
		step.right = p.joins(step.right, false)
		p.ascend()
	}
	if p.accept("match_condition") {
		step.on = append(step.on, p.collect(p.bracketedExpression))
	}
	switch {
	case p.at("on") && !p.atConflictClause():
		p.next()
		step.on = append(step.on, p.expression())
	case p.nextIsAny("nearest") && p.acceptAny("approx", "exact"):
		p.next()
		p.acceptLiteral()
		p.expect("by")
		p.expectAny("distance", "similarity")
		step.on = append(step.on, p.expression())
	case p.atCall("using"):
		p.next()
		if step.using = p.nameList(); p.accept("as") {
			step.usingAlias = p.name()
		}
	}
	return step
}

func (p *parser) atConflictClause() bool {
	return p.atPhrase("on", "conflict") && equalsAny(p.peek(2).text, "(", "do", "on")
}

// hasOwnConditionLater recognises a JOIN b JOIN c ON x ON y, by counting joins and conditions.
func (p *parser) hasOwnConditionLater() bool {
	const farthest = 2000
	pending := 0
	for pos := p.pos; pos < p.pos+farthest; pos++ {
		t := p.tokenAt(pos)
		switch t.text {
		case "cross", "natural":
			pending--
		case "join":
			pending++
		case "on", "using":
			if pending--; pending < 0 {
				return p.tokenAt(pos+1).text != "conflict"
			}
		case "", ";", ")", "where", "select", "group", "order", "|>", "when":
			return false
		default:
			pos = max(pos, int(t.closing))
		}
	}
	return false
}

func (p *parser) lateralView() fromItem {
	p.expect("lateral", "view")
	p.accept("outer")
	function := p.tableFunction(p.dottedName())
	if p.atTableAlias() {
		function.alias = p.name()
	}
	if p.accept("as") || p.atTableAlias() {
		function.columns = p.names()
	}
	return function
}

func (p *parser) tableReference() fromItem {
	p.descend()
	var alias string
	if p.has(prefixAliases) && p.tok.isName() && p.nextIsAny(":") {
		alias = p.anyName()
		p.next()
	}
	item := p.tablePrimary()
	if alias != "" {
		item = aliased(item, alias, nil)
	}
	item = p.tableSuffixes(item)
	p.ascend()
	return item
}

func (p *parser) tablePrimary() fromItem {
	lateral := p.accept("lateral")
	switch {
	case p.at("("):
		return p.bracketedTable(lateral)
	case p.tok.isLiteral(), p.tok.kind == tokenStage:
		if p.next(); p.at("(") {
			p.skipBrackets()
		}
		return &namedTable{}
	case p.at("values") && p.startsQuery(p.pos):
		return &derivedTable{source: p.valueRows(), lateral: true}
	case p.atCall("table"), p.atCall("only"), p.atCall("stream"), p.atCall("dynamic_table_refresh_boundary"):
		p.next()
		return p.wrappedTable()
	case p.atAny("only", "stream") && p.peek(1).isName() && !isReserved(p.peek(1).text) && !mayStartClause(p.peek(1).text):
		if p.at("only") && p.has(postgresForms) || p.at("stream") && p.has(sparkForms) {
			p.next()
		}
	case p.atPhrase("rows", "from", "("):
		p.seek(p.pos + 2)
		return p.rowsFrom()
	case p.atCall("semantic_view"):
		return p.semanticView()
	}
	return p.tableOrFunction()
}

// wrappedTable parses the brackets of TABLE(...) and the like.
func (p *parser) wrappedTable() (item fromItem) {
	if p.startsQuery(p.pos + 1) {
		return &derivedTable{source: p.bracketedQuery()}
	}
	p.expect("(")
	if p.tok.isName() {
		item = p.tableOrFunction()
	} else {
		p.expression()
		item, p.opaque = &namedTable{}, true
	}
	p.expect(")")
	return item
}

func (p *parser) bracketedTable(lateral bool) fromItem {
	if p.startsQuery(p.pos + 1) {
		return &derivedTable{source: p.bracketedQuery(), lateral: lateral || p.has(implicitLateral)}
	}
	p.next()
	item := p.fromList()
	p.expect(")")
	return item
}

func (p *parser) tableOrFunction() fromItem {
	if p.tok.kind == tokenWord && mayStartClause(p.tok.text) && p.nextIsAny("by", "join") && !p.at("case") {
		p.fail("a table name")
	}
	start := p.pos
	name := p.tableName()
	if p.at("[") && p.has(arrayPathTables) { // t.items[0].parts
		p.seek(start)
		return &tableFunction{name: "unnest", arguments: []expression{p.collect(func() { p.postfixed(p.operand()) })}}
	}
	if name != nil && p.at("!") && p.has(snowflakeForms) {
		p.next()
		name = p.dottedName()
	}
	if name != nil && p.at("(") {
		return p.tableFunction(name)
	}
	if p.mentions != nil && name != nil {
		p.noteMention(name, start)
	}
	if p.has(postgresForms) {
		p.accept("*") // With its descendants, which is the default.
	}
	return &namedTable{name: name}
}

// tableSuffixes parses aliases, time travel, samples and reshaping, in any order.
func (p *parser) tableSuffixes(item fromItem) fromItem {
	nesting := p.nesting
	for hasAlias := false; p.tok.text != "," && p.tok.text != ")"; {
		switch {
		case p.atReshaping():
			p.descend()
			item, hasAlias = p.reshaping(item), false
		case p.tableOption():
		case p.at("with") && p.nextIsAny("ordinality", "offset"):
			p.ordinality(item)
		case !hasAlias && (p.accept("as") || p.atTableAlias()):
			item, hasAlias = p.alias(item), true
		default:
			p.nesting = nesting
			return item
		}
	}
	p.nesting = nesting
	return item
}

func (p *parser) ordinality(item fromItem) {
	name := p.peek(1).text
	if p.seek(p.pos + 2); name == "offset" && (p.accept("as") || p.atTableAlias()) {
		name = p.anyName()
	}
	if path, ok := item.(*aliasedTable); ok {
		path.ordinal = name
	} else if function, ok := item.(*tableFunction); ok {
		function.ordinal = name
	}
}

func (p *parser) atTableAlias() bool {
	if p.tok.kind != tokenWord {
		return p.tok.kind == tokenQuotedName
	}
	switch word := p.tok.text; {
	case isReserved(word):
		return false
	case mayStartClause(word):
		return p.nextIsAny(",", "on", "where") && word != "end"
	case isJoinWord(word):
		return !p.atJoin()
	case word == "match_condition", word == "tablesample":
		return false
	}
	return !p.atClauseOfFreeWords() && !p.atReshaping()
}

func (p *parser) alias(item fromItem) fromItem {
	var name string
	var columns []string
	if !p.at("(") {
		if p.tok.kind == tokenWord && p.atAny("select", "from", "where") {
			p.fail("a name")
		}
		name = p.aliasName()
	}
	if p.at("(") && !p.startsQuery(p.pos+1) {
		columns = p.nameList()
	}
	return aliased(item, name, columns)
}

func aliased(item fromItem, name string, columns []string) fromItem {
	function, ok := item.(*tableFunction)
	if !ok {
		return &aliasedTable{input: item, alias: name, columns: columns}
	}
	if function.alias = name; columns != nil {
		function.columns = columns
	}
	return function
}

// tableOption passes over a clause that picks a version or a sample of a table.
func (p *parser) tableOption() bool {
	switch p.tok.text {
	case "for", "version", "timestamp", "system_version", "system_time":
		return p.asOf()
	case "at", "before", "changes", "end":
		if !p.nextIsAny("(") || p.peek(3).text != "=>" {
			return false
		}
		p.next()
		p.collect(func() { p.arguments("") })
	case "tablesample", "sample":
		if p.at("sample") && (!p.has(snowflakeForms) || !p.nextIsAny("(") && p.peek(2).text != "(") {
			return false
		}
		p.sample()
	case "with":
		if !p.nextIsAny("(") {
			return false
		}
		p.next()
		p.skipBrackets()
	case "watermark":
		if !p.peek(1).isName() || isReserved(p.peek(1).text) || !p.has(sparkForms) {
			return false
		}
		p.next()
		if p.expression(); p.accept("as") {
			p.anyName()
		}
		p.expect("delay", "of")
		p.expression()
	case "@":
		if p.next(); !p.acceptLiteral() {
			p.name()
		}
	default:
		if p.tok.kind != tokenParameter || p.tok.text[0] != '@' { // A version or a branch.
			return false
		}
		p.next()
	}
	return true
}

func (p *parser) asOf() bool {
	const longestPrefix = 3 // FOR SYSTEM TIME
	for n := 1; n <= longestPrefix; n++ {
		if p.peek(n).text == "as" && p.peek(n+1).text == "of" && (n == 1 || p.at("for")) {
			p.seek(p.pos + n + 2)
			p.collect(func() { p.valueAbove(comparison) })
			return true
		}
	}
	return false
}

func (p *parser) sample() {
	p.next()
	if p.acceptLiteral() {
		p.acceptAny("%", "percent", "rows")
		p.skipOptionalBrackets()
	} else {
		if p.tok.isName() {
			p.columnName()
		}
		p.skipBrackets()
	}
	if p.atCall("repeatable") || p.atCall("seed") {
		p.next()
		p.skipBrackets()
	}
}
