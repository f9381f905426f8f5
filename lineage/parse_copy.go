package lineage

// Files and stages are not tables, so loading has no reads and unloading no target.

func (p *parser) copy() statement {
	switch {
	case p.at("files") && p.nextIsAny("into"), p.atPhrase("from", "database"):
		return p.administrative()
	case p.accept("into"):
		return p.copyInto()
	case p.at("("):
		return p.unload()
	}
	p.accept("binary")
	table := p.tableName()
	var columns []string
	if p.at("(") {
		columns = p.nameList()
	}
	if p.accept("from") {
		p.fileOptions()
		return &insertStatement{target: writeTarget{name: table}}
	}
	p.expect("to")
	p.fileOptions()
	core := selectAll(&namedTable{name: table})
	if columns != nil {
		core.items = nil
	}
	for _, name := range columns {
		core.items = append(core.items, selectItem{expression: expression{
			references: []reference{{path: []string{name}}},
			value:      value{name: name, shape: bare},
		}})
	}
	return &queryStatement{query: &query{body: core}}
}

func (p *parser) unload() statement {
	p.expect("(")
	inner := p.queryOrWrite()
	p.expect(")", "to")
	p.fileOptions()
	return inner
}

func (p *parser) fileOptions() {
	if p.atStatementEnd() {
		p.fail("a file")
	}
	p.skipRest()
}

func (p *parser) copyInto() statement {
	if p.tok.isLiteral() || p.tok.kind == tokenStage {
		p.next()
		p.expect("from")
		unload := &queryStatement{query: selectAllFrom(p.copySource())}
		p.skipRest()
		return unload
	}
	load := &insertStatement{target: writeTarget{name: p.tableName()}}
	if p.at("(") {
		load.columns = p.nameList()
	}
	p.acceptPhrase("by", "position")
	if p.accept("from") && p.at("(") {
		load.source = p.bracketedQuery()
	}
	p.skipRest()
	return load
}

func (p *parser) copySource() fromItem {
	if p.at("(") {
		return &derivedTable{source: p.bracketedQuery()}
	}
	return &namedTable{name: p.tableName()}
}

// export parses BigQuery's EXPORT DATA.
func (p *parser) export() statement {
	if !p.accept("data") {
		return p.administrative()
	}
	p.skipOptions()
	p.accept("as")
	return &queryStatement{query: p.query()}
}

// load parses LOAD DATA.
func (p *parser) load() statement {
	if !p.accept("data") {
		return p.administrative()
	}
	if p.accept("local"); p.accept("inpath") {
		p.expectLiteral()
	}
	target := Target{Action: Insert}
	if p.accept("overwrite") {
		target.Action = Overwrite
		p.accept("into")
	} else {
		p.expect("into")
	}
	target.Temporary = p.nextIsAny("table") && p.acceptAny("temp", "temporary")
	p.accept("table")
	target.Name = p.tableName()
	p.skipRest()
	return changing(target)
}

// cache parses Spark's CACHE TABLE, which with a query defines a temporary view.
func (p *parser) cache() statement {
	if p.at("select") {
		return p.queryOrWrite()
	}
	p.accept("lazy")
	p.expect("table")
	name := p.tableName()
	if p.skipOptions(); p.atStatementEnd() {
		return &queryStatement{query: selectAllFrom(&namedTable{name: name})}
	}
	p.accept("as")
	return &createStatement{target: Target{Action: CreateAs, Name: name, Temporary: true}, source: p.query()}
}
