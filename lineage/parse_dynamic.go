package lineage

import (
	"errors"
	"fmt"
)

// inlineCode parses DO and EXECUTE when their code is there to be read: in a plain
// string, or in the braces that Mask puts in its place.
func (p *parser) inlineCode() bool {
	start, isBlock := p.pos, p.at("do")
	if !p.acceptAny("do", "execute") {
		return false
	}
	_ = p.accept("immediate") || p.acceptPhrase("language", "plpgsql")
	switch {
	case p.accept("{"):
		blockDepth := p.blockDepth
		p.blockDepth = 0
		p.codeNesting++
		p.statementList()
		p.codeNesting--
		p.blockDepth = blockDepth
		p.expect("}")
	case p.tok.kind == tokenString && p.codeInString(isBlock):
		p.next()
	case isBlock:
		p.opaque = true
		p.emit(int(p.tokens[start].start), p.administrative())
		return true
	default:
		p.seek(start)
		return false
	}
	if p.accept("language") {
		p.aliasName()
	}
	p.emitReads(p.executeArguments)
	return true
}

func (p *parser) codeInString(isBlock bool) bool {
	if p.codeNesting >= maxCodeNesting || !p.dialect.isWholeArgument(p.src, int(p.tok.end)) {
		return false
	}
	code, ok := p.dialect.bodyOf(p.written(p.tok)).appendValue(nil)
	if !ok || !p.dialect.looksLikeCode(string(code), isBlock) {
		return false
	}
	statements, err := p.parseCode(string(code))
	if failure, failed := errors.AsType[*SyntaxError](err); failed {
		p.failAt(int(p.tok.start), fmt.Sprintf("the code in this string is invalid at its line %d, column %d", failure.Line, failure.Column))
	}
	for _, s := range statements {
		s.Offset = int(p.tok.start)
	}
	p.statements = append(p.statements, statements...)
	return true
}

func (p *parser) parseCode(code string) (statements []*Statement, err error) {
	inner := newParser(code, p.dialect)
	defer inner.release()
	defer catchSyntaxError(&err)
	inner.codeNesting, inner.variables = p.codeNesting+1, p.variables
	inner.script()
	return inner.statements, nil
}

// dynamicStatement parses EXECUTE of code that is not known until it runs.
func (p *parser) dynamicStatement() statement {
	p.opaque = true
	if p.atAny("task", "alert", "notebook", "job", "dbt") && p.peek(1).isName() || p.atPhrase("immediate", "from") {
		return p.administrative()
	}
	p.accept("immediate")
	return p.reading(func() {
		p.value()
		p.executeArguments()
	})
}

func (p *parser) executeArguments() {
	for {
		switch {
		case p.accept("into"):
			p.variableList()
		case p.accept("using"):
			for ok := true; ok; ok = p.accept(",") {
				if p.value(); p.accept("as") {
					p.anyName()
				}
			}
		default:
			return
		}
	}
}
