package lineage

import "cmp"

var createModifiers = words(`global local temp temporary volatile transient unlogged external foreign secure recursive
	materialized dynamic iceberg hybrid interactive live incremental streaming private snapshot event managed unique constraint
	default trusted procedural aggregate public persistent force protected multi dialect read only`)

func (p *parser) create() statement {
	_ = p.acceptPhrase("or", "replace") || p.acceptPhrase("or", "refresh") || p.acceptPhrase("or", "alter")
	target := Target{Action: CreateEmpty}
	start, materialized, dynamic := p.pos, false, false
	target.Global = p.at("global") && p.has(sparkForms)
	for ; createModifiers[p.tok.text]; p.next() {
		target.Temporary = target.Temporary || p.atAny("temp", "temporary", "volatile")
		target.Refreshable = target.Refreshable || p.atAny("materialized", "dynamic", "streaming")
		materialized, dynamic = materialized || p.at("materialized"), dynamic || p.at("dynamic")
	}
	switch {
	case p.atAny("function", "procedure", "macro", "task") || p.atPhrase("table", "function") && p.peek(2).text != "(":
		return p.routine()
	case p.accept("view"):
		if !materialized {
			target.Action = CreateView
		}
	case p.accept("table"):
	case p.accept("stream"):
		return p.stream()
	case p.accept("model") && p.has(googleForms):
		return p.model()
	case p.accept("flow"):
		return p.flow()
	default:
		p.seek(start)
		return p.objectCommand()
	}
	return p.tableDefinition(target, materialized || dynamic || target.Action == CreateView)
}

// tableDefinition parses a table or view from its name on.
func (p *parser) tableDefinition(target Target, needsQuery bool) statement {
	target.IfNotExists = p.acceptPhrase("if", "not", "exists")
	target.Name = p.tableName()
	target.IfNotExists = p.acceptPhrase("if", "not", "exists") || target.IfNotExists
	create := &createStatement{target: target}
	start := p.pos
	for !p.atStatementEnd() && create.source == nil {
		p.tableClause(create, start)
	}
	if create.source == nil && !p.isDefinedSince(start, needsQuery) {
		p.fail("AS")
	}
	if create.source != nil && target.Action != CreateView {
		create.target.Action = CreateAs
	}
	switch {
	case p.acceptPhrase("with", "no", "data"):
		if !target.Refreshable {
			create.target.Action = CreateEmpty
		}
	case p.acceptPhrase("with", "data"), p.acceptPhrase("with", "no", "schema", "binding"), p.acceptPhrase("copy", "grants"):
	case p.accept("with"):
		p.acceptAny("local", "cascaded")
		p.expect("check", "option")
	}
	return create
}

// isDefinedSince tells a definition without a query from one that was cut off before it.
func (p *parser) isDefinedSince(start int, needsQuery bool) bool {
	switch {
	case needsQuery:
		return !p.has(postgresForms) && p.mentionsSince(start, "using") // A view of files, or REFRESH USING.
	case p.has(postgresForms):
		return p.mentionsSince(start, "(") || p.mentionsSince(start, "of")
	}
	return p.pos > start || p.has(sparkForms)
}

func (p *parser) mentionsSince(start int, word string) bool {
	for _, t := range p.tokens[start:p.pos] {
		if t.text == word {
			return true
		}
	}
	return false
}

// refreshWrite parses the INSERT or MERGE that maintains a dynamic table, which calls it SELF.
func (p *parser) refreshWrite(table Name) statement {
	write := p.returningWrite()
	switch w := write.(type) {
	case *insertStatement:
		w.target.name = table
	case *changeStatement:
		w.target = writeTarget{name: table, alias: cmp.Or(w.target.alias, "self")}
	}
	return write
}

func (p *parser) tableClause(create *createStatement, start int) {
	switch {
	case p.at("select"), p.at("(") && p.startsQuery(p.pos+1), p.atCommonTables():
		create.source = p.query()
	case p.accept("as"):
		p.tableContents(create)
	case p.at("("):
		p.tableElements(create)
	case p.accept("like"), p.acceptPhrase("partition", "of"):
		create.like = append(create.like, likeClause{table: p.tableName()})
		p.skipOptionalBrackets()
	case p.acceptPhrase("shallow", "clone"), p.acceptPhrase("deep", "clone"), p.accept("clone"),
		p.at("copy") && p.has(googleForms) && p.accept("copy"):
		create.source = selectAllFrom(&namedTable{name: p.tableName()})
		for p.tableOption() {
			continue
		}
		p.skipOptions()
	case p.acceptPhrase("using", "template"):
		p.bracketedQuery()
	case p.acceptPhrase("refresh", "using", "("):
		create.refresh = p.refreshWrite(create.target.Name)
		p.expect(")")
	case p.accept("flow"):
		create.refresh = p.inlineFlow(create.target.Name)
	case p.accept("inherits"):
		p.oneOrList(func() { create.like = append(create.like, likeClause{table: p.tableName()}) })
	case p.atPhrase("partitioned", "by", "("):
		p.seek(p.pos + 3)
		p.partitionColumns(create)
	case p.atNewOption(start):
		p.next()
		p.skipOptionalBrackets()
	default:
		p.option()
	}
}

// atCommonTables tells the WITH of a query from that of an option.
func (p *parser) atCommonTables() bool {
	as := p.pos + 2
	if p.peek(2).text == "(" && !optionWords[p.peek(1).text] {
		as = p.afterBrackets(as)
	}
	return p.at("with") && p.peek(1).isName() && !p.nextIsAny("metrics") && p.tokenAt(as).text == "as" && p.tokenAt(as+1).text == "("
}

// atNewOption lets through a word that is in no list, since engines keep adding
// options. It must have a value, or stand between a known option and AS.
func (p *parser) atNewOption(start int) bool {
	if p.tok.kind != tokenWord || optionWords[p.tok.text] || p.nextIsAny("=") || isReserved(p.tok.text) {
		return false
	}
	if p.peek(1).isLiteral() || p.nextIsAny("(") && !p.startsQuery(p.pos+2) {
		return p.pos > start
	}
	const farthest = 16
	for ahead := 1; ahead < farthest && p.pos > start; ahead++ {
		if p.peek(ahead).text == "as" {
			return p.startsQuery(p.pos + ahead + 1)
		}
	}
	return false
}

// tableContents parses what follows AS.
func (p *parser) tableContents(create *createStatement) {
	switch {
	case p.acceptPhrase("replica", "of"):
		create.source = selectAllFrom(&namedTable{name: p.tableName()})
	case p.accept("execute"):
		p.name()
		p.skipOptionalBrackets()
		create.source, p.opaque = selectAllFrom(&namedTable{}), true
	case p.has(sparkForms) && p.acceptLiteral(): // A metric view's YAML.
		create.source, p.opaque = selectAllFrom(&namedTable{}), true
	default:
		p.skipInlineFunctions()
		create.source = p.query()
	}
}

func (p *parser) tableElements(create *createStatement) {
	p.expect("(")
	for !p.at(")") {
		switch {
		case p.accept("like"):
			create.like = append(create.like, likeClause{table: p.tableName(), position: len(create.columns)})
		case !p.atConstraint():
			create.columns = append(create.columns, p.name())
		}
		if p.skipToItemEnd(); !p.accept(",") {
			break
		}
	}
	p.expect(")")
}

func (p *parser) atConstraint() bool {
	switch p.tok.text {
	case "constraint":
		return true
	case "primary", "foreign":
		return p.nextIsAny("key")
	case "unique", "check", "exclude", "expect":
		return p.nextIsAny("(", "using", "nulls")
	case "index":
		return p.has(snowflakeForms) && p.peek(2).text == "(" && p.peek(3).isName()
	}
	return false
}

// partitionColumns keeps those that come with a type, since they are new.
func (p *parser) partitionColumns(create *createStatement) {
	for ok := true; ok; ok = p.accept(",") {
		if p.peek(1).isName() {
			create.appended = append(create.appended, p.name())
		}
		p.skipToItemEnd()
	}
	p.expect(")")
}

// stream recasts a Snowflake stream as a view of the table it follows.
func (p *parser) stream() statement {
	create := &createStatement{target: Target{Action: CreateView, IfNotExists: p.acceptPhrase("if", "not", "exists")}}
	create.target.Name = p.tableName()
	for !p.atAny("on", "clone") {
		p.option()
	}
	source := &namedTable{}
	if p.accept("clone") {
		source.name = p.tableName()
	} else {
		p.next()
		p.acceptAny("external", "dynamic", "event", "iceberg")
		isStage := p.at("stage")
		p.expectAny("table", "view", "stage")
		if name := p.tableName(); !isStage {
			source.name = name
		}
	}
	create.source = selectAllFrom(source)
	p.skipRest()
	return create
}

// model parses BigQuery's CREATE MODEL, which reads its training data.
func (p *parser) model() statement {
	p.acceptPhrase("if", "not", "exists")
	p.tableName()
	for !p.atStatementEnd() && !p.at("as") {
		if p.acceptAny("transform", "input", "output", "remote") {
			p.skipOptionalBrackets()
		} else {
			p.option()
		}
	}
	if !p.accept("as") {
		return &command{}
	}
	if p.at("(") && p.peek(2).text == "as" && !p.startsQuery(p.pos+1) { // (training_data AS (...), ...)
		return p.reading(func() {
			p.oneOrList(func() { p.refer(existsReference, nil, p.commonTable().query) })
		})
	}
	return &queryStatement{query: p.query()}
}
