package lineage

// pipeline parses pipe operators. Each becomes a table that wraps the one before.
func (p *parser) pipeline(input fromItem) *selectCore {
	nesting := p.nesting
	for p.accept("|>") {
		p.descend()
		input = p.pipeOperator(input)
	}
	p.nesting = nesting
	return selectAll(input)
}

func (p *parser) pipeOperator(input fromItem) fromItem {
	switch {
	case p.at("select"):
		return &derivedTable{source: p.selectCore(input)}
	case p.accept("aggregate"):
		return p.pipeAggregate(input)
	case p.acceptAny("extend", "window"):
		core := &selectCore{items: append([]selectItem{allColumns}, p.selectItems()...)}
		if p.at("window") {
			p.windowClause(core)
		}
		return &pipeStep{input: input, core: core}
	case p.atAny("set", "drop", "rename"):
		item := allColumns
		item.options = p.pipeColumnChanges()
		return &pipeStep{input: input, core: &selectCore{items: []selectItem{item}}}
	case p.atAny("where", "order", "limit", "offset", "sort", "cluster", "distribute"):
		core := &selectCore{}
		p.selectClauses(core)
		p.orderAndLimit(core)
		return &pipeStep{input: input, core: core}
	case p.accept("assert"):
		core := &selectCore{}
		core.add(p.collect(p.valueList), Filter, aliasesHidden)
		return &pipeStep{input: input, core: core}
	case p.accept("distinct"):
		return input
	case p.at("as"), p.at("tablesample"), p.atReshaping():
		return p.tableSuffixes(&derivedTable{source: selectAll(input)})
	case p.isSetOperatorAt(p.pos):
		return p.pipeSetOperation(input)
	case p.atJoin():
		return &joinChain{first: input, steps: []joinStep{p.join()}}
	case p.accept("call"):
		function := p.tableFunction(p.dottedName())
		function.tables = append([]*query{selectAllFrom(input)}, function.tables...)
		return p.tableSuffixes(function)
	case p.at("with"):
		with := p.optionalWith()
		return &derivedTable{source: &query{with: with, body: p.pipeline(input)}}
	}
	p.fail("a pipe operator")
	return nil
}

func (p *parser) pipeColumnChanges() *itemOptions {
	options := &itemOptions{}
	operator := p.tok.text
	p.next()
	for ok := true; ok; ok = p.acceptListComma() {
		switch operator {
		case "drop":
			options.except = append(options.except, p.name())
		case "rename":
			options.rename = append(options.rename, p.renaming())
		default:
			name := p.name()
			p.expect("=")
			item := selectItem{expression: p.expression()}
			item.name = name
			options.replace = append(options.replace, item)
		}
	}
	return options
}

func (p *parser) pipeAggregate(input fromItem) fromItem {
	core := &selectCore{from: input}
	var aggregates []selectItem
	if !p.at("group") {
		aggregates = p.orderedItems()
	}
	if p.accept("group") {
		p.acceptPhrase("and", "order")
		if p.expect("by"); p.atCall("rollup") || p.atCall("cube") || p.atPhrase("grouping", "sets") || p.atPhrase("(", ")") {
			p.groupingElements(core)
			core.items = distinctKeys(core.clauses)
		} else {
			core.items = p.orderedItems()
			for _, key := range core.items {
				core.add(key.expression, Grouping, aliasesHidden)
			}
		}
	}
	core.items = append(core.items, aggregates...)
	return &derivedTable{source: core}
}

func distinctKeys(clauses []clause) (items []selectItem) {
	seen := map[string]bool{}
	for _, key := range clauses {
		if key.name == "" || !seen[key.name] {
			seen[key.name] = true
			items = append(items, selectItem{expression: key.expression})
		}
	}
	return items
}

// orderedItems parses select items that may each be followed by ASC or DESC.
func (p *parser) orderedItems() (items []selectItem) {
	for ok := true; ok; ok = p.acceptListComma() {
		item := selectItem{expression: p.expression()}
		if p.accept("as") || p.atColumnAlias() && !p.atAny("asc", "desc", "nulls") {
			item.name = p.anyName()
		}
		p.sortOrder()
		items = append(items, item)
	}
	return items
}

func (p *parser) pipeSetOperation(input fromItem) fromItem {
	operation := &setOperation{first: selectAll(input)}
	branch := p.setOperator()
	for ok := true; ok; ok = p.acceptListComma() {
		branch.source = p.setOperand()
		operation.branches = append(operation.branches, branch)
	}
	return &derivedTable{source: operation}
}
