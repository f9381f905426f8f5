package lineage

import "cmp"

var createModifiers = words(`global local temp temporary volatile transient unlogged external foreign secure recursive
	materialized dynamic iceberg hybrid interactive live streaming private snapshot event managed unique constraint
	default trusted procedural aggregate public persistent`)

func (p *parser) create() statement {
	_ = p.acceptPhrase("or", "replace") || p.acceptPhrase("or", "refresh") || p.acceptPhrase("or", "alter")
	target := Target{Action: CreateEmpty}
	start, materialized := p.pos, false
	for ; createModifiers[p.tok.text]; p.next() {
		target.Temporary = target.Temporary || p.atAny("temp", "temporary", "volatile")
		target.Refreshable = target.Refreshable || p.atAny("materialized", "dynamic", "streaming")
		materialized = materialized || p.at("materialized")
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
	return p.tableDefinition(target, materialized || target.Action == CreateView)
}

// tableDefinition parses a table or view from its name on.
func (p *parser) tableDefinition(target Target, needsQuery bool) statement {
	target.IfNotExists = p.acceptPhrase("if", "not", "exists")
	target.Name = p.tableName()
	target.IfNotExists = p.acceptPhrase("if", "not", "exists") || target.IfNotExists
	create := &createStatement{target: target}
	start := p.pos
	for !p.atStatementEnd() && create.source == nil {
		p.tableClause(create)
	}
	if create.source == nil && (p.pos == start && !p.has(sparkForms) || needsQuery && !p.mentionsSince(start, "using")) {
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
	case p.acceptPhrase("with", "data"), p.acceptPhrase("with", "no", "schema", "binding"):
	case p.accept("with"):
		p.acceptAny("local", "cascaded")
		p.expect("check", "option")
	}
	return create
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

func (p *parser) tableClause(create *createStatement) {
	switch {
	case p.at("select"), p.at("(") && p.startsQuery(p.pos+1):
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
	case p.accept("inherits"):
		p.oneOrList(func() { create.like = append(create.like, likeClause{table: p.tableName()}) })
	case p.atPhrase("partitioned", "by", "("):
		p.seek(p.pos + 3)
		p.partitionColumns(create)
	default:
		p.option()
	}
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

// optionWords start or continue the clauses of a table or view that do not bear on lineage.
var optionWords = words(`with without no not on by for from to in of if and or is default set null true false
	options tblproperties properties comment location path using stored row format fields lines terminated delimited
	serde serdeproperties inputformat outputformat escaped collection items map keys defined skewed directories
	partition partitioned cluster clustered sorted into buckets auto none values range list hash columns
	tablespace oids commit preserve delete drop rows server inherits security definer invoker grace period when stale
	inline fail collate collation connection credential schema binding compensation evolution type metrics language
	yaml copy grants tag tags access policy aggregation join allowed entity key contact masking projection storage
	lifecycle require user execute use secondary roles all immutable frozen where backfill refresh schedule every cron
	at time zone trigger update most interval filter expect constraint violation strict incremental ignore tables
	insufficient privileges hybrid enable disable data metric function linear`)

// option passes over one word of such a clause, with its value. Anything else is an error.
func (p *parser) option() {
	isSetting := p.tok.kind == tokenWord && p.nextIsAny("=")
	switch {
	case isSetting:
		p.seek(p.pos + 2)
		p.optionValue()
	case p.atAny("partition", "cluster") && p.nextIsAny("by") && p.has(googleForms):
		p.seek(p.pos + 2)
		p.collect(p.valueList)
	case p.acceptPhrase("stored", "as"), p.acceptPhrase("execute", "as", "user"), p.acceptPhrase("defined", "as"),
		p.acceptPhrase("backfill", "from"), p.acceptAny("using", "tablespace", "server", "policy", "connection", "collation", "roles", "of"):
		p.optionValue()
	case p.at(",") || p.tok.isLiteral() || isIntervalUnit(p.tok.text):
		if p.accept(",") && p.tok.isName() && !p.nextIsAny("=") || !p.tok.isName() && !p.atStatementEnd() || isIntervalUnit(p.tok.text) {
			p.next()
		}
	case p.atPhrase("row", "filter"):
		p.seek(p.pos + 2)
		p.columnName()
	case p.acceptAny("comment", "location"):
		p.optionValue()
	case optionWords[p.tok.text]:
		if p.next(); p.at("(") && !p.startsQuery(p.pos+1) {
			p.skipBrackets()
		}
		if p.atStatementEnd() {
			p.refuseDanglingWord()
		}
	default:
		p.fail("an option or AS")
	}
}

func (p *parser) optionValue() {
	switch {
	case p.tok.closing != 0:
		p.skipBrackets()
	case p.tok.isLiteral(), p.tok.kind == tokenStage:
		p.next()
	case p.atAny("as", "select"):
		p.fail("a value")
	default:
		p.acceptAny("-", ":")
		if !p.acceptLiteral() {
			for p.anyName(); p.accept("."); {
				p.anyName()
			}
		}
	}
}

// skipOptions passes over options, up to a query or the end of the statement.
func (p *parser) skipOptions() {
	for !p.atStatementEnd() && !p.at("as") && (!p.startsQuery(p.pos) || p.at("with") && (optionWords[p.peek(1).text] || p.peek(2).text == "=")) {
		p.option()
	}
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

// flow parses Databricks' CREATE FLOW, which runs as it is defined.
func (p *parser) flow() statement {
	p.tableName()
	p.skipOptions()
	if p.expect("as"); !p.at("insert") {
		return p.applyChanges()
	}
	return p.insert(nil)
}

// applyChanges parses APPLY CHANGES INTO and AUTO CDC INTO, which merge by name.
func (p *parser) applyChanges() statement {
	if !p.acceptPhrase("apply", "changes") {
		p.expect("auto", "cdc")
	}
	p.accept("once")
	p.expect("into")
	merge := &changeStatement{action: Merge, target: writeTarget{name: p.tableName()}}
	p.expect("from")
	if !p.accept("stream") || !p.at("(") {
		merge.from = p.tablePrimary()
	} else {
		merge.from = p.wrappedTable()
	}
	p.expect("keys")
	keys := p.collect(func() { p.operand() })
	branch := changeBranch{sees: seesSource, condition: keys, copiesAll: true}
	for !p.atStatementEnd() && !p.at("columns") {
		switch {
		case p.acceptAny("where", "when", "by"):
			branch.condition.references = append(branch.condition.references, p.expression().references...)
		case p.acceptPhrase("stored", "as", "scd"):
			p.skipRest()
		default:
			p.expectAny("ignore", "null", "updates", "apply", "as", "delete", "truncate", "sequence")
		}
	}
	if p.accept("columns") {
		if p.accept("*") {
			p.copyAll(&branch)
		} else {
			branch.copiesAll = false
			p.accept("(")
			for ok := true; ok; ok = p.accept(",") {
				column := p.expression()
				branch.assignments = append(branch.assignments, assignment{columns: []string{column.name}, value: column})
			}
		}
		p.skipRest()
	}
	merge.branches = []changeBranch{branch}
	return merge
}
