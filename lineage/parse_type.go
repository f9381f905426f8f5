package lineage

func (p *parser) atAngledType() bool {
	return p.nextIsAny("<", "<>") && p.atAny("array", "struct", "map", "range", "table", "object")
}

func (p *parser) dataType() {
	switch {
	case p.atAngledType():
		p.next()
		p.skipAngles()
	case p.accept("interval"):
		p.skipOptionalBrackets()
		p.intervalUnit()
	default:
		p.acceptAny("national", "setof")
		p.columnName()
		p.acceptAny("precision", "varying")
		p.skipOptionalBrackets()
		if (p.at("with") || p.at("without")) && p.nextIsAny("time", "local") && p.peek(2).text != "check" {
			p.next()
			p.accept("local")
			p.expect("time", "zone")
		}
	}
	for p.accept("array") || p.at("[") && p.isDimension() {
		if p.at("[") {
			p.skipBrackets()
		}
	}
}

// isDimension tells the brackets of int[3] from a subscript after a cast.
func (p *parser) isDimension() bool {
	return p.peek(1).text == "]" || p.peek(1).isLiteral() && p.peek(2).text == "]"
}

// skipAngles passes over the <...> of a nested type.
func (p *parser) skipAngles() {
	for depth := 0; ; {
		switch p.tok.text {
		case "<":
			depth++
		case ">", ">>", ">>>":
			depth -= len(p.tok.text)
		case "(":
			p.skipBrackets()
			continue
		case ")", ";", "", "select":
			p.fail(">")
		}
		if p.next(); depth <= 0 {
			return
		}
	}
}
