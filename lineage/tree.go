package lineage

import "strings"

// Expr is a node of an expression's full tree, which lineage itself never builds.
type Expr struct {
	Kind ExprKind
	// Text is an operator or a function's name in lower case, a number as written,
	// a string's value, a type as written, or an interval's unit.
	Text     string
	Path     []Identifier // Of a name, or before a star.
	Args     []*Expr
	Distinct bool
	Filter   *Expr
	Window   *Window
}

// ExprKind is the form of an Expr.
type ExprKind uint8

// The forms.
const (
	NameExpr     ExprKind = iota
	StarExpr              // * or t.*
	NumberExpr            // Without a sign.
	StringExpr            // 'text'
	KeywordExpr           // NULL, TRUE or FALSE.
	TypedExpr             // DATE '2026-01-31'; its argument is the string.
	IntervalExpr          // INTERVAL 3 DAY; Text is empty for INTERVAL '3 days'.
	CastExpr              // CAST(a AS type) or a::type.
	CallExpr              // EXTRACT's unit is a first argument that is a string.
	CaseExpr              // Conditions and results in turn, then the ELSE, written or not.
	// OperatorExpr is a symbol, or one of: and, or, not, in, between, like, is null,
	// is true, is false, is distinct from, at time zone. NOT IN and the like are inside a "not".
	OperatorExpr
)

// Identifier is one part of a name, in the case that it was written in.
type Identifier struct {
	Text   string
	Quoted bool
}

// Window is an OVER clause with ascending keys, and a frame from the first row to the current one.
type Window struct{ Partition, Order []*Expr }

// ParseExpression reads one expression into a tree. The grammar that Parse uses
// decides what is SQL; the tree is then built from the same tokens. Where that
// grammar passes over a form that an Expr can't hold, such as a subquery or a
// collation, this fails, so that nothing written is lost. The error is a *SyntaxError.
func ParseExpression(text string, d *Dialect) (e *Expr, err error) {
	p := newParser(text, d)
	defer p.release()
	defer catchSyntaxError(&err)
	p.tokenizeWithin(MaxBytes)
	if p.value(); p.tok.kind != tokenEnd {
		p.fail("the end of the expression")
	}
	p.seek(0)
	tree := p.tree(anyOperator)
	p.expectInTree("")
	return tree, nil
}

func (p *parser) tokenizeWithin(bytes int) {
	if len(p.src) > bytes {
		p.failAt(0, "the text is too long")
	}
	p.tokenize()
}

// Normalize spells SQL one way, whatever its comments, spacing and the case of its bare words.
func (d *Dialect) Normalize(sql string) string {
	var words []string
	for i := 0; i < len(sql); {
		kind, start, end := d.scanPast(sql, i)
		if end <= i {
			break
		}
		if word := sql[start:end]; kind == tokenWord {
			words = append(words, strings.ToLower(word))
		} else if word != "" {
			words = append(words, word)
		}
		i = end
	}
	return strings.Join(words, " ")
}

// A tree tells apart the levels that lineage calls arithmetic.
const (
	additive = arithmetic + 1 + iota
	multiplicative
	unary
)

func operator(text string, args ...*Expr) *Expr {
	return &Expr{Kind: OperatorExpr, Text: text, Args: args}
}

func (p *parser) outsideTree() { p.failAt(int(p.tok.start), p.tok.describe()+" is not supported here") }

func (p *parser) expectInTree(texts ...string) {
	for _, text := range texts {
		if !p.at(text) {
			p.outsideTree()
		}
		p.next()
	}
}

func (p *parser) treeLevel() precedence {
	switch p.tok.text {
	case "or":
		return disjunction
	case "and":
		return conjunction
	case "=", "<", ">", "<=", ">=", "<>", "!=", "not", "in", "is", "between", "like":
		return comparison
	case "||":
		return arithmetic
	case "+", "-":
		return additive
	case "*", "/", "%":
		return multiplicative
	}
	return anyOperator
}

// tree is valueAbove for a tree. A chain of operators counts as nesting, since it makes the tree deep.
func (p *parser) tree(floor precedence) (e *Expr) {
	nesting := p.nesting
	p.descend()
	switch sign := p.tok.text; {
	case p.accept("not"):
		e = operator("not", p.tree(conjunction))
	case p.acceptAny("-", "+"):
		e = operator(sign, p.tree(unary))
	default:
		e = p.postfixTree(p.operandTree())
	}
	for level := p.treeLevel(); level > floor; level = p.treeLevel() {
		p.descend()
		if symbol := p.tok.text; level == comparison && p.tok.kind == tokenWord {
			e = p.predicateTree(e)
		} else {
			p.next()
			e = operator(symbol, e, p.tree(level))
		}
	}
	p.nesting = nesting
	return e
}

func (p *parser) predicateTree(left *Expr) (e *Expr) {
	is := p.accept("is")
	negated := p.accept("not")
	switch word := p.tok.text; {
	case is && p.acceptAny("null", "true", "false"):
		e = operator("is "+word, left)
	case is && p.acceptPhrase("distinct", "from"):
		e = operator("is distinct from", left, p.tree(comparison))
	case p.accept("between"):
		low := p.tree(comparison)
		p.expectInTree("and")
		e = operator(word, left, low, p.tree(comparison))
	case p.acceptPhrase("in", "("):
		e = operator(word, append([]*Expr{left}, p.trees()...)...)
		p.expectInTree(")")
	case p.accept("like"):
		e = operator(word, left, p.tree(comparison))
	default:
		p.outsideTree()
	}
	if negated {
		return operator("not", e)
	}
	return e
}

func (p *parser) trees() []*Expr {
	list := []*Expr{p.tree(anyOperator)}
	for p.accept(",") {
		list = append(list, p.tree(anyOperator))
	}
	return list
}

func (p *parser) postfixTree(e *Expr) *Expr {
	for ; ; p.descend() {
		switch {
		case p.accept("::"):
			e = p.castTree(e)
		case p.acceptPhrase("at", "time", "zone"):
			e = operator("at time zone", e, p.operandTree())
		default:
			return e
		}
	}
}

func (p *parser) castTree(e *Expr) *Expr {
	start := p.tok.start
	p.dataType()
	return &Expr{Kind: CastExpr, Text: p.src[start:p.peek(-1).end], Args: []*Expr{e}}
}

func (p *parser) operandTree() *Expr {
	switch t := p.tok; {
	case t.kind == tokenNumber:
		p.next()
		return &Expr{Kind: NumberExpr, Text: t.text}
	case t.kind == tokenString:
		body := p.dialect.bodyOf(p.written(t))
		if body.start != 1 || body.escapes && strings.Contains(body.text, `\`) {
			p.failAt(int(t.start), "only plain strings without escapes are supported here")
		}
		p.next()
		value, _ := body.appendValue(nil)
		return &Expr{Kind: StringExpr, Text: string(value)}
	case p.at("(") && p.startsQuery(p.pos+1), p.at("select"):
		p.failAt(int(t.start), "a subquery is not supported here")
	case p.accept("("):
		e := p.tree(anyOperator)
		p.expectInTree(")")
		return e
	case p.acceptAny("null", "true", "false"):
		return &Expr{Kind: KeywordExpr, Text: t.text}
	case p.accept("*"):
		return &Expr{Kind: StarExpr}
	case p.at("case") && !p.nextIsAny("."):
		return p.caseTree()
	case p.at("interval") && p.peek(1).isLiteral():
		p.next()
		e := &Expr{Kind: IntervalExpr, Args: []*Expr{p.operandTree()}}
		if isIntervalUnit(p.tok.text) {
			e.Text = p.anyName()
		}
		return e
	case literalTypes[t.text] && p.peek(1).kind == tokenString:
		p.next()
		return &Expr{Kind: TypedExpr, Text: t.text, Args: []*Expr{p.operandTree()}}
	case p.atAny("current_date", "current_time", "current_timestamp", "localtime", "localtimestamp", "sysdate", "current_user") && !p.nextIsAny("("):
		return &Expr{Kind: CallExpr, Text: p.anyName()}
	case t.kind == tokenWord && p.nextIsAny("("):
		return p.callTree()
	}
	return p.nameTree()
}

func (p *parser) nameTree() *Expr {
	e := &Expr{Kind: NameExpr}
	for more := true; more; more = p.accept(".") {
		switch t := p.tok; {
		case p.at("*"):
			e.Kind = StarExpr
		case t.kind == tokenWord:
			e.Path = append(e.Path, Identifier{Text: p.written(t)})
		case t.kind == tokenQuotedName:
			e.Path = append(e.Path, Identifier{Text: unquote(p.written(t)), Quoted: true})
		default:
			p.outsideTree()
		}
		p.next()
	}
	return e
}

func (p *parser) caseTree() *Expr {
	p.expect("case")
	var subject *Expr
	if !p.at("when") {
		subject = p.tree(anyOperator)
	}
	e := &Expr{Kind: CaseExpr}
	for p.accept("when") {
		condition := p.tree(anyOperator)
		if subject != nil {
			condition = operator("=", subject, condition)
		}
		p.expectInTree("then")
		e.Args = append(e.Args, condition, p.tree(anyOperator))
	}
	otherwise := &Expr{Kind: KeywordExpr, Text: "null"}
	if p.accept("else") {
		otherwise = p.tree(anyOperator)
	}
	p.expectInTree("end")
	e.Args = append(e.Args, otherwise)
	return e
}

func (p *parser) callTree() *Expr {
	e := &Expr{Kind: CallExpr, Text: p.anyName()}
	p.expect("(")
	switch {
	case e.Text == "cast":
		value := p.tree(anyOperator)
		p.expectInTree("as")
		e = p.castTree(value)
	case e.Text == "extract" && p.nextIsAny("from"):
		unit := &Expr{Kind: StringExpr, Text: p.anyName()}
		p.next()
		e.Args = []*Expr{unit, p.tree(anyOperator)}
	case !p.at(")"):
		if e.Distinct = p.accept("distinct"); !e.Distinct {
			p.accept("all")
		}
		for e.Args = p.trees(); e.Text == "substring" && p.acceptAny("from", "for"); {
			if p.before(1) == "for" && len(e.Args) == 1 {
				p.outsideTree()
			}
			e.Args = append(e.Args, p.tree(anyOperator))
		}
	}
	p.expectInTree(")")
	if e.Kind == CallExpr && p.acceptPhrase("filter", "(", "where") {
		e.Filter = p.tree(anyOperator)
		p.expectInTree(")")
	}
	if e.Kind == CallExpr && p.acceptPhrase("over", "(") {
		e.Window = &Window{}
		if p.acceptPhrase("partition", "by") {
			e.Window.Partition = p.trees()
		}
		if p.acceptPhrase("order", "by") {
			e.Window.Order = p.trees()
			p.accept("asc")
		}
		if p.acceptAny("rows", "range") && !p.acceptPhrase("unbounded", "preceding") {
			p.expectInTree("between", "unbounded", "preceding", "and", "current", "row")
		}
		p.expectInTree(")")
	}
	return e
}
