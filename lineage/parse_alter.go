package lineage

import "slices"

// acceptTableKind reads TABLE, MATERIALIZED VIEW and the like.
func (p *parser) acceptTableKind() bool {
	ahead := 0
	for ahead < 3 && createModifiers[p.peek(ahead).text] {
		ahead++
	}
	kind := p.peek(ahead).text
	if kind != "table" && kind != "view" || p.peek(ahead+1).text == "function" && p.has(googleForms) {
		return false
	}
	p.seek(p.pos + ahead + 1)
	return true
}

func (p *parser) alter() statement {
	if p.acceptPhrase("session") {
		return p.administrative()
	}
	if !p.acceptTableKind() || p.atPhrase("all", "in") {
		return p.objectCommand()
	}
	p.acceptPhrase("if", "exists")
	p.accept("only")
	table := p.tableName()
	p.accept("*")
	switch {
	case p.acceptPhrase("rename", "to"):
		return changing(Target{Action: Rename, Name: table, Other: p.newName(table)})
	case p.acceptPhrase("swap", "with"):
		return changing(Target{Action: Swap, Name: table, Other: p.tableName()})
	case p.acceptPhrase("set", "schema") && table != nil:
		moved := slices.Concat(table[:max(len(table)-2, 0)], p.dottedName(), table[len(table)-1:])
		return changing(Target{Action: Rename, Name: table, Other: moved})
	case p.accept("refresh"):
		p.skipRest()
		return changing(Target{Action: Refresh, Name: table})
	case p.accept("as"):
		return &createStatement{target: Target{Action: CreateView, Name: table}, source: p.query()}
	case p.atStatementEnd():
		p.fail("a change")
	}
	return p.columnChanges(table)
}

func changing(targets ...Target) *command { return &command{targets: targets} }

// newName completes the new name of a table that stays in its schema.
func (p *parser) newName(old Name) Name {
	name := p.tableName()
	if name == nil || len(name) >= len(old) || p.has(renameLeavesSchema) {
		return name
	}
	return slices.Concat(old[:len(old)-len(name)], name)
}

var alterVerbs = words(`add drop rename alter modify change replace set unset reset owner enable disable cluster recluster
	suspend resume attach detach inherit no of not force validate replica execute recover partition options depends
	convert remove update comment default with schedule sync archive unarchive touch compact concatenate clustered
	create write exchange`)

// notColumns are what else ADD, DROP and RENAME may be followed by.
var notColumns = words(`constraint primary foreign unique check exclude partition partitions row search clustering
	all aggregation join data storage contact feature schedule files tag tags branch index`)

func (p *parser) columnChanges(table Name) statement {
	alter := &alterColumns{table: table}
	if !alterVerbs[p.tok.text] {
		p.fail("a change")
	}
	if p.nextIsAny("", ";") && !p.atAny("suspend", "resume", "recluster") {
		p.next()
		p.fail("the rest of the change")
	}
	verb := ""
	for ok := true; ok; ok = p.accept(",") {
		if alterVerbs[p.tok.text] {
			verb = p.tok.text
			p.next()
		}
		isColumn := p.acceptAny("column", "columns") || !notColumns[p.tok.text] && !p.atPhrase("if", "exists", "partition") &&
			!p.atPhrase("if", "not", "exists", "partition")
		switch {
		case !isColumn:
			verb = ""
		case verb == "replace":
			alter.replaces = true
			fallthrough
		case verb == "add", verb == "drop", verb == "rename":
			_ = p.acceptPhrase("if", "not", "exists") || p.acceptPhrase("if", "exists")
			p.oneOrList(func() { alter.changes = append(alter.changes, p.columnChange(verb)...) })
		}
		p.skipChange(nil)
	}
	p.refuseDanglingWord()
	if alter.changes == nil {
		return &command{}
	}
	return alter
}

// columnChange gives nothing for a change to a field inside a column.
func (p *parser) columnChange(verb string) []columnChange {
	var change columnChange
	isField := p.nextIsAny(".")
	name := p.columnName()
	switch verb {
	case "drop":
		change.from = name
	case "rename":
		p.expect("to")
		change.from, change.to = name, p.name()
	default:
		change.to = name
		p.dataType()
	}
	if p.skipChange(&change); isField {
		return nil
	}
	return []columnChange{change}
}

// skipChange passes over the rest of one change, noting where it puts a column.
func (p *parser) skipChange(change *columnChange) {
	for !p.atAny(",", ")") && !p.atStatementEnd() {
		switch {
		case change != nil && p.accept("first"):
			change.first = true
		case change != nil && p.accept("after"):
			change.after = p.name()
		case p.atAngledType():
			p.dataType()
		default:
			p.skipToken()
		}
	}
}

func (p *parser) drop() statement {
	if !p.acceptTableKind() {
		return p.objectCommand()
	}
	p.acceptPhrase("if", "exists")
	dropped := p.targetList(Drop)
	p.acceptAny("cascade", "restrict", "purge")
	return dropped
}

func (p *parser) targetList(action Action) *command {
	list := &command{}
	for ok := true; ok; ok = p.accept(",") {
		list.targets = append(list.targets, Target{Action: action, Name: p.inheritingName()})
	}
	return list
}

func (p *parser) truncate() statement {
	p.acceptTableKind()
	p.acceptPhrase("if", "exists")
	truncated := p.targetList(Truncate)
	if p.acceptAny("restart", "continue") {
		p.expect("identity")
	}
	if p.acceptAny("cascade", "restrict"); p.accept("partition") {
		p.skipBrackets()
	}
	return truncated
}

func (p *parser) refresh() statement {
	if p.atPhrase("table") || p.atAny("function", "foreign") || p.tok.isLiteral() || !p.acceptTableKind() {
		return p.administrative() // It only clears a cache.
	}
	p.accept("concurrently")
	refreshed := changing(Target{Action: Refresh, Name: p.tableName()})
	if p.acceptPhrase("with", "no", "data") {
		refreshed.targets[0].Action = Truncate
	}
	for p.acceptPhrase("with", "data") || p.acceptAny("full", "sync", "async") {
		continue
	}
	return refreshed
}

// rename parses RENAME TABLE a TO b.
func (p *parser) rename() statement {
	p.expect("table")
	renamed := &command{}
	for ok := true; ok; ok = p.accept(",") {
		table := p.tableName()
		p.expect("to")
		renamed.targets = append(renamed.targets, Target{Action: Rename, Name: table, Other: p.newName(table)})
	}
	return renamed
}
