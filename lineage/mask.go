package lineage

import (
	"bytes"
	"strings"
	"unsafe"
)

// Mask appends sql to dst with every literal replaced by ? and every comment
// removed. Spacing is made canonical and repeated list items and rows are folded
// into one, so statements that differ only in such things give the same bytes.
//
// The result has the same lineage as sql, and is an error if sql is cut off.
// Ordinals in GROUP BY and ORDER BY stay. A string that is really a name, as in
// IDENTIFIER('a.b'), becomes that name. A string that is really code, after DO or
// EXECUTE IMMEDIATE, is masked as code and put in braces, which Parse accepts.
// The rows that follow COPY FROM STDIN are removed.
//
// Mask allocates only to grow dst.
func (d *Dialect) Mask(dst []byte, sql string) []byte {
	return d.mask(dst, sql, 0)
}

func (d *Dialect) mask(dst []byte, sql string, codeNesting int) []byte {
	m := masker{dialect: d, src: sql, out: dst, statementStart: len(dst), codeNesting: codeNesting}
	m.frame.isQuery = true
	m.run()
	return m.out
}

// written classifies the last token written, which decides spacing and context.
type written uint8

const (
	wroteOpening written = iota // Nothing yet, or an opening bracket.
	wroteJoiner                 // A dot or colon, which the next name touches.
	wroteComma
	wroteOperator
	wroteWord
	wroteValue // A quoted name, a parameter, or a closing bracket.
	wroteLiteral
	wroteString
)

// maskFrame is what the masker knows about the innermost bracket.
type maskFrame struct {
	previousItem int // Where the list item before this one starts in the output; zero if none.
	item         int // Where this one starts.
	list         listKind
	isQuery      bool
	isPivot      bool // Its values are columns, so their number matters.
	isRow        bool // One item of an enclosing list.
	hasOrdinals  bool // In GROUP BY or ORDER BY.
}

type listKind uint8

const (
	noList listKind = iota
	bracketedList
	rowList // After VALUES, up to the next keyword.
)

type masker struct {
	dialect        *Dialect
	src            string
	out            []byte
	last           written
	wordStart      int // Of the last word, in out.
	statementStart int // In out.
	sourceStart    int // Of the statement, in src.
	codeNesting    int
	rows           rowFinder
	frame          maskFrame
	depth          int
	outer          [48]maskFrame // Deeper brackets forget their context, and keep no ordinals.
}

func (m *masker) run() {
	src := m.src
	for i := 0; i < len(src); {
		switch c := src[i]; classOf[c] {
		case classSpace:
			i++
		case classLetter:
			end := skipWordBytes(src, i+1)
			if mayExtendWord[byteAt(src, end)] {
				i = m.token(i)
				continue
			}
			m.word(src[i:end], end)
			i = end
		case classPunctuation:
			i = m.punctuation(c, i+1)
		default:
			i = m.token(i)
		}
	}
}

// token masks the token at start and returns where to go on.
func (m *masker) token(start int) int {
	kind, end := m.dialect.scan(m.src, start)
	text := m.src[start:end]
	switch kind {
	case tokenWord:
		m.word(text, end)
	case tokenQuotedName, tokenParameter:
		if text[0] == '$' && m.frame.list == bracketedList && !m.dialect.has(numberedColumns) {
			m.literal(wroteLiteral)
		} else {
			m.write(text, wroteValue)
		}
	case tokenString:
		m.text(text, end)
	case tokenNumber:
		if m.frame.hasOrdinals && m.isOrdinal(text, end) {
			m.write(text, wroteLiteral)
		} else {
			m.literal(wroteLiteral)
		}
	case tokenPlaceholder:
		m.literal(wroteLiteral)
	case tokenStage:
		m.stage(text)
	case tokenPunctuation:
		m.joiner(text)
	case tokenOperator:
		m.operator(text, end)
	case tokenUnclosed:
		m.write("'?", wroteOperator)
	case tokenInvalid:
		m.write(`\`, wroteOperator)
	}
	return end
}

func (m *masker) write(text string, kind written) {
	if m.last > wroteJoiner {
		m.out = append(m.out, ' ')
	}
	m.out = append(m.out, text...)
	m.last = kind
}

// lastWord is the token just written if that was a word. It is valid until the next write.
func (m *masker) lastWord() string {
	if m.last != wroteWord {
		return ""
	}
	return viewOf(m.out[m.wordStart:])
}

// viewOf reads bytes as a string without copying them.
func viewOf(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func (m *masker) word(text string, end int) {
	first := text[0] | 0x20
	mayMatter := len(text) == 2 && first == 'b' || len(text) == 6 && (first == 's' || first == 'v')
	if mayMatter || m.frame.hasOrdinals || m.frame.list != noList || m.frame.isRow {
		if m.keyword(text, end) {
			return
		}
	}
	m.write(text, wroteWord)
	m.wordStart = len(m.out) - len(text)
}

// keyword follows the clauses that change how literals are treated. It reports
// whether it has written the word itself.
func (m *masker) keyword(word string, end int) bool {
	f := &m.frame
	if m.last == wroteJoiner {
		return false
	}
	if (f.list != noList || f.isRow) && (m.last == wroteOpening || m.last == wroteComma) && equalsAny(word, "null", "true", "false") {
		m.literal(wroteLiteral)
		return true
	}
	if f.list == rowList && m.last >= wroteValue || f.list == bracketedList && equalsAny(word, "with", "from") {
		f.list = noList
	}
	switch {
	case equalsAny(word, "select"):
		*f = maskFrame{isQuery: true}
	case equalsAny(word, "values"):
		if next, start, _ := m.dialect.scanPast(m.src, end); next != tokenPunctuation && next != tokenOperator || m.src[start] == '(' {
			f.hasOrdinals = false
			m.write(word, wroteWord)
			m.wordStart = len(m.out) - len(word)
			f.list, f.previousItem, f.item = rowList, 0, len(m.out)+1
			return true
		}
	case equalsAny(word, "by"):
		f.hasOrdinals = f.isQuery && equalsAny(m.lastWord(), "group", "order", "sort", "cluster", "distribute")
	case f.hasOrdinals && endsOrdinals(word):
		f.hasOrdinals = false
	}
	return false
}

func endsOrdinals(word string) bool {
	return equalsAny(word, "having", "limit", "offset", "fetch", "union", "except", "intersect", "minus",
		"window", "qualify", "for", "on", "into", "returning", "insert", "set", "as", "loop", "do")
}

func (m *masker) isOrdinal(number string, end int) bool {
	startsItem := m.last == wroteComma || m.last == wroteOpening || equalsAny(m.lastWord(), "by")
	if !startsItem || len(number) > 4 || skipDigits(number, 0) != len(number) {
		return false
	}
	next, start, end := m.dialect.scanPast(m.src, end)
	return (next != tokenOperator || m.src[start:end] == "|>") && m.src[start:end] != "::"
}

func (m *masker) literal(kind written) {
	m.write("?", kind)
	m.foldItem()
}

// foldItem drops the list item being written if it repeats the one before.
func (m *masker) foldItem() {
	f := &m.frame
	const separator = len(", ")
	if f.list != noList && f.previousItem > 0 && f.item <= len(m.out) && f.previousItem <= f.item-separator &&
		bytes.Equal(m.out[f.previousItem:f.item-separator], m.out[f.item:]) {
		m.out = m.out[:f.item-separator]
		f.item, f.previousItem = f.previousItem, 0
	}
}

func (m *masker) punctuation(c byte, after int) int {
	switch c {
	case '(', '[', '{':
		return m.open(c, after)
	case ',':
		m.foldItem()
		m.out = append(m.out, c)
		m.frame.previousItem, m.frame.item = m.frame.item, len(m.out)+1
		m.last = wroteComma
	case ';':
		m.out = append(m.out, c)
		statement := m.src[m.sourceStart:after]
		if m.sourceStart = after; m.dialect.copiesFromClient(statement) {
			var closed bool
			if after, closed = m.rows.endOfRows(m.dialect, m.src, after); !closed {
				m.out = append(m.out, " '?"...)
			}
			m.sourceStart = after
		}
		m.frame = maskFrame{isQuery: m.depth == 0}
		m.last, m.statementStart = wroteOperator, len(m.out)+1
	default:
		m.foldItem()
		m.out = append(m.out, c)
		m.last = wroteValue
		m.frame = maskFrame{}
		if m.depth > 0 {
			if m.depth--; m.depth < len(m.outer) {
				m.frame = m.outer[m.depth]
			}
		}
		m.foldItem()
	}
	return after
}

func (m *masker) open(bracket byte, after int) int {
	word := m.lastWord()
	if bracket == '(' && m.dialect.has(nameFunctions) && isNameFunction(word) {
		if start, end, next, ok := m.dialect.nameInCall(m.src, after); ok {
			m.out = append(m.out[:m.wordStart], m.src[start:end]...)
			m.last = wroteValue
			if isWordByte[m.src[end-1]] {
				m.last = wroteWord
			}
			return next
		}
	}
	startsItem := m.last == wroteComma || m.last == wroteOpening
	inner := maskFrame{
		isPivot: equalsAny(word, "pivot", "unpivot"),
		isRow:   m.frame.list != noList && (startsItem || equalsAny(word, "values", "row")),
		hasOrdinals: m.frame.hasOrdinals && equalsAny(word, "rollup", "cube", "sets") ||
			m.frame.hasOrdinals && !m.frame.isQuery && startsItem ||
			equalsAny(word, "on") && equalsAny(viewOf(m.out[max(len(m.out)-len("distinct on"), 0):]), "distinct on"),
	}
	if bracket == '[' || equalsAny(word, "in") && !m.frame.isPivot {
		inner.list = bracketedList
	}
	touches := bracket != '{' && m.last == wroteWord && !isSpacedKeyword(word) || bracket == '[' && m.last == wroteValue
	if m.last > wroteJoiner && !touches {
		m.out = append(m.out, ' ')
	}
	m.out = append(m.out, bracket)
	inner.item = len(m.out)
	if m.depth < len(m.outer) {
		m.outer[m.depth] = m.frame
	}
	m.depth++
	m.frame, m.last = inner, wroteOpening
	if bracket == '(' && m.dialect.has(postgresForms) && equalsAny(word, "set_config") {
		return m.keepSearchPath(after)
	}
	return after
}

// isSpacedKeyword recognises the usual words before an operand: they are not
// functions, and a minus after them is a sign.
func isSpacedKeyword(word string) bool {
	var lower [len("interval")]byte
	if len(word) > len(lower) {
		return false
	}
	for i := range len(word) {
		lower[i] = word[i] | 0x20
	}
	switch string(lower[:len(word)]) {
	case "in", "as", "on", "or", "by", "and", "not", "all", "from", "join", "over", "when", "then", "else",
		"where", "using", "union", "select", "values", "exists", "having", "between", "interval", "limit":
		return true
	}
	return false
}

func (m *masker) expectsOperand() bool {
	return m.last < wroteWord || isSpacedKeyword(m.lastWord())
}

func (m *masker) joiner(text string) {
	if text == ":=" {
		m.write(text, wroteOperator)
		return
	}
	if m.last == wroteComma || m.last == wroteOperator || text[0] == ':' && m.last != wroteOpening && m.expectsOperand() {
		m.out = append(m.out, ' ')
	}
	m.out = append(m.out, text...)
	m.last = wroteJoiner
}

func (m *masker) operator(text string, end int) {
	if text == "-" || text == "+" {
		next, _, _ := m.dialect.scanPast(m.src, end)
		if next == tokenNumber && m.expectsOperand() {
			m.frame.hasOrdinals = m.frame.hasOrdinals && m.last != wroteComma && !equalsAny(m.lastWord(), "by")
			return // The sign is part of the literal.
		}
		if text == "-" && next == tokenWord && m.dialect.has(dashedNames) && !m.expectsOperand() && m.last == wroteWord {
			m.out = append(m.out, '-')
			m.last = wroteJoiner
			return
		}
	}
	if text == "|>" {
		m.frame = maskFrame{isQuery: true}
	}
	if m.last == wroteJoiner && text != "*" {
		m.last = wroteOperator
	}
	m.write(text, wroteOperator)
}

// stage keeps a stage's name and drops the path inside it.
func (m *masker) stage(text string) {
	end := 1
	for end < len(text) && (isWordByte[text[end]] || strings.IndexByte(".~%$", text[end]) >= 0) {
		end++
	}
	m.write(text[:end], wroteOperator)
}

func (m *masker) text(literal string, end int) {
	if m.last == wroteString {
		return // Adjacent strings are one.
	}
	if m.depth == 0 && (m.maskCode(literal, end) || m.keepSchemas(literal)) {
		return
	}
	m.literal(wroteString)
}
