package lineage

import "fmt"

// script parses the whole text into p.statements.
func (p *parser) script() {
	if len(p.src) > MaxBytes {
		p.failAt(MaxBytes, fmt.Sprintf("the text is longer than %d MiB", MaxBytes>>20))
	}
	p.tokenize()
	p.statementList()
	if p.tok.kind != tokenEnd {
		p.fail("a statement")
	}
}

// statementList parses statements up to the end of the text or of the enclosing block.
func (p *parser) statementList() {
	for {
		for p.accept(";") {
			continue
		}
		if p.atListEnd() {
			return
		}
		p.scriptStatement()
		if !p.acceptAny(";", "->>") && !p.atListEnd() {
			p.fail("the end of the statement")
		}
	}
}

func (p *parser) atListEnd() bool {
	return p.tok.kind == tokenEnd || p.at("}") ||
		p.blockDepth > 0 && p.atAny("end", "else", "elseif", "elsif", "when", "exception", "until")
}

func (p *parser) emit(offset int, body statement) {
	p.statements = append(p.statements, &Statement{Offset: offset, dialect: p.dialect, body: body, opaque: p.opaque, use: p.configured})
	p.opaque, p.into, p.configured = false, nil, nil
}

// emitReads keeps a condition or a value as a statement if it reads tables.
func (p *parser) emitReads(parse func()) {
	offset := int(p.tok.start)
	if reads := p.reading(parse); len(reads.inputs[0].references) > 0 {
		p.emit(offset, reads)
	}
}

func (p *parser) scriptStatement() {
	p.descend()
	p.label()
	if !p.block() && !p.proceduralStatement() && !p.inlineCode() {
		offset := int(p.tok.start)
		p.emit(offset, p.simpleStatement())
	}
	p.ascend()
}

func (p *parser) simpleStatement() statement {
	if p.acceptAny("execute", "exec") {
		return p.dynamicStatement()
	}
	return p.statement()
}

func (p *parser) label() {
	switch {
	case p.at("<<") && p.peek(2).text == ">>":
		p.seek(p.pos + 3)
	case p.tok.isName() && p.nextIsAny(":") && equalsAny(p.peek(2).text, "begin", "loop", "while", "repeat", "for"):
		p.seek(p.pos + 2)
	}
}

// block parses a statement that holds others.
func (p *parser) block() bool {
	var parse func()
	switch p.tok.text {
	case "begin":
		if p.nextIsAny("", ";") || transactionWords[p.peek(1).text] && p.peek(2).text != ":=" && !p.nextIsAny("not") {
			return false
		}
		parse = p.beginBlock
	case "declare":
		parse = p.declare
	case "if":
		parse = p.ifBlock
	case "case":
		parse = p.caseBlock
	case "loop", "while", "repeat", "for", "foreach":
		parse = p.loop
	default:
		return false
	}
	p.blockDepth++
	parse()
	p.blockDepth--
	return true
}

func (p *parser) beginBlock() {
	p.expect("begin")
	_ = p.accept("atomic") || p.acceptPhrase("not", "atomic")
	p.statementList()
	if p.accept("exception") {
		for p.accept("when") {
			for !p.accept("then") {
				if !p.acceptLiteral() {
					p.anyName()
				}
			}
			p.statementList()
		}
	}
	p.endBlock()
}

func (p *parser) endBlock(kinds ...string) {
	p.expect("end")
	if len(kinds) > 0 && !p.acceptAny(kinds...) && (!p.has(declareSections) || p.tok.kind == tokenEnd) {
		p.expectAny(kinds...)
	}
	if p.atName() && !p.atListEnd() {
		p.next() // A label.
	}
}

func (p *parser) ifBlock() {
	for p.acceptAny("if", "elseif", "elsif") {
		p.emitReads(p.skipValue)
		p.expect("then")
		p.statementList()
	}
	if p.accept("else") {
		p.statementList()
	}
	p.endBlock("if")
}

func (p *parser) caseBlock() {
	if p.expect("case"); !p.at("when") {
		p.emitReads(p.skipValue)
	}
	for p.accept("when") {
		p.emitReads(p.valueList)
		p.expect("then")
		p.statementList()
	}
	if p.accept("else") {
		p.statementList()
	}
	p.endBlock("case")
}

func (p *parser) loop() {
	switch {
	case p.accept("while"):
		p.emitReads(p.skipValue)
	case p.acceptAny("for", "foreach"):
		p.loopRange()
	}
	p.expectAny("loop", "do", "repeat")
	if p.statementList(); p.accept("until") {
		p.emitReads(p.skipValue)
	}
	p.endBlock("loop", "while", "repeat", "for")
}

func (p *parser) loopRange() {
	if !p.startsQuery(p.pos) {
		p.declareVariables(p.names())
		if p.accept("slice") {
			p.expectLiteral()
		}
		p.expectAny("in", "as")
	}
	if p.inlineCode() {
		return
	}
	if offset := int(p.tok.start); p.accept("execute") {
		p.emit(offset, p.dynamicStatement())
		return
	}
	p.acceptAny("reverse", "array")
	p.emitReads(func() {
		if p.startsQuery(p.pos) {
			p.refer(existsReference, nil, p.query())
			return
		}
		for p.value(); p.acceptPhrase(".", ".") || p.acceptAny("to", "by"); {
			p.value()
		}
	})
}

func (p *parser) declareVariables(names []string) {
	if p.variables == nil {
		p.variables = map[string]bool{}
	}
	for _, name := range names {
		p.variables[name] = true
	}
}

func (p *parser) declare() {
	p.expect("declare")
	isCursor := p.has(postgresForms) && p.blockDepth == 1 && p.codeNesting == 0
	if !p.has(declareSections) || isCursor {
		p.declaration()
		return
	}
	for !p.at("begin") {
		if !p.accept("declare") {
			p.declaration()
			p.expect(";")
		}
	}
	p.beginBlock()
}

// declaration parses a variable, cursor, condition or handler.
func (p *parser) declaration() {
	p.acceptPhrase("or", "replace")
	if p.nextIsAny("handler") {
		p.seek(p.pos + 2)
		p.expect("for")
		for ok := true; ok; ok = p.accept(",") {
			_ = p.acceptPhrase("not", "found") || p.anyName() != ""
			p.accept("value")
			p.acceptLiteral()
		}
		p.scriptStatement()
		return
	}
	if p.peek(1).isName() && p.has(sparkForms) {
		p.acceptAny("variable", "var")
	}
	p.declareVariables(p.names())
	for !p.atStatementEnd() {
		if p.acceptAny("default", ":=", "=", "for", "is") {
			p.assignedValue()
			return
		}
		p.skipToken()
	}
}

// assignedValue parses what a variable or cursor is given, which may be a statement.
func (p *parser) assignedValue() {
	switch {
	case p.at("(") && (equalsAny(p.peek(1).text, "insert", "update", "delete", "merge", "execute", "call", "show", "create") && p.peek(2).text != "("):
		p.next()
		p.scriptStatement()
		p.expect(")")
	case p.at("execute"), p.startsQuery(p.pos) && !p.at("("):
		p.scriptStatement()
	case p.accept("sqlstate"):
		p.accept("value")
		p.expectLiteral()
	default:
		p.emitReads(p.skipValue)
	}
}

// proceduralStatement parses the statements that only handle variables and control.
func (p *parser) proceduralStatement() bool {
	if p.blockDepth == 0 && !p.atAny("raise", "return") {
		return false
	}
	switch {
	case p.atAssignment():
		for !p.acceptAny(":=", "=") {
			p.skipToken()
		}
		p.assignedValue()
	case p.accept("let"):
		p.declaration()
	case p.accept("return"):
		if p.acceptAny("next", "query"); !p.atStatementEnd() {
			p.assignedValue()
		}
	case p.accept("open"):
		p.name()
		for !p.atStatementEnd() && !p.at("for") {
			p.skipToken()
		}
		if p.accept("for") {
			p.assignedValue()
		}
	case p.acceptAny("raise", "signal", "resignal", "break", "leave", "continue", "iterate", "exit", "null", "await", "cancel"):
		p.emitReads(p.skipAllButQueries)
	case p.accept("async"):
		p.assignedValue()
	default:
		return false
	}
	return true
}

func (p *parser) atAssignment() bool {
	pos := p.pos + 1
	for p.tokenAt(pos).text == "." || p.tokenAt(pos).text == "[" {
		pos = max(pos+2, p.afterBrackets(pos))
	}
	return p.tok.isName() && !isReserved(p.tok.text) && (p.tokenAt(pos).text == ":=" || p.tokenAt(pos).text == "=")
}

func (p *parser) skipAllButQueries() {
	for p.tok.kind != tokenEnd && !p.atAny(";", "}") {
		if p.at("(") && p.startsQuery(p.pos+1) {
			p.operand()
		} else {
			p.next()
		}
	}
}
