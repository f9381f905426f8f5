package lineage

import "slices"

// rowWrite is a write that can stand in a CTE.
type rowWrite interface {
	statement
	rowSource
}

func (p *parser) atWrite() bool { return p.atAny("insert", "update", "delete", "merge") }

func (p *parser) returningWrite() rowWrite {
	switch {
	case p.accept("update"):
		return p.update()
	case p.accept("delete"):
		return p.delete()
	case p.accept("merge"):
		return p.merge()
	}
	return p.insert(nil)
}

// queryOrWrite parses the statements that may start with WITH.
func (p *parser) queryOrWrite() statement {
	if p.at("with") && p.peek(2).text == "as" && p.peek(3).text == "procedure" {
		p.opaque = true // It defines the procedure and calls it.
		return p.administrative()
	}
	p.skipInlineFunctions()
	with := p.optionalWith()
	var writes []statement
	switch {
	case p.atMultiInsert():
		writes = append(writes, p.multiInsert())
	case p.atWrite():
		writes = append(writes, p.returningWrite())
	case p.at("from") && p.has(fromFirst):
		p.next()
		from := p.fromList()
		for p.at("insert") {
			writes = append(writes, p.insert(from))
		}
		if writes == nil {
			q := &query{with: with, body: p.queryOver(from)}
			p.finishQuery(q)
			return &queryStatement{query: q}
		}
	default:
		q := p.queryAfter(with)
		if p.blockDepth > 0 {
			p.intoClause()
		}
		if p.into != nil {
			return &createStatement{target: *p.into, source: q}
		}
		return &queryStatement{query: q}
	}
	return &withStatement{with: with, writes: writes}
}

// skipInlineFunctions passes over Trino's WITH SESSION and WITH FUNCTION, and Athena's
// USING FUNCTION, which cannot read tables.
func (p *parser) skipInlineFunctions() {
	for p.atAny("with", "using") && p.nextIsAny("function", "session", "external") && p.peek(2).isName() && p.peek(2).text != "as" {
		for p.next(); !p.atAny("select", "values") && (!p.at("with") || p.nextIsAny("time", "(")); {
			if p.tok.kind == tokenEnd {
				p.fail("a query")
			}
			if p.tok.closing != 0 {
				p.skipBrackets()
			} else {
				p.next()
			}
		}
	}
}

// insert parses INSERT. Spark may have given the FROM clause before it.
func (p *parser) insert(from fromItem) *insertStatement {
	insert := &insertStatement{action: Insert}
	p.expect("insert")
	p.acceptPhrase("with", "schema", "evolution")
	_ = p.acceptPhrase("or", "replace") || p.acceptPhrase("or", "ignore")
	if p.accept("overwrite") {
		insert.action = Overwrite
	}
	if p.accept("into"); p.at("once") && p.has(sparkForms) && p.peek(2).text == "by" {
		p.next()
	}
	if p.acceptPhrase("local", "directory") || insert.action == Overwrite && p.accept("directory") {
		p.skipOptions()
	} else {
		if p.at("table") && p.peek(1).isName() && !p.nextIsAny("select", "values", "with") {
			p.next()
		}
		if insert.target.name = p.tableName(); p.accept("as") || p.atName() && p.nextIsAny("replace") {
			insert.target.alias = p.name()
		}
		p.insertOptions(insert)
	}
	switch {
	case p.acceptPhrase("default", "values"):
	case from != nil && p.at("select"):
		insert.source = &query{body: p.selectCore(from)}
		p.finishQuery(insert.source)
	default:
		if insert.source = p.query(); p.has(sparkForms) && (p.accept("as") || insert.conditions != nil && p.atName()) {
			p.name()
		}
	}
	for p.acceptPhrase("on", "conflict") {
		p.onConflict(insert)
	}
	insert.returning = p.returning()
	return insert
}

func (p *parser) insertOptions(insert *insertStatement) {
	for {
		switch {
		case p.at("(") && !p.startsQuery(p.pos+1) && insert.columns == nil:
			insert.columns = p.assignedColumns()
		case p.accept("partition"):
			p.oneOrList(func() {
				if name := p.name(); p.accept("=") {
					p.expression()
					insert.fixed = append(insert.fixed, name)
				}
			})
		case p.acceptPhrase("by", "name"):
			insert.byName = true
		case p.acceptPhrase("replace", "where"), p.acceptPhrase("replace", "on"):
			insert.action = Overwrite
			p.inReplaceCondition = true
			insert.conditions = append(insert.conditions, p.collect(func() { p.discard(p.skipValue) }))
			p.inReplaceCondition = false
		case p.acceptPhrase("replace", "using"):
			insert.action = Overwrite
			p.nameList()
		case p.accept("overriding"):
			p.expectAny("system", "user")
			p.expect("value")
		case p.atCall("options"):
			p.next()
			p.skipBrackets()
		case p.tableOption():
		case p.acceptPhrase("if", "not", "exists"), p.acceptPhrase("by", "position"):
		default:
			return
		}
	}
}

// assignedColumns reads (a, b.field, c[1]), in which the first part is the column.
func (p *parser) assignedColumns() (columns []string) {
	p.oneOrList(func() {
		columns = append(columns, p.name())
		for p.at(".") || p.at("[") {
			if p.accept(".") {
				columns[len(columns)-1] = p.qualifiedOrField(columns[len(columns)-1])
			} else {
				p.collect(p.subscript)
			}
		}
	})
	return columns
}

// qualifiedOrField reads the name after a dot in an assignment. That is the column
// if the name before it is the target's, and otherwise a field of that one.
func (p *parser) qualifiedOrField(before string) string {
	name := p.anyName()
	if equalsAny(before, p.assigned.name...) || before == p.assigned.alias || !p.has(structFields|postgresForms) {
		return name
	}
	return before
}

func (p *parser) onConflict(insert *insertStatement) {
	p.assigned = insert.target
	if p.acceptPhrase("on", "constraint") {
		p.name()
	}
	p.skipOptionalBrackets()
	if p.accept("where") {
		insert.conditions = append(insert.conditions, p.expression())
	}
	if p.expect("do"); p.accept("nothing") {
		return
	}
	if p.accept("select") {
		p.lockingClause()
	} else {
		p.expect("update", "set")
		insert.onConflict = p.assignments()
	}
	if p.accept("where") {
		insert.conditions = append(insert.conditions, p.expression())
	}
}

func (p *parser) returning() []selectItem {
	if !p.accept("returning") {
		return nil
	}
	if p.accept("with") {
		p.skipBrackets()
	}
	items := p.selectItems()
	if p.accept("into") {
		p.variableList()
	}
	return items
}

func (p *parser) assignments() (list []assignment) {
	if p.at("(") && p.peek(2).text == "=" && p.has(trinoForms) { // As Athena's manual has it.
		p.next()
		list = p.assignments()
		p.expect(")")
		return list
	}
	for ok := true; ok; ok = p.acceptListComma() {
		columns := p.assignedColumns()
		p.expect("=")
		if len(columns) == 1 || p.startsQuery(p.pos+1) && p.at("(") {
			list = append(list, assignment{columns: columns, value: p.expression()})
			continue
		}
		p.accept("row")
		list = append(list, p.rowAssignments(columns)...)
	}
	return list
}

func (p *parser) rowAssignments(columns []string) (list []assignment) {
	values := p.insertedValues()
	if slices.ContainsFunc(values, func(v selectItem) bool { return v.isRow() }) {
		row := reference{kind: subqueryReference, query: &query{body: &selectCore{items: values}}}
		return []assignment{{columns: columns, value: expression{references: []reference{row}, value: value{shape: bare}}}}
	}
	if len(values) != len(columns) {
		p.fail("as many values as columns")
	}
	for i := range columns {
		list = append(list, assignment{columns: columns[i : i+1], value: values[i].expression})
	}
	return list
}

func (p *parser) changeTarget() (target writeTarget) {
	target.name = p.inheritingName()
	for p.tableOption() {
		continue
	}
	if p.acceptPhrase("for", "portion", "of") {
		p.collect(p.portion)
	}
	if p.accept("as") || p.atTableAlias() {
		target.alias = p.name()
	}
	p.assigned = target
	return target
}

// portion parses the period of a temporal UPDATE or DELETE.
func (p *parser) portion() {
	if p.name(); !p.accept("from") {
		p.bracketedExpression()
		return
	}
	p.value()
	p.expect("to")
	p.value()
}

func (p *parser) update() *changeStatement {
	update := &changeStatement{action: Update, target: p.changeTarget()}
	p.expect("set")
	update.branches = []changeBranch{{assignments: p.assignments()}}
	if p.accept("from") {
		update.from = p.fromList()
	}
	p.whereAndReturning(update)
	return update
}

func (p *parser) delete() *changeStatement {
	p.accept("from")
	deletion := &changeStatement{action: Delete, target: p.changeTarget()}
	if p.accept("using") {
		deletion.from = p.fromList()
	}
	p.whereAndReturning(deletion)
	return deletion
}

func (p *parser) whereAndReturning(change *changeStatement) {
	if p.acceptPhrase("where", "current", "of") {
		p.name()
	} else if p.accept("where") {
		change.clauses = append(change.clauses, clause{expression: p.expression(), role: Filter})
	}
	if p.accept("assert_rows_modified") {
		p.expression()
	}
	change.returning = p.returning()
}

func (p *parser) merge() *changeStatement {
	p.acceptPhrase("with", "schema", "evolution")
	p.accept("into")
	merge := &changeStatement{action: Merge, target: p.changeTarget()}
	p.expect("using")
	merge.from = p.joins(p.tableReference(), false)
	if p.atCall("using") {
		p.next()
		p.nameList()
	} else {
		p.expect("on")
		merge.clauses = []clause{{expression: p.expression(), role: Join}}
	}
	for p.expect("when"); ; {
		merge.branches = append(merge.branches, p.mergeBranch())
		if !p.accept("when") {
			break
		}
	}
	merge.returning = p.returning()
	return merge
}

func (p *parser) mergeBranch() (branch changeBranch) {
	if p.accept("not") {
		branch.sees = seesSource
	}
	p.expect("matched")
	if p.acceptPhrase("by", "source") {
		branch.sees = seesTarget
	}
	p.acceptPhrase("by", "target")
	if p.accept("and") {
		branch.condition = p.expression()
	}
	p.expect("then")
	switch {
	case p.accept("delete"), p.acceptPhrase("do", "nothing"):
	case p.accept("update"):
		if p.acceptPhrase("set", "*") || p.acceptPhrase("all", "by", "name") || p.atBareAction() {
			p.copyAll(&branch)
		} else {
			p.expect("set")
			branch.assignments = p.assignments()
		}
	case p.accept("insert"):
		p.mergeInsert(&branch)
	default:
		p.fail("UPDATE, INSERT or DELETE")
	}
	return branch
}

// atBareAction recognises DuckDB's UPDATE or INSERT with nothing after it.
func (p *parser) atBareAction() bool {
	return p.has(duckForms) && (p.acceptPhrase("by", "name") || p.at("when") || p.atStatementEnd())
}

func (p *parser) copyAll(branch *changeBranch) {
	branch.copiesAll = true
	if options := p.starOptions(); options != nil {
		branch.except = options.except
	}
}

func (p *parser) mergeInsert(branch *changeBranch) {
	if p.accept("*") || p.acceptPhrase("all", "by", "name") || p.atBareAction() {
		p.copyAll(branch)
		return
	}
	if p.at("(") {
		branch.columns = p.assignedColumns()
	}
	if p.accept("overriding") {
		p.expectAny("system", "user")
		p.expect("value")
	}
	switch {
	case p.acceptPhrase("default", "values"):
	case p.accept("row"):
		branch.values = []selectItem{allColumns}
	default:
		p.expect("values")
		branch.values = p.insertedValues()
	}
}

func (p *parser) insertedValues() (values []selectItem) {
	if !p.at("(") {
		p.fail("(")
	}
	p.oneOrList(func() { values = append(values, selectItem{expression: p.expression()}) })
	return values
}

func (p *parser) atMultiInsert() bool {
	ahead := 1
	if p.nextIsAny("overwrite") {
		ahead++
	}
	return p.at("insert") && equalsAny(p.peek(ahead).text, "all", "first") && equalsAny(p.peek(ahead+1).text, "into", "when")
}

func (p *parser) multiInsert() statement {
	multi := &multiInsert{}
	action := Insert
	if p.expect("insert"); p.accept("overwrite") {
		action = Overwrite
	}
	p.next()
	var condition expression
	for p.atAny("when", "else", "into") {
		if p.accept("when") {
			condition = p.expression()
			p.expect("then")
		} else if p.accept("else") {
			condition = expression{}
		}
		p.expect("into")
		target := writeTarget{name: p.tableName()}
		branch := changeBranch{sees: seesSource, condition: condition, values: []selectItem{allColumns}}
		if p.at("(") && !p.startsQuery(p.pos+1) {
			branch.columns = p.nameList()
		}
		if p.accept("values") {
			branch.values = p.insertedValues()
		}
		multi.inserts = append(multi.inserts, changeStatement{target: target, action: action, branches: []changeBranch{branch}})
	}
	multi.source = p.query()
	return multi
}
