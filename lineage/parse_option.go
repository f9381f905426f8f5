package lineage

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
	insufficient privileges hybrid enable disable data metric function linear start sql`)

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
	case p.atPhrase("row", "filter"), p.atPhrase("metric", "function") && p.peek(2).isName():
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
