package lineage

import "slices"

// startsQuery reports whether a query, rather than an expression or a join, starts at pos.
func (p *parser) startsQuery(pos int) bool {
	for p.tokenAt(pos).text == "(" {
		switch after := p.tokenAt(p.afterBrackets(pos)); after.text {
		case ")", ";", "", "}", "union", "intersect", "except", "minus", "order", "limit", "offset", "fetch", "|>", "with", "for":
			pos++
		case "left", "full", "inner", "outer":
			if !p.isSetOperatorAt(p.afterBrackets(pos)) {
				return false
			}
			pos++
		default:
			return false
		}
	}
	next := p.tokenAt(pos + 1)
	switch p.tokenAt(pos).text {
	case "select":
		return true
	case "from":
		return p.has(fromFirst)
	case "with":
		return next.text != "("
	case "values":
		return next.text == "(" || p.startsOperand(next)
	case "table":
		return next.isName() && !isReserved(next.text)
	case "pivot", "unpivot", "pivot_wider", "pivot_longer":
		return p.has(duckForms) && (next.isName() || next.text == "(")
	}
	return false
}

func (p *parser) bracketedQuery() *query {
	p.expect("(")
	q := p.query()
	p.expect(")")
	return q
}

func (p *parser) query() *query { return p.queryAfter(p.optionalWith()) }

func (p *parser) queryAfter(with *withClause) *query {
	p.descend()
	inAggregate, inSubscript, inRowPattern := p.inAggregate, p.inSubscript, p.inRowPattern
	p.inAggregate, p.inSubscript, p.inRowPattern = false, false, false

	q := &query{with: with}
	if p.at("from") && p.has(pipes) {
		q.body = p.fromQuery()
	} else {
		q.body = p.setOperand()
	}
	p.finishQuery(q)

	p.inAggregate, p.inSubscript, p.inRowPattern = inAggregate, inSubscript, inRowPattern
	p.ascend()
	return q
}

// finishQuery parses everything after the first operand.
func (p *parser) finishQuery(q *query) {
	if p.isSetOperatorAt(p.pos) {
		operation := &setOperation{first: q.body}
		for p.isSetOperatorAt(p.pos) {
			branch := p.setOperator()
			branch.source = p.setOperand()
			operation.branches = append(operation.branches, branch)
		}
		q.body = operation
	}
	if core, ok := q.body.(*selectCore); ok {
		p.orderAndLimit(core)
	} else {
		var tail selectCore
		p.orderAndLimit(&tail)
		q.clauses = tail.clauses
	}
	if p.isSetOperatorAt(p.pos) && p.has(snowflakeForms|sparkForms) { // An operand had its own ORDER BY or LIMIT.
		q.body, q.clauses = &query{body: q.body, clauses: q.clauses}, nil
		p.descend()
		p.finishQuery(q)
		p.ascend()
	}
	if p.at("|>") {
		q.body, q.clauses = p.pipeline(&derivedTable{source: &query{body: q.body, clauses: q.clauses}}), nil
	}
}

func (p *parser) setOperand() rowSource {
	switch p.tok.text {
	case "select":
		return p.selectCore(nil)
	case "(":
		return p.bracketedQuery()
	case "values":
		rows := p.valueRows()
		if p.has(sparkForms) && (p.accept("as") || p.atTableAlias() && p.nextIsAny("(")) {
			return selectAll(p.alias(&derivedTable{source: rows}))
		}
		return rows
	case "table":
		p.next()
		return selectAll(&namedTable{name: p.inheritingName()})
	case "with":
		return p.query()
	case "from":
		if p.has(fromFirst) {
			return p.fromQuery()
		}
	case "pivot", "unpivot", "pivot_wider", "pivot_longer":
		if p.has(duckForms) {
			return selectAll(p.pivotStatement())
		}
	}
	p.fail("a query")
	return nil
}

// fromQuery parses a query that starts with FROM.
func (p *parser) fromQuery() rowSource {
	p.expect("from")
	return p.queryOver(p.fromList())
}

func (p *parser) queryOver(from fromItem) *selectCore {
	switch {
	case p.at("select"):
		return p.selectCore(from)
	case p.at("|>"):
		return p.pipeline(from)
	}
	core := selectAll(from)
	p.selectClauses(core)
	return core
}

var allColumns = selectItem{
	expression: expression{references: []reference{{kind: starReference}}, value: value{shape: star}},
	unwritten:  true,
}

func selectAll(from fromItem) *selectCore {
	return &selectCore{items: []selectItem{allColumns}, from: from}
}

func selectAllFrom(from fromItem) *query { return &query{body: selectAll(from)} }

func (p *parser) optionalWith() *withClause {
	if !p.accept("with") {
		return nil
	}
	with := &withClause{}
	if p.at("recursive") && !p.nextIsAny("as", "(") {
		p.next()
		with.recursive = true
	}
	for {
		if p.has(snowflakeForms) && p.nextIsAny("as") && p.peek(2).text == "model" { // An alias for one version of a model.
			p.seek(p.pos + 3)
			if p.tableName(); p.accept("version") {
				p.aliasName()
			}
		} else {
			with.tables = append(with.tables, p.commonTable())
		}
		if !p.accept(",") || p.at("select") && p.has(trailingCommas) {
			return with
		}
		if p.at("recursive") && p.peek(1).isName() && !p.nextIsAny("as") {
			p.next()
		}
	}
}

func (p *parser) commonTable() commonTable {
	table := commonTable{name: p.name()}
	if p.at("(") && !p.startsQuery(p.pos+1) {
		table.columns = p.nameList()
	}
	if p.acceptPhrase("using", "key") {
		p.skipBrackets()
	}
	if p.acceptPhrase("max", "recursion", "level") {
		p.expectLiteral()
	}
	if !p.at("(") {
		p.expect("as")
	}
	_ = p.accept("materialized") || p.acceptPhrase("not", "materialized")
	p.expect("(")
	with := p.optionalWith()
	if p.atWrite() {
		p.descend()
		table.query = &query{with: with, body: p.returningWrite()}
		p.ascend()
	} else {
		table.query = p.queryAfter(with)
	}
	p.expect(")")
	table.added = p.searchAndCycle()
	return table
}

// searchAndCycle parses the clauses of a recursive CTE, and returns the columns they add.
func (p *parser) searchAndCycle() (added []string) {
	if p.accept("search") {
		p.expectAny("depth", "breadth")
		p.expect("first", "by")
		p.names()
		p.expect("set")
		added = append(added, p.name())
	}
	if p.accept("cycle") {
		p.names()
		p.expect("set")
		added = append(added, p.name())
		if p.accept("to") {
			p.expression()
			p.expect("default")
			p.expression()
		}
		p.expect("using")
		added = append(added, p.name())
	}
	return added
}

func (p *parser) isSetOperatorAt(pos int) bool {
	switch p.tokenAt(pos).text {
	case "union", "intersect", "except":
		return true
	case "minus":
		next := p.tokenAt(pos + 1).text
		return next == "select" || next == "(" || next == "all" || next == "distinct"
	case "left", "full", "inner", "outer":
		if p.tokenAt(pos+1).text == "outer" {
			pos++
		}
		next := p.tokenAt(pos + 1).text
		return next == "union" || next == "intersect" || next == "except"
	}
	return false
}

func (p *parser) setOperator() (branch setBranch) {
	switch {
	case p.accept("left"):
		branch.keeps = keepsLeft
	case p.accept("inner"):
		branch.keeps = keepsCommon
	}
	isFull := p.accept("full")
	isFull = p.accept("outer") || isFull
	branch.filters = !p.at("union")
	p.next()
	p.acceptAny("all", "distinct")
	p.accept("strict")
	switch {
	case p.acceptPhrase("by", "name"):
		branch.byName = true
	case p.accept("corresponding"):
		if branch.byName = true; !isFull && branch.keeps == keepsAll {
			branch.keeps = keepsCommon
		}
	}
	if branch.byName && p.acceptAny("on", "by") {
		branch.columns = p.nameList()
	}
	return branch
}

func (p *parser) valueRows() *valueRows {
	p.expect("values")
	rows := &valueRows{}
	for {
		p.valueRow(rows)
		// In FROM, a comma may instead lead to the next table.
		if !p.at(",") || p.nextIsAny("values", "lateral") || p.nextIsAny("(") && p.startsQuery(p.pos+2) && !p.isScalarRow(p.pos+1) {
			return rows
		}
		if p.next(); p.has(trailingCommas) && (p.at(")") || p.at(";")) {
			return rows
		}
	}
}

func (p *parser) isScalarRow(pos int) bool {
	after := p.tokenAt(p.afterBrackets(pos))
	return !after.isName() && p.tokenAt(pos+1).text != "values"
}

func (p *parser) valueRow(rows *valueRows) {
	if p.atCall("row") {
		p.next()
	}
	isTuple := p.at("(") && !p.startsQuery(p.pos+1)
	if isTuple {
		after := p.tokenAt(p.afterBrackets(p.pos))
		isTuple = after.kind != tokenOperator && after.text != "::" || after.text == "|>" || after.text == "->>"
	}
	if isTuple {
		p.next()
	}
	for i := 0; ; i++ {
		cell := p.expression()
		if isTuple && p.accept("as") {
			cell.name = p.anyName()
		} else {
			cell.name = ""
		}
		if i == len(rows.columns) {
			rows.columns = append(rows.columns, cell)
		} else if column := &rows.columns[i]; len(cell.references) > 0 {
			column.references, column.shape = append(column.references, cell.references...), computed
		}
		if !isTuple || !p.accept(",") || p.at(")") && p.has(trailingCommas) {
			break
		}
	}
	if isTuple {
		p.expect(")")
	}
}

func (p *parser) orderAndLimit(core *selectCore) {
	seen := make([]string, 0, 8)
	for p.at("for") || p.tok.kind == tokenWord && !slices.Contains(seen, p.tok.text) {
		if !p.at("for") {
			seen = append(seen, p.tok.text)
		}
		switch p.tok.text {
		case "order", "sort", "cluster", "distribute":
			p.next()
			p.accept("siblings")
			p.expect("by")
			p.sortClause(core)
		case "limit", "offset":
			p.next()
			p.rowCount(core)
			if p.acceptAny("row", "rows", "percent", "%"); p.at(",") && p.peek(1).isLiteral() {
				p.seek(p.pos + 2)
			}
		case "fetch":
			p.fetchClause(core)
		case "for":
			if !p.lockingClause() {
				return
			}
		case "window":
			p.windowClause(core)
		default:
			return
		}
	}
}

func (p *parser) sortClause(core *selectCore) {
	if p.at("all") && !p.nextIsAny(",", "(", ".") {
		p.next()
		p.sortOrder()
		core.sortByAll = true
		return
	}
	for {
		core.add(p.expression(), Sort, aliasesFirst)
		if p.sortOrder(); !p.acceptListComma() {
			return
		}
	}
}

func (p *parser) rowCount(core *selectCore) {
	switch {
	case p.accept("all"):
	case p.tok.isLiteral() && p.peek(1).text == "%":
		p.next()
	default:
		core.add(p.collect(func() { p.discard(p.skipValue) }), Filter, aliasesHidden)
	}
}

func (p *parser) fetchClause(core *selectCore) {
	p.expect("fetch")
	if !p.acceptAny("first", "next") || !p.atAny("row", "rows") {
		p.rowCount(core)
	}
	p.accept("percent")
	p.acceptAny("row", "rows")
	_ = p.accept("only") || p.acceptPhrase("with", "ties")
}

func (p *parser) lockingClause() bool {
	if !p.nextIsAny("update", "share", "no", "key", "read") {
		return false
	}
	p.next()
	p.accept("no")
	p.acceptAny("key", "read")
	p.expectAny("update", "share", "only")
	if p.accept("of") {
		for p.columnName(); p.accept(","); {
			p.columnName()
		}
	}
	_ = p.accept("nowait") || p.acceptPhrase("skip", "locked") || p.accept("wait") && p.acceptLiteral()
	return true
}
