package lineage

import "strings"

func (p *parser) tableFunction(name Name) *tableFunction {
	function := &tableFunction{name: strings.ToLower(name[len(name)-1])}
	isUserDefined := len(name) > 1 && !builtinNamespaces[strings.ToLower(name[len(name)-2])]
	p.opaque = p.opaque || isUserDefined || opaqueTableFunctions[function.name]
	p.expect("(")
	if function.name == "xmltable" && p.accept("xmlnamespaces") {
		p.skipBrackets()
		p.expect(",")
	}
	for more := !p.at(")"); more && !p.at(")"); {
		if next := p.peek(1).text; next == "=>" || next == ":=" || next == "=" && p.has(duckForms) {
			p.seek(p.pos + 2)
		}
		more = p.tableFunctionArgument(function)
	}
	switch {
	case p.accept("columns"):
		function.columns = p.declaredColumns(nil)
	case p.accept("copartition"):
		for p.skipBrackets(); p.accept(","); {
			p.skipBrackets()
		}
	}
	if len(function.columns) > 0 && !p.at(")") {
		p.skipToItemEnd() // PLAN and ON ERROR.
	}
	p.expect(")")
	if p.at("over") {
		function.arguments = append(function.arguments, p.collect(p.over))
	}
	return function
}

// tableFunctionArgument reports whether another argument follows.
func (p *parser) tableFunctionArgument(function *tableFunction) (more bool) {
	isQuery := p.at("(") && p.startsQuery(p.pos+1) && p.has(googleForms) && function.name != "unnest"
	if isQuery || p.atTableArgument() {
		table := &selectCore{items: []selectItem{allColumns}}
		if isQuery {
			table.from = &derivedTable{source: p.bracketedQuery()}
		} else {
			table.from = &derivedTable{source: p.tableArgument()}
		}
		if p.accept("as") || p.atName() && !p.nextIsAny("by", "when") && !p.at("copartition") {
			table.from = p.alias(table.from)
		}
		table.add(p.collect(func() { more = p.argumentTail("") }), Grouping, aliasesHidden)
		function.tables = append(function.tables, &query{body: table})
		return more
	}
	function.arguments = append(function.arguments, p.collect(func() {
		p.argument()
		more = p.argumentTail("")
	}))
	return more
}

// declaredColumns reads the COLUMNS of JSON_TABLE and XMLTABLE.
func (p *parser) declaredColumns(names []string) []string {
	bracketed := p.accept("(")
	for ok := true; ok; ok = p.accept(",") {
		if p.at("nested") && (p.nextIsAny("path") || p.peek(1).isLiteral()) {
			for !p.atCall("columns") && !p.atStatementEnd() {
				p.next()
			}
			p.expect("columns")
			names = p.declaredColumns(names)
			continue
		}
		names = append(names, p.name())
		p.skipToItemEnd()
	}
	if bracketed {
		p.expect(")")
	}
	return names
}

func (p *parser) rowsFrom() fromItem {
	function := &tableFunction{}
	p.oneOrList(func() {
		function.arguments = append(function.arguments, p.expression())
		if p.accept("as") {
			function.columns = append(function.columns, p.nameList()...)
		}
	})
	return function
}

func (p *parser) semanticView() fromItem {
	p.expect("semantic_view", "(")
	core := &selectCore{from: &namedTable{name: p.tableName()}}
	p.inRowPattern = true // Qualifiers name the view's own logical tables.
	for p.acceptAny("metrics", "dimensions", "facts") {
		for ok := true; ok; ok = p.accept(",") {
			item := selectItem{expression: p.expression()}
			if p.accept("as") || p.atName() && !p.atAny("metrics", "dimensions", "facts") {
				item.name = p.anyName()
			}
			core.items = append(core.items, item)
		}
	}
	p.selectClauses(core)
	p.inRowPattern = false
	p.expect(")")
	return &derivedTable{source: core}
}
