package lineage

import (
	"strings"
	"unicode/utf8"
)

// scanQuoted scans up to the quote that closes src[start]. A doubled quote does not.
func scanQuoted(src string, start int, closed tokenKind, escapes bool) (kind tokenKind, end int) {
	quote := src[start]
	for i := start + 1; i < len(src); i++ {
		switch c := src[i]; {
		case c == quote && byteAt(src, i+1) != quote:
			return closed, i + 1
		case c == quote, c == '\\' && escapes:
			i++
		}
	}
	return tokenUnclosed, len(src)
}

func isTripleQuote(src string, i int, quote byte) bool {
	return byteAt(src, i) == quote && byteAt(src, i+1) == quote && byteAt(src, i+2) == quote
}

func (d *Dialect) scanString(src string, start int, escapes bool) (kind tokenKind, end int) {
	quote := src[start]
	if !d.has(tripleQuotes) || !isTripleQuote(src, start, quote) {
		return scanQuoted(src, start, tokenString, escapes)
	}
	for i := start + 3; i < len(src); i++ {
		if src[i] == '\\' {
			i++
		} else if isTripleQuote(src, i, quote) {
			return tokenString, i + 3
		}
	}
	return tokenUnclosed, len(src)
}

// scanPrefixedString scans r'..', b'..', e'..' and the like, or else just the word before the quote.
func (d *Dialect) scanPrefixedString(src string, start, quote int) (kind tokenKind, end int) {
	first, last := src[start]|0x20, src[quote-1]|0x20
	switch {
	case quote-start == 2 && (first != 'r' || last != 'b') && (first != 'b' || last != 'r'):
		return tokenWord, quote
	case first == 'r' && d.has(rawEndsAtQuote):
		return d.scanString(src, quote, false)
	case first == 'e' && d.has(escapeStrings):
		return scanEscapeString(src, quote)
	case strings.IndexByte("rbxne", first) >= 0:
		return d.scanString(src, quote, d.has(backslashEscapes))
	}
	return tokenWord, quote
}

// scanEscapeString includes the pieces on later lines, which inherit the escapes.
func scanEscapeString(src string, quote int) (kind tokenKind, end int) {
	for {
		kind, end = scanQuoted(src, quote, tokenString, true)
		for quote = end; classOf[byteAt(src, quote)] == classSpace; {
			quote++
		}
		if byteAt(src, quote) != '\'' {
			return kind, end
		}
	}
}

// scanDollar takes $$text$$ for a string even where the engine would not, so that it is masked.
func scanDollar(src string, start int) (kind tokenKind, end int) {
	tagEnd := start + 1
	for c := byteAt(src, tagEnd); isWordByte[c] || c >= utf8.RuneSelf; c = byteAt(src, tagEnd) {
		tagEnd++
	}
	tagged := tagEnd > start+1
	opens := classOf[byteAt(src, start+1)] != classDigit
	switch {
	case opens && byteAt(src, tagEnd) == '$':
		delimiter := src[start : tagEnd+1]
		if n := strings.Index(src[tagEnd+1:], delimiter); n >= 0 {
			return tokenString, tagEnd + 1 + n + len(delimiter)
		}
		return tokenUnclosed, len(src)
	case tagged:
		return tokenParameter, tagEnd
	case templateEnd(src, tagEnd) > 0:
		return tokenParameter, endOfWord(src, templateEnd(src, tagEnd))
	}
	return tokenOperator, start + 1 // An anchor in a row pattern.
}

// templateEnd is the offset after the {name} of ${name} at i, or else zero.
func templateEnd(src string, i int) int {
	if byteAt(src, i) != '{' {
		return 0
	}
	end := skipWordBytes(src, i+1)
	for byteAt(src, end) == '.' || byteAt(src, end) == ':' {
		end = skipWordBytes(src, end+1)
	}
	if byteAt(src, end) != '}' {
		return 0
	}
	return end + 1
}

// stringBody is the text between a string's quotes.
type stringBody struct {
	text    string
	start   int  // Of text, in the string's token.
	quote   byte // Stands for itself when doubled; zero if nothing does.
	escapes bool
}

func (d *Dialect) bodyOf(literal string) stringBody {
	if literal[0] == '$' {
		n := strings.IndexByte(literal[1:], '$') + 2
		return stringBody{text: literal[n : len(literal)-n], start: n}
	}
	open := strings.IndexAny(literal, `'"`)
	if open < 0 {
		return stringBody{} // An unquoted URL.
	}
	prefix := literal[0] | 0x20
	escapes := d.has(backslashEscapes) && prefix != 'r' || d.has(escapeStrings) && prefix == 'e'
	if d.has(tripleQuotes) && isTripleQuote(literal, open, literal[open]) {
		return stringBody{text: literal[open+3 : len(literal)-3], start: open + 3, escapes: escapes}
	}
	return stringBody{text: literal[open+1 : len(literal)-1], start: open + 1, quote: literal[open], escapes: escapes}
}

// isVerbatim reports whether the text is the string's value as it stands.
func (b stringBody) isVerbatim() bool {
	return (b.quote == 0 || strings.IndexByte(b.text, b.quote) < 0) && (!b.escapes || strings.IndexByte(b.text, '\\') < 0)
}

// appendValue undoes the quoting. It fails on an escape by character code, which
// could hide a quote.
func (b stringBody) appendValue(dst []byte) ([]byte, bool) {
	for i := 0; i < len(b.text); i++ {
		c := b.text[i]
		switch {
		case c == '\\' && b.escapes:
			i++
			switch c = byteAt(b.text, i); {
			case c == 'n' || c == 'r':
				c = '\n'
			case c == 't':
				c = '\t'
			case c|0x20 == 'x' || c|0x20 == 'u' || classOf[c] == classDigit:
				return dst, false
			}
		case c == b.quote && c != 0:
			i++
		}
		dst = append(dst, c)
	}
	return dst, true
}
