package lineage

import (
	"slices"
	"strings"
)

// ParseName reads a dotted table name whose parts may be quoted.
func (d *Dialect) ParseName(text string) (name Name, err error) {
	p := newParser(text, d)
	defer p.release()
	defer catchSyntaxError(&err)
	p.tokenize()
	parsed := p.dottedName()
	if p.tok.kind != tokenEnd {
		p.fail("the end of the name")
	}
	return parsed, nil
}

// String joins the parts with dots.
func (n Name) String() string { return strings.Join(n, ".") }

// isReserved reports whether a word can never be a bare name. The list is the
// least that keeps the grammar unambiguous, since each engine frees some others.
func isReserved(word string) bool {
	switch word {
	case "select", "from", "where", "having", "union", "intersect", "and", "or", "not", "as", "on", "in", "is",
		"when", "then", "else", "join", "with", "into", "distinct", "create", "null", "using", "between", "by":
		return true
	}
	return false
}

func (p *parser) atName() bool {
	return p.tok.kind == tokenQuotedName || p.tok.kind == tokenWord && !isReserved(p.tok.text)
}

func (p *parser) written(t *token) string { return p.src[t.start:t.end] }

func unquote(name string) string {
	open := strings.IndexAny(name, "\"`")
	quote, inner := name[open:open+1], name[open+1:len(name)-1]
	if strings.Contains(inner, quote) {
		return strings.ReplaceAll(inner, quote+quote, quote)
	}
	return inner
}

// anyName reads the name of a column, alias or field where even a reserved word is one.
func (p *parser) anyName() string {
	t := p.tok
	switch t.kind {
	case tokenWord, tokenParameter:
		p.next()
		return t.text
	case tokenQuotedName:
		p.next()
		return p.dialect.StoredColumn(unquote(p.written(t)))
	}
	p.fail("a name")
	return ""
}

func (p *parser) name() string {
	if p.tok.kind == tokenWord && isReserved(p.tok.text) {
		p.fail("a name")
	}
	return p.anyName()
}

// columnName reads a column that may be qualified, and returns its last part.
func (p *parser) columnName() string {
	name := p.name()
	for p.accept(".") {
		name = p.anyName()
	}
	return name
}

// nameList reads (a, b), passing over a type or options after each name.
func (p *parser) nameList() []string {
	p.expect("(")
	names := []string{}
	for !p.at(")") {
		names = append(names, p.columnName())
		p.skipToItemEnd()
		if !p.accept(",") {
			break
		}
	}
	p.expect(")")
	return names
}

// nameOrList reads a or (a, b).
func (p *parser) nameOrList() []string {
	if p.at("(") {
		return p.nameList()
	}
	return []string{p.columnName()}
}

// skipToItemEnd passes over the rest of a definition in a bracketed list.
func (p *parser) skipToItemEnd() {
	for !p.at(",") && !p.at(")") {
		switch {
		case p.tok.closing != 0:
			p.skipBrackets()
		case p.atAngledType():
			p.dataType()
		case p.atStatementEnd(), p.at("select"):
			p.fail(")")
		default:
			p.next()
		}
	}
}

// tableName returns nil for a name that is computed when the statement runs.
func (p *parser) tableName() Name {
	if p.has(nameFunctions) && p.atCall("identifier") {
		p.next()
		p.discard(p.bracketedExpression)
		p.opaque = true
		return nil
	}
	if !p.atName() && (p.tok.kind != tokenParameter || p.tok.text[0] == '@') {
		p.fail("a table name")
	}
	return p.dottedName()
}

// inheritingName reads a table name with PostgreSQL's ONLY or *, which say whether its descendants are meant.
func (p *parser) inheritingName() Name {
	if !p.has(postgresForms) {
		return p.tableName()
	}
	isBracketed := p.accept("only") && p.accept("(")
	name := p.tableName()
	if p.accept("*"); isBracketed {
		p.expect(")")
	}
	return name
}

func (p *parser) dottedName() Name {
	parts := p.appendNamePart(p.path[:0])
	if p.has(dashedNames) && p.at(".") && p.peek(1).kind == tokenWord && p.peek(2).text == ":" { // example.com:shop
		domain := parts[0] + "." + p.peek(1).text
		p.seek(p.pos + 3)
		parts = p.appendNamePart(parts[:0])
		parts[0] = domain + ":" + parts[0]
	}
	for p.at(".") || p.at(":") && p.has(dashedNames) && len(parts) == 1 {
		if p.next(); p.has(snowflakeForms) && p.accept(".") {
			parts = append(parts, "public") // Snowflake's db..table.
		}
		parts = p.appendNamePart(parts)
	}
	if last := &parts[len(parts)-1]; p.has(dashedNames) {
		if p.at("*") && len(parts) > 1 {
			p.next()
			*last += "*"
		}
		*last, _, _ = strings.Cut(*last, "$") // A partition of the table.
	}
	p.path = parts
	return p.nameSlab.copyOf(parts)
}

func (p *parser) appendNamePart(parts []string) []string {
	t := p.tok
	if !t.isName() && t.kind != tokenParameter {
		p.fail("a name")
	}
	p.next()
	switch {
	case t.kind == tokenQuotedName && p.has(dashedNames):
		path := unquote(p.written(t))
		// A project may be scoped by a domain, as in example.com:shop, or be followed by a colon.
		if scope, rest, found := strings.Cut(path, ":"); found && strings.Contains(scope, ".") {
			n := len(parts)
			parts = slices.AppendSeq(parts, strings.SplitSeq(rest, "."))
			parts[n] = scope + ":" + parts[n]
			return parts
		}
		return slices.AppendSeq(parts, strings.SplitSeq(strings.Replace(path, ":", ".", 1), "."))
	case t.kind == tokenQuotedName:
		return append(parts, p.dialect.Stored(unquote(p.written(t))))
	case p.has(dashedNames):
		return append(parts, p.restOfDashedName(p.written(t)))
	}
	return append(parts, t.text)
}

func (p *parser) restOfDashedName(first string) string {
	if !p.at("-") {
		return first
	}
	var name strings.Builder
	name.WriteString(first)
	for p.at("-") && (p.peek(1).kind == tokenWord || p.peek(1).kind == tokenNumber) {
		name.WriteString("-" + p.written(p.peek(1)))
		p.seek(p.pos + 2)
	}
	return name.String()
}
