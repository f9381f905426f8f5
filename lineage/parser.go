package lineage

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Statement is one parsed statement. It is immutable.
type Statement struct {
	Offset int // Of its first byte in the text; for code inside a string, of that string.

	dialect *Dialect
	body    statement
	opaque  bool
	use     *Use
}

// Parse reads a statement or a script. Blocks, branches and loops are flattened
// to their statements in order. The error is a *SyntaxError.
func Parse(sql string, d *Dialect) (statements []*Statement, err error) {
	p := newParser(sql, d)
	defer p.release()
	defer catchSyntaxError(&err)
	p.script()
	return p.statements, nil
}

// parser is a recursive-descent parser that never backtracks. It fails by
// panicking with a *SyntaxError.
type parser struct {
	dialect *Dialect
	src     string
	tokens  []token
	pos     int
	tok     *token // tokens[pos].
	nesting int
	rows    rowFinder

	mentions *[]mention // Only ParseQuery asks for them.

	statements  []*Statement
	variables   map[string]bool // Declared so far in the script.
	blockDepth  int
	codeNesting int

	// About the statement being parsed.
	opaque     bool
	into       *Target     // From SELECT INTO.
	configured *Use        // By set_config.
	assigned   writeTarget // The table whose columns are being set.

	// About the expression being parsed.
	references         []reference // A stack, which finished expressions are popped from.
	bound              []string    // Lambda parameters and other names that are not columns.
	inAggregate        bool
	inRowPattern       bool // Qualifiers are pattern variables.
	inReplaceCondition bool
	inSubscript        bool // A colon makes a slice or a key, not a path.

	openBrackets  []int
	path          []string
	referenceSlab slab[reference]
	nameSlab      slab[string]
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

func newParser(sql string, d *Dialect) *parser {
	p := parsers.Get().(*parser)
	p.src, p.dialect = sql, d
	return p
}

func (p *parser) release() {
	const mostTokensKept = 1 << 20
	if cap(p.tokens) <= mostTokensKept {
		*p = parser{tokens: p.tokens[:0], references: p.references[:0], openBrackets: p.openBrackets[:0], path: p.path[:0]}
		parsers.Put(p)
	}
}

// slab hands out many small slices from few allocations.
type slab[T any] struct {
	free []T
	size int
}

func (s *slab[T]) copyOf(items []T) []T {
	n := len(items)
	if n > len(s.free) {
		s.size = min(max(2*s.size, 16), 256)
		s.free = make([]T, max(n, s.size))
	}
	taken := s.free[:n:n]
	s.free = s.free[n:]
	copy(taken, items)
	return taken
}

func (p *parser) has(f feature) bool { return p.dialect.features&f != 0 }

func (p *parser) seek(pos int) {
	p.pos = min(pos, len(p.tokens)-1)
	p.tok = &p.tokens[p.pos]
}

func (p *parser) next() { p.seek(p.pos + 1) }

func (p *parser) tokenAt(pos int) *token { return &p.tokens[min(pos, len(p.tokens)-1)] }

func (p *parser) peek(ahead int) *token { return p.tokenAt(p.pos + ahead) }

// before is the text of a token that has been passed, or nothing at the start.
func (p *parser) before(back int) string {
	if back > p.pos {
		return ""
	}
	return p.tokens[p.pos-back].text
}

func (p *parser) at(text string) bool { return p.tok.text == text }

func (p *parser) atAny(texts ...string) bool { return slices.Contains(texts, p.tok.text) }

func (p *parser) nextIsAny(texts ...string) bool { return slices.Contains(texts, p.peek(1).text) }

func (p *parser) atPhrase(texts ...string) bool {
	for i, text := range texts {
		if p.peek(i).text != text {
			return false
		}
	}
	return true
}

// atCall reports whether the next tokens are the word and an opening bracket.
func (p *parser) atCall(word string) bool { return p.tok.text == word && p.peek(1).text == "(" }

// atStatementEnd is also true where the brackets around a statement close.
func (p *parser) atStatementEnd() bool {
	return p.tok.kind == tokenEnd || p.at(";") || p.at("}") || p.at(")")
}

func (p *parser) accept(text string) bool {
	if p.tok.text != text {
		return false
	}
	p.pos++ // The end token has no text, so there is one more.
	p.tok = &p.tokens[p.pos]
	return true
}

func (p *parser) acceptAny(texts ...string) bool {
	found := p.atAny(texts...)
	if found {
		p.next()
	}
	return found
}

func (p *parser) acceptPhrase(texts ...string) bool {
	found := p.tok.text == texts[0] && p.atPhrase(texts...)
	if found {
		p.seek(p.pos + len(texts))
	}
	return found
}

func (p *parser) acceptLiteral() bool {
	found := p.tok.isLiteral()
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(texts ...string) {
	for _, text := range texts {
		if !p.accept(text) {
			p.fail(strings.ToUpper(text))
		}
	}
}

func (p *parser) expectAny(texts ...string) {
	if !p.acceptAny(texts...) {
		p.fail(strings.ToUpper(strings.Join(texts, ", ")))
	}
}

func (p *parser) expectLiteral() {
	if !p.acceptLiteral() {
		p.fail("a literal")
	}
}

// afterBrackets is the position after the bracket that closes the one at pos.
func (p *parser) afterBrackets(pos int) int { return int(p.tokenAt(pos).closing) + 1 }

// skipBrackets passes over options, sizes and the like. It refuses to hide a query.
func (p *parser) skipBrackets() {
	if p.tok.closing == 0 {
		p.fail("(")
	}
	for end := p.afterBrackets(p.pos); p.pos < end; p.next() {
		if p.atPhrase("(", "select") {
			p.failAt(int(p.peek(1).start), "a query is not allowed here")
		}
	}
}

func (p *parser) skipOptionalBrackets() {
	if p.at("(") {
		p.skipBrackets()
	}
}

var tooDeep = fmt.Sprintf("nested more than %d levels deep", MaxNesting)

// descend guards recursion. One level of brackets may take a few calls.
func (p *parser) descend() {
	const callsPerLevel = 3
	if p.nesting++; p.nesting > callsPerLevel*MaxNesting {
		p.failAt(int(p.tok.start), tooDeep)
	}
}

func (p *parser) ascend() { p.nesting-- }

func (p *parser) fail(expected string) {
	if len(expected) <= 2 && classOf[expected[0]] != classLetter {
		expected = `"` + expected + `"`
	}
	p.failAt(int(p.tok.start), "expected "+expected+", found "+p.tok.describe())
}

func (p *parser) failAt(offset int, message string) {
	panic(newSyntaxError(p.src, offset, message))
}

// wordSet is for vocabularies that are consulted once in a statement. Those
// consulted for every token are switches, which are faster.
type wordSet map[string]bool

func words(list string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}
