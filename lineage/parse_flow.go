package lineage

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
	return p.changeFeed(p.tableName())
}

// inlineFlow parses the FLOW clause of a streaming table.
func (p *parser) inlineFlow(table Name) statement {
	if p.acceptPhrase("auto", "cdc") {
		return p.changeFeed(table)
	}
	insert := &insertStatement{target: writeTarget{name: table}}
	p.accept("insert")
	p.accept("once")
	p.insertOptions(insert)
	insert.source = p.query()
	return insert
}

func (p *parser) changeFeed(table Name) statement {
	merge := &changeStatement{action: Merge, target: writeTarget{name: table}}
	p.expect("from")
	merge.from = p.tablePrimary()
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
