package lineage

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
)

type token struct {
	// text is in lower case. Quotes are included, so only a bare word or symbol
	// can equal a keyword.
	text       string
	start, end int32
	closing    int32 // For an opening bracket, the index of its partner.
	kind       tokenKind
}

func (t *token) isName() bool { return t.kind == tokenWord || t.kind == tokenQuotedName }

func (t *token) isLiteral() bool {
	return t.kind == tokenString || t.kind == tokenNumber || t.kind == tokenPlaceholder
}

// describe names a token for an error message, without revealing a literal.
func (t *token) describe() string {
	switch t.kind {
	case tokenEnd:
		return "the end of the text"
	case tokenString, tokenNumber, tokenPlaceholder:
		return "a literal"
	case tokenStage:
		return "a stage"
	}
	return fmt.Sprintf("%.40q", t.text)
}

// tokenize fills p.tokens and pairs the brackets, so that lookahead can jump over them.
func (p *parser) tokenize() {
	lower, isASCII := lowerCase(p.src)
	p.appendTokens(lower, 0, len(p.src))
	if n := len(p.openBrackets); n > 0 {
		unclosed := &p.tokens[p.openBrackets[n-1]]
		p.failAt(int(unclosed.start), unclosed.describe()+" is never closed")
	}
	if !isASCII && p.dialect.nameCase != foldsToLower {
		for i := range p.tokens {
			if t := &p.tokens[i]; t.isName() {
				t.text = strings.ToLower(t.text)
			}
		}
	}
	p.tokens = append(p.tokens, token{start: int32(len(p.src)), end: int32(len(p.src))})
	p.seek(0)
}

// lowerCase folds ASCII letters only, which keeps every offset. It takes eight bytes at a time.
func lowerCase(src string) (lower string, isASCII bool) {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	text := make([]byte, len(src)+7)
	copy(text, src)
	var seen uint64
	for rest := text; len(rest) >= 8; rest = rest[8:] {
		chunk := binary.LittleEndian.Uint64(rest)
		low := chunk &^ highBits
		fromA, pastZ := low+(0x80-'A')*ones, low+(0x7F-'Z')*ones
		upper := fromA &^ pastZ &^ chunk & highBits
		binary.LittleEndian.PutUint64(rest, chunk|upper>>2)
		seen |= chunk
	}
	return viewOf(text[:len(src)]), seen&highBits == 0
}

func (p *parser) appendTokens(lower string, i, limit int) {
	src, statementStart := p.src[:limit], i
	for i < len(src) {
		if len(p.tokens) == cap(p.tokens) {
			p.tokens = slices.Grow(p.tokens, max(len(p.tokens), 256)) // Append grows large slices too slowly.
		}
		var kind tokenKind
		var end int
		switch classOf[src[i]] {
		case classSpace:
			i++
			continue
		case classPunctuation:
			endsStatement := src[i] == ';'
			if i = p.appendPunctuation(lower, i); endsStatement {
				i = p.skipRows(statementStart, i)
				statementStart = i
			}
			continue
		case classLetter:
			if kind, end = tokenWord, skipWordBytes(src, i+1); mayExtendWord[byteAt(src, end)] {
				kind, end = p.dialect.scanWord(src, i)
			}
		default:
			kind, end = p.dialect.scan(src, i)
		}
		switch kind {
		case tokenSpace, tokenComment:
		case tokenUnclosed:
			p.failAt(i, "a string, quoted name or comment is never closed")
		case tokenInvalid:
			p.failAt(i, "unexpected character")
		default:
			p.tokens = append(p.tokens, token{text: lower[i:end], start: int32(i), end: int32(end), kind: kind})
		}
		i = end
	}
}

func (p *parser) appendPunctuation(lower string, i int) (next int) {
	index := len(p.tokens)
	switch c := lower[i]; c {
	case '(', '[', '{':
		if c == '(' && index > 0 && p.dialect.has(nameFunctions) && isNameFunction(p.tokens[index-1].text) {
			if start, end, after, ok := p.dialect.nameInCall(p.src, i+1); ok {
				p.tokens = p.tokens[:index-1]
				p.appendTokens(lower, start, end)
				return after
			}
		}
		if p.openBrackets = append(p.openBrackets, index); len(p.openBrackets) > MaxNesting {
			p.failAt(i, tooDeep)
		}
	case ')', ']', '}':
		last := len(p.openBrackets) - 1
		if last < 0 || strings.IndexByte("([{", p.tokens[p.openBrackets[last]].text[0]) != strings.IndexByte(")]}", c) {
			p.failAt(i, fmt.Sprintf("%q closes nothing", lower[i:i+1]))
		}
		p.tokens[p.openBrackets[last]].closing = int32(index)
		p.openBrackets = p.openBrackets[:last]
	}
	p.tokens = append(p.tokens, token{text: lower[i : i+1], start: int32(i), end: int32(i + 1), kind: tokenPunctuation})
	return i + 1
}
