package lineage

import "slices"

// add keeps a clause unless it is a constant.
func (c *selectCore) add(e expression, role Role, aliases aliasRule) {
	if len(e.references) > 0 || e.shape == ordinal && role >= Grouping {
		c.clauses = append(c.clauses, clause{expression: e, role: role, aliases: aliases})
	}
}

// selectCore parses SELECT up to ORDER BY. A FROM that came first is passed in.
func (p *parser) selectCore(from fromItem) *selectCore {
	core := &selectCore{from: from}
	p.next() // SELECT, or PL/pgSQL's PERFORM.
	p.selectModifiers(core)
	switch {
	case p.atCall("transform") && p.isScriptTransform():
		p.scriptTransform(core)
	case !p.has(postgresForms) || !p.atAny("from", "into", ";", ")", "where", "union", "intersect", "on", "limit", "order"): // PostgreSQL allows no columns.
		core.items = p.selectItems()
	}
	p.intoClause()
	if p.accept("from") {
		core.from = p.fromList()
	}
	p.selectClauses(core)
	return core
}

func (p *parser) selectModifiers(core *selectCore) {
	if p.at("with") && p.peek(2).text == "options" { // WITH DIFFERENTIAL_PRIVACY OPTIONS (...)
		p.seek(p.pos + 3)
		p.skipBrackets()
	} else if p.atPhrase("with", "aggregation_threshold") {
		p.seek(p.pos + 2)
	}
	switch {
	case p.acceptPhrase("distinct", "on"):
		p.expect("(")
		for ok := true; ok; ok = p.accept(",") {
			core.add(p.expression(), Grouping, aliasesFirst)
		}
		p.expect(")")
	case p.accept("distinct"):
	case p.at("all") && !p.nextIsAny(",", ".", "from"):
		p.next()
	}
	if p.at("top") && p.peek(1).isLiteral() && p.has(topClause) {
		p.seek(p.pos + 2)
		p.accept("distinct")
	}
	if p.accept("as") {
		p.columnName() // STRUCT, VALUE or the name of a type.
	}
}

func (p *parser) intoClause() {
	if !p.accept("into") {
		return
	}
	if !p.has(selectInto) || p.blockDepth > 0 {
		p.variableList()
		return
	}
	p.acceptAny("global", "local")
	temporary := p.peek(1).isName() && !p.nextIsAny("from") && p.acceptAny("temp", "temporary")
	p.accept("unlogged")
	p.accept("table")
	p.into = &Target{Action: CreateAs, Name: p.tableName(), Temporary: temporary}
}

func (p *parser) variableList() {
	p.accept("strict")
	for ok := true; ok; ok = p.accept(",") {
		p.accept(":")
		p.columnName()
	}
}

func (p *parser) selectItems() []selectItem {
	items := make([]selectItem, 0, 4)
	for {
		items = append(items, p.selectItem())
		if !p.acceptListComma() {
			return items
		}
	}
}

// acceptListComma reports whether another item follows. It passes over a trailing comma.
func (p *parser) acceptListComma() bool {
	if !p.accept(",") {
		return false
	}
	if !p.has(trailingCommas) {
		return !p.at("from") // Harmless, and common in SQL that was written for another engine.
	}
	switch p.tok.text {
	case "from", ")", ";", "|>", "where", "having", "union", "intersect", "when":
		return false
	case "group", "order":
		return !p.nextIsAny("by")
	case "limit":
		return !p.peek(1).isLiteral()
	case "qualify", "window":
		return !p.peek(1).isName() || isReserved(p.peek(1).text)
	}
	return true
}

func (p *parser) selectItem() (item selectItem) {
	if p.has(prefixAliases) && p.tok.isName() && p.peek(1).text == ":" {
		alias := p.anyName()
		p.next()
		item.expression = p.expression()
		item.name = alias
		return item
	}
	item.expression = p.expression()
	if item.isRow() {
		item.options = p.starOptions()
	}
	switch {
	case p.atPhrase("as", "("):
		p.next()
		item.options = &itemOptions{names: p.nameList()}
	case p.accept("as"):
		if p.at("from") && !p.nextIsAny(",", "from", ")", ";") {
			p.fail("a name")
		}
		item.name = p.aliasName()
	case p.atColumnAlias():
		item.name = p.anyName()
	case p.at("(") && p.has(sparkForms) && p.peek(1).isName() && !p.startsQuery(p.pos+1):
		item.options = &itemOptions{names: p.nameList()}
	}
	return item
}

// aliasName also takes a string, which gives no name since masking would hide it.
func (p *parser) aliasName() string {
	if p.acceptLiteral() {
		return ""
	}
	return p.anyName()
}

// mayStartClause lists the words that are usually keywords after an expression
// or a table, but that some engine allows as names.
func mayStartClause(word string) bool {
	switch word {
	case "group", "order", "limit", "offset", "fetch", "except", "window", "qualify", "for", "returning", "end",
		"left", "right", "full", "inner", "outer", "cross", "natural", "lateral", "set", "insert", "loop", "like", "case":
		return true
	}
	return false
}

func (p *parser) atColumnAlias() bool {
	if p.tok.kind != tokenWord {
		return p.tok.kind == tokenQuotedName
	}
	if p.atKeywordAsAlias() {
		return true
	}
	if isReserved(p.tok.text) {
		return false
	}
	if mayStartClause(p.tok.text) {
		return p.nextIsAny(",", "from")
	}
	return !p.atClauseOfFreeWords()
}

// atKeywordAsAlias recognises the keywords that PostgreSQL takes for a label without AS.
func (p *parser) atKeywordAsAlias() bool {
	return p.has(postgresForms) && p.nextIsAny(",", "from") && p.atAny("select", "and", "or", "not", "in", "is", "when", "then",
		"else", "join", "distinct", "null", "using", "between", "by", "like", "collate")
}

// atClauseOfFreeWords recognises clauses by two words, where the first alone is a fine alias.
func (p *parser) atClauseOfFreeWords() bool {
	switch p.tok.text {
	case "sort", "cluster", "distribute", "connect", "partition":
		return p.nextIsAny("by")
	case "copy":
		return p.nextIsAny("grants")
	case "format":
		return p.nextIsAny("json")
	case "approx", "exact":
		return p.nextIsAny("nearest")
	case "start":
		return p.nextIsAny("with")
	case "minus":
		return p.isSetOperatorAt(p.pos)
	case "do":
		return p.blockDepth > 0 && p.peek(1).kind == tokenWord && !p.nextIsAny("from", "where", "on", "join")
	}
	return false
}

// starOptions parses EXCEPT, EXCLUDE, REPLACE, RENAME and ILIKE after a star.
func (p *parser) starOptions() *itemOptions {
	var options itemOptions
	for start := p.pos; ; {
		switch {
		case p.atCall("except") && !p.startsQuery(p.pos+2), p.at("exclude"):
			p.next()
			options.except = append(options.except, p.excludedNames()...)
		case p.accept("replace"):
			p.oneOrList(func() { options.replace = append(options.replace, p.selectItem()) })
		case p.accept("rename"):
			p.oneOrList(func() { options.rename = append(options.rename, p.renaming()) })
		case p.acceptAny("ilike", "like", "glob"), p.acceptPhrase("similar", "to"), p.acceptPhrase("not", "like"):
			p.expectLiteral()
			options.byPattern = true
		case p.pos == start:
			return nil
		default:
			found := options
			return &found
		}
	}
}

// excludedNames leaves out column.field, which removes no whole column.
func (p *parser) excludedNames() (names []string) {
	p.oneOrList(func() {
		isField := p.nextIsAny(".") && p.has(colonPaths)
		if name := p.columnName(); !isField {
			names = append(names, name)
		}
	})
	return names
}

func (p *parser) oneOrList(item func()) {
	if !p.accept("(") {
		item()
		return
	}
	for item(); p.acceptListComma(); {
		item()
	}
	p.expect(")")
}

func (p *parser) renaming() renaming {
	from := p.columnName()
	p.accept("as")
	return renaming{from: from, to: p.anyName()}
}

func (p *parser) isScriptTransform() bool {
	after := p.tokenAt(p.afterBrackets(p.pos + 1)).text
	return after == "using" || after == "row" || after == "recordwriter"
}

// scriptTransform parses Spark's TRANSFORM ... USING, where any input may reach any output.
func (p *parser) scriptTransform(core *selectCore) {
	p.next()
	inputs := p.collect(func() { p.arguments("") })
	p.rowFormat()
	p.expect("using")
	p.expectLiteral()
	names := []string{"key", "value"}
	if p.accept("as") {
		if p.at("(") {
			names = p.nameList()
		} else {
			names = p.typedNames()
		}
	}
	p.rowFormat()
	core.items = []selectItem{{expression: inputs, options: &itemOptions{names: names}}}
}

func (p *parser) typedNames() (names []string) {
	for ok := true; ok; ok = p.accept(",") {
		if names = append(names, p.name()); p.atName() && !p.atAny("row", "recordreader") {
			p.dataType()
		}
	}
	return names
}

var rowFormatWords = words(`row format delimited serde fields terminated by escaped collection items map keys lines
	null defined as with serdeproperties recordwriter recordreader`)

func (p *parser) rowFormat() {
	for p.atAny("row", "recordwriter", "recordreader") {
		for rowFormatWords[p.tok.text] || p.tok.isLiteral() {
			p.next()
			p.skipOptionalBrackets()
		}
	}
}

func (p *parser) selectClauses(core *selectCore) {
	whereAliases := aliasesHidden
	if p.has(lateralAliases) {
		whereAliases = aliasesAfterColumns
	}
	seen := make([]string, 0, 8)
	for p.tok.kind == tokenWord && !slices.Contains(seen, p.tok.text) {
		seen = append(seen, p.tok.text)
		switch {
		case p.accept("where"):
			core.add(p.expression(), Filter, whereAliases)
		case p.accept("group"):
			p.expect("by")
			p.groupClause(core)
		case p.accept("having"), p.accept("qualify"):
			core.add(p.expression(), Filter, aliasesAfterColumns)
		case p.at("window"):
			p.windowClause(core)
		case p.acceptPhrase("start", "with"):
			core.add(p.expression(), Filter, whereAliases)
		case p.acceptPhrase("connect", "by"):
			p.accept("nocycle")
			core.add(p.collect(p.valueList), Join, whereAliases)
			core.from = withLevel(core.from)
		case p.atPhrase("using", "sample"):
			p.next()
			p.sample()
		case p.atPhrase("lateral", "view") && core.from != nil:
			core.from = p.joins(core.from, true)
		case p.at("into") && p.blockDepth > 0:
			p.intoClause()
		default:
			return
		}
	}
}

// withLevel adds the pseudo-column of a hierarchical query.
func withLevel(from fromItem) fromItem {
	if from == nil {
		return nil
	}
	return &joinChain{first: from, steps: []joinStep{{right: hierarchyLevel{}}}}
}

func (p *parser) groupClause(core *selectCore) {
	isAuto := p.at("auto") && p.has(trinoForms) && !p.startsOperand(p.peek(1))
	if !p.accept("distinct") && (p.at("all") || isAuto) && !p.nextIsAny(",", ".") {
		if p.next(); !p.startsOperand(p.tok) || p.atClauseOfFreeWords() {
			core.groupByAll = true
			return
		}
	}
	p.groupingElements(core)
	_ = p.acceptPhrase("with", "rollup") || p.acceptPhrase("with", "cube")
	if p.atPhrase("grouping", "sets") {
		p.groupingElements(core)
	}
}

func (p *parser) groupingElements(core *selectCore) {
	p.descend()
	for ok := true; ok; ok = p.acceptListComma() {
		if p.acceptPhrase("grouping", "sets") || (p.atCall("rollup") || p.atCall("cube")) && p.accept(p.tok.text) || p.atGroupingTuple() {
			if p.expect("("); !p.at(")") {
				p.groupingElements(core)
			}
			p.expect(")")
		} else {
			core.add(p.expression(), Grouping, aliasesAfterColumns)
		}
	}
	p.ascend()
}

func (p *parser) atGroupingTuple() bool {
	if !p.at("(") || p.startsQuery(p.pos+1) {
		return false
	}
	after := p.tokenAt(p.afterBrackets(p.pos))
	return p.nextIsAny(")") || after.text == "," || after.text == ")" || after.kind == tokenEnd
}

func (p *parser) windowClause(core *selectCore) {
	p.expect("window")
	for ok := true; ok; ok = p.acceptListComma() {
		window := namedWindow{name: p.name()}
		p.expect("as")
		window.keys = p.collect(func() {
			if p.at("(") {
				p.windowSpecification()
			} else {
				p.refer(windowReference, []string{p.name()}, nil)
			}
		})
		core.windows = append(core.windows, window)
	}
}
