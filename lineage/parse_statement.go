package lineage

// statement parses one statement that is not a block.
func (p *parser) statement() statement {
	switch p.tok.text {
	case "select", "with", "(", "values", "table", "from", "insert", "update", "delete", "merge",
		"pivot", "unpivot", "pivot_wider", "pivot_longer", "using":
		return p.queryOrWrite()
	case "perform":
		if p.blockDepth > 0 {
			q := &query{body: p.selectCore(nil)}
			p.finishQuery(q)
			return &queryStatement{query: q}
		}
	case "apply", "auto":
		return p.applyChanges()
	case "replace":
		p.next()
		p.expect("table")
		return p.tableDefinition(Target{Action: CreateEmpty}, false)
	}
	if parse := statementParsers[p.tok.text]; parse != nil {
		p.next()
		return parse(p)
	}
	switch {
	case transactionVerbs[p.tok.text]:
		p.next()
		for transactionWords[p.tok.text] || p.tok.isLiteral() || p.at(",") {
			if named := p.atAny("name", "to", "savepoint") && !p.nextIsAny("savepoint"); p.accept(p.tok.text) && named {
				p.anyName()
			}
		}
		return &command{}
	case bareVerbs[p.tok.text] && p.nextIsAny("", ";"):
		p.next()
		return &command{}
	case administrativeVerbs[p.tok.text] || bareVerbs[p.tok.text]:
		p.next()
		return p.administrative()
	}
	p.fail("a statement")
	return nil
}

// statementParsers start after their first word.
var statementParsers map[string]func(*parser) statement

func init() {
	statementParsers = map[string]func(*parser) statement{
		"create": (*parser).create, "alter": (*parser).alter, "drop": (*parser).drop,
		"truncate": (*parser).truncate, "refresh": (*parser).refresh, "rename": (*parser).rename,
		"copy": (*parser).copy, "export": (*parser).export, "load": (*parser).load, "cache": (*parser).cache,
		"use": (*parser).use, "set": (*parser).set, "reset": (*parser).reset, "discard": (*parser).discardState,
		"call": (*parser).callProcedure, "explain": (*parser).explain, "prepare": (*parser).prepare,
		"show": (*parser).show, "unload": (*parser).unload, "assert": (*parser).assert, "summarize": (*parser).summarize,
		"describe": (*parser).describe, "desc": (*parser).describe,
		"grant": (*parser).privileges, "revoke": (*parser).privileges, "deny": (*parser).privileges,
	}
}

var (
	transactionVerbs = words(`begin start commit rollback end abort`)
	transactionWords = words(`transaction tran work isolation level serializable repeatable read committed uncommitted
		write only not deferrable and no chain to savepoint prepared name`)
	// administrativeVerbs start statements that cannot carry lineage.
	administrativeVerbs = words(`comment optimize reindex lock listen unlisten notify deallocate savepoint release
		fetch move close put get list ls remove rm unset undrop msck repair uncache clear add attach detach install
		pragma import security reassign restore convert generate fsck reorg sync force`)
	bareVerbs = words(`vacuum analyze analyse checkpoint cluster`)

	objectKinds = words(`schema database catalog namespace role user group index sequence type domain extension function
		procedure routine aggregate operator cast collation conversion language trigger rule policy publication
		subscription server statistics tablespace text transform access system privileges large owned data warehouse
		stage file pipe stream task tag masking row network resource share storage api notification security integration
		account alert application authentication password session secret streamlit notebook service compute image git
		failover replication connection listing organization cortex semantic volume location recipient provider
		credential bloomfilter variable search vector capacity reservation assignment project bi_capacity model macro
		table all aggregation projection join packages contact dataset branch metastore`)
)

// administrative passes over the rest of a statement that cannot carry lineage.
func (p *parser) administrative() statement {
	if p.atStatementEnd() {
		p.fail("the rest of the statement")
	}
	p.skipRest()
	return &command{}
}

// objectCommand parses CREATE, ALTER or DROP of something that is not a table.
func (p *parser) objectCommand() statement {
	for createModifiers[p.tok.text] && (objectKinds[p.peek(1).text] || createModifiers[p.peek(1).text]) {
		p.next()
	}
	if !objectKinds[p.tok.text] {
		p.fail("a kind of object")
	}
	if p.next(); p.atStatementEnd() {
		p.fail("a name")
	}
	// Policies, rules, pipes and alerts hold SQL that does not run now.
	for !p.atStatementEnd() {
		if p.at("begin") && p.before(1) == "as" {
			p.definition(p.scriptStatement)
			break
		}
		p.seek(max(p.pos, int(p.tok.closing)) + 1)
	}
	p.refuseDanglingWord()
	return &command{}
}

func (p *parser) privileges() statement {
	start := p.pos
	for !p.atStatementEnd() {
		p.seek(max(p.pos, int(p.tok.closing)) + 1)
	}
	if !p.mentionsSince(start, "to") && !p.mentionsSince(start, "from") {
		p.fail("TO or FROM")
	}
	p.refuseDanglingWord()
	return &command{}
}

// skipRest passes over the rest of the statement, which must not hold a query.
func (p *parser) skipRest() {
	for !p.atStatementEnd() && !p.at("->>") {
		p.skipToken()
	}
	p.refuseDanglingWord()
}

func (p *parser) skipToken() {
	switch {
	case p.tok.kind == tokenEnd:
		p.fail("the rest of the statement")
	case p.at("select"):
		p.failAt(int(p.tok.start), "a query is not allowed here")
	case p.tok.closing != 0:
		p.skipBrackets()
	default:
		p.next()
	}
}

var danglingWords = words(`as by to from with and or not in is for of using where set add if on , . = =>
	options tblproperties partition partitioned cluster stored`)

// refuseDanglingWord catches a statement that was cut off in a part that is passed over.
func (p *parser) refuseDanglingWord() {
	last, before := p.before(1), p.before(2)
	isValue := last == "on" && (before == "=" || before == "to" || before == "analyze") ||
		last == "cluster" && before == "without" || before == "."
	if danglingWords[last] && !isValue {
		p.fail("the rest of the statement")
	}
}

// reading gives a statement that only evaluates expressions, which may hold subqueries.
func (p *parser) reading(parse func()) *command {
	return &command{inputs: []expression{p.collect(func() { p.discard(parse) })}}
}

// definition parses statements that are stored rather than run.
func (p *parser) definition(parse func()) {
	count := len(p.statements)
	p.descend()
	parse()
	p.ascend()
	p.statements, p.opaque, p.into, p.configured = p.statements[:count], false, nil, nil
}

func (p *parser) callProcedure() statement {
	p.opaque = true
	p.tableName()
	return p.reading(func() {
		if p.at("(") || p.atStatementEnd() && !p.has(sparkForms) {
			p.arguments("")
		}
		if p.accept("into") {
			p.variableList()
		}
	})
}

func (p *parser) assert() statement {
	return p.reading(func() {
		if p.value(); p.acceptAny("as", ",") {
			p.value()
		}
	})
}

func (p *parser) summarize() statement {
	if p.startsQuery(p.pos) {
		return p.queryOrWrite()
	}
	return &queryStatement{query: selectAllFrom(p.tablePrimary())}
}

func (p *parser) show() statement {
	if p.atPhrase("stats", "for", "(") {
		p.seek(p.pos + 2)
		p.definition(func() { p.bracketedQuery() })
		return &command{}
	}
	return p.administrative()
}

func (p *parser) describe() statement {
	if p.accept("query") || p.startsQuery(p.pos) && !p.at("table") {
		p.definition(p.scriptStatement)
		return &command{}
	}
	return p.administrative()
}

// explain runs its statement only with ANALYZE.
func (p *parser) explain() statement {
	runs := false
	if p.at("(") && !p.startsQuery(p.pos+1) {
		for end := p.afterBrackets(p.pos); p.pos < end; p.next() {
			runs = runs || p.atAny("analyze", "analyse") && !p.nextIsAny("false", "off")
		}
	}
	for p.atAny("analyze", "analyse", "verbose", "extended", "codegen", "cost", "formatted", "using", "tabular", "json", "text") {
		runs = runs || p.atAny("analyze", "analyse")
		p.next()
	}
	if runs {
		p.descend()
		defer p.ascend()
		return p.simpleStatement()
	}
	p.definition(p.scriptStatement)
	return &command{}
}

func (p *parser) prepare() statement {
	if p.accept("transaction") {
		return p.administrative()
	}
	p.name()
	p.skipOptionalBrackets()
	p.expectAny("as", "from")
	p.definition(p.scriptStatement)
	return &command{}
}

// routine parses the definition of a function, procedure or task.
func (p *parser) routine() statement {
	p.accept("table")
	p.next()
	p.acceptPhrase("if", "not", "exists")
	p.tableName()
	if p.atStatementEnd() {
		p.fail("a definition")
	}
	for !p.atStatementEnd() {
		afterAs := p.before(1) == "as"
		switch {
		case p.at("begin"), p.at("declare"), afterAs && (p.atWrite() || p.atAny("select", "with", "create", "call", "execute")):
			p.definition(p.scriptStatement)
			return &command{}
		case p.acceptPhrase("return"), afterAs && p.accept("table") || afterAs && p.at("(") && p.has(googleForms):
			p.definition(func() { p.collect(func() { p.argument() }) })
		default:
			p.seek(max(p.pos, int(p.tok.closing)) + 1)
		}
	}
	p.refuseDanglingWord()
	return &command{}
}
