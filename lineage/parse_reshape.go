package lineage

import "strings"

func (p *parser) atReshaping() bool {
	switch p.tok.text {
	case "pivot", "match_recognize", "resample":
		return p.nextIsAny("(") && (p.peek(3).text != "," && p.peek(3).text != ")" || p.at("match_recognize"))
	case "unpivot":
		return p.nextIsAny("(", "include", "exclude")
	}
	return false
}

func (p *parser) reshaping(input fromItem) fromItem {
	switch {
	case p.accept("pivot"):
		return p.pivot(input)
	case p.accept("unpivot"):
		return p.unpivot(input)
	case p.accept("resample"):
		p.skipBrackets() // It adds rows and keeps the columns.
		return input
	}
	p.expect("match_recognize")
	return p.matchRecognize(input)
}

func (p *parser) pivot(input fromItem) fromItem {
	pivot := &pivotTable{input: input}
	p.expect("(")
	pivot.aggregates = p.selectItems()
	p.expect("for")
	for {
		pivot.keys = append(pivot.keys, p.collect(func() { p.valueAbove(comparison) }))
		p.expect("in")
		p.pivotValues(pivot)
		if p.atAny(")", "default", "group") {
			break
		}
	}
	if p.acceptPhrase("default", "on", "null") {
		pivot.extra = append(pivot.extra, p.expression())
	}
	if p.acceptPhrase("group", "by") {
		pivot.groupBy = p.selectItems()
	}
	p.expect(")")
	return pivot
}

func (p *parser) pivotValues(pivot *pivotTable) {
	pivot.isDynamic = pivot.isDynamic || len(pivot.keys) > 1
	switch {
	case !p.at("("):
		p.columnName() // An enum.
		pivot.isDynamic = true
	case p.startsQuery(p.pos + 1):
		pivot.extra = append(pivot.extra, p.collect(func() { p.operand() }))
		pivot.isDynamic = true
	case p.acceptPhrase("(", "any"):
		if p.acceptPhrase("order", "by") {
			pivot.extra = append(pivot.extra, p.collect(p.sortKeys))
		}
		p.expect(")")
		pivot.isDynamic = true
	default:
		p.oneOrList(func() { pivot.values = append(pivot.values, p.pivotValue()) })
	}
}

// pivotValue returns the name of the column that a value gives, or nothing if that is unknown.
func (p *parser) pivotValue() string {
	first, start := p.tok, p.pos
	name := p.expression().name
	switch isSingle := p.pos == start+1; {
	case p.accept("as") || p.tok.isName():
		return p.aliasName()
	case isSingle && first.kind == tokenString && p.has(quotedPivotNames):
		return p.dialect.StoredColumn(p.written(first))
	case isSingle && first.kind == tokenString:
		return strings.ToLower(p.dialect.bodyOf(first.text).text)
	case isSingle && first.kind == tokenNumber && p.has(pivotPrefixes):
		return "_" + first.text
	case isSingle && first.kind == tokenNumber:
		return first.text
	}
	return name
}

func (p *parser) unpivot(input fromItem) fromItem {
	unpivot := &unpivotTable{input: input}
	if p.acceptAny("include", "exclude") {
		p.expect("nulls")
	}
	p.expect("(")
	unpivot.valueColumns = p.nameOrList()
	p.expect("for")
	unpivot.nameColumn = p.name()
	p.expect("in", "(")
	p.unpivotGroups(unpivot)
	p.expect(")", ")")
	return unpivot
}

func (p *parser) unpivotGroups(unpivot *unpivotTable) {
	for ok := true; ok; ok = p.acceptListComma() {
		var group []selectItem
		p.oneOrList(func() {
			item := selectItem{}
			mark := len(p.references)
			if p.acceptPhrase("columns", "(", "*") {
				item = allColumns
				item.options = p.starOptions()
				p.expect(")")
			} else {
				item.expression = p.finish(mark, p.value())
			}
			group = append(group, item)
		})
		if p.accept("as") || p.tok.isLiteral() || p.atName() {
			p.aliasName()
		}
		unpivot.groups = append(unpivot.groups, group)
	}
}

// pivotStatement parses DuckDB's PIVOT t ON ... and UNPIVOT t ON ....
func (p *parser) pivotStatement() fromItem {
	isPivot := p.atAny("pivot", "pivot_wider")
	p.next()
	input := p.tableReference()
	if !isPivot {
		unpivot := &unpivotTable{input: input, nameColumn: "name", valueColumns: []string{"value"}}
		p.expect("on")
		if p.unpivotGroups(unpivot); p.acceptPhrase("into", "name") {
			unpivot.nameColumn = p.name()
			p.expectAny("value", "values")
			unpivot.valueColumns = p.names()
		}
		return unpivot
	}
	pivot := &pivotTable{input: input, isDynamic: true}
	if p.accept("on") {
		pivot.keys = append(pivot.keys, p.collect(p.valueList))
	}
	if p.accept("using") {
		pivot.aggregates = p.selectItems()
	}
	if p.acceptPhrase("group", "by") {
		pivot.groupBy = p.selectItems()
	}
	return pivot
}

// matchRecognize recasts the clause as a SELECT of its measures.
func (p *parser) matchRecognize(input fromItem) fromItem {
	core := &selectCore{from: input}
	p.expect("(")
	if p.acceptPhrase("partition", "by") {
		for ok := true; ok; ok = p.accept(",") {
			key := p.expression()
			core.items = append(core.items, selectItem{expression: key})
			core.add(key, Grouping, aliasesHidden)
		}
	}
	if p.acceptPhrase("order", "by") {
		core.add(p.collect(p.sortKeys), Sort, aliasesHidden)
	}
	measures := p.measures()
	if p.acceptPhrase("all", "rows", "per", "match") {
		core.items = []selectItem{allColumns}
	}
	core.items = append(core.items, measures...)
	core.add(p.collect(p.rowPattern), Filter, aliasesHidden)
	p.expect(")")
	return &derivedTable{source: core}
}

func (p *parser) measures() (items []selectItem) {
	if !p.accept("measures") {
		return nil
	}
	outer := p.inRowPattern
	p.inRowPattern = true
	for ok := true; ok; ok = p.accept(",") {
		item := selectItem{expression: p.expression()}
		p.accept("as")
		item.name = p.anyName()
		items = append(items, item)
	}
	p.inRowPattern = outer
	return items
}

var rowPatternWords = words(`one row per match show omit empty matches with unmatched rows after skip past last
	to next first initial seek`)

// rowPattern parses from the match options to the end of DEFINE.
func (p *parser) rowPattern() {
	for !p.atCall("pattern") {
		if !rowPatternWords[p.tok.text] && !p.nextIsAny("pattern", "initial", "seek") {
			p.fail(")")
		}
		p.next()
	}
	p.next()
	p.skipBrackets()
	for ok := p.accept("subset"); ok; ok = p.accept(",") {
		p.name()
		p.expect("=")
		p.nameList()
	}
	outer := p.inRowPattern
	p.inRowPattern = true
	for ok := p.accept("define"); ok; ok = p.accept(",") {
		p.name()
		p.expect("as")
		p.value()
	}
	if p.inRowPattern = outer; p.accept("options") {
		p.skipBrackets()
	}
}
