package lineage

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The parser, Mask and Comments share this scanner, so they cannot disagree
// about where a string or a comment ends.

type tokenKind uint8

const (
	tokenEnd tokenKind = iota
	tokenWord
	tokenQuotedName
	tokenString
	tokenNumber
	tokenPlaceholder // ?, which is also what Mask leaves of a literal.
	tokenParameter   // $1, $name, ${name}, @name, @@name.
	tokenStage
	tokenPunctuation
	tokenOperator
	tokenSpace
	tokenComment
	tokenUnclosed // A string, quoted name or comment that runs to the end of the text.
	tokenInvalid
)

type byteClass uint8

const (
	classOther byteClass = iota
	classSpace
	classLetter
	classDigit
	classPunctuation // Always a token by itself.
	classOperator
)

var (
	classOf    [256]byteClass
	isWordByte [256]bool
	// mayExtendWord marks the bytes that, after a word, can make it part of a longer token.
	mayExtendWord [256]bool
)

func init() {
	for class, members := range map[byteClass]string{
		classSpace:       " \t\n\r\f\v",
		classLetter:      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_",
		classDigit:       "0123456789",
		classPunctuation: "()[]{},;",
		classOperator:    "+-*/<>=~!@#%^&|?",
	} {
		for _, c := range []byte(members) {
			classOf[c] = class
			isWordByte[c] = class == classLetter || class == classDigit
		}
	}
	for c := range mayExtendWord {
		mayExtendWord[c] = c >= utf8.RuneSelf || strings.IndexByte(`'"$&-:`, byte(c)) >= 0
	}
}

// byteAt is src[i], or zero outside the text.
func byteAt(src string, i int) byte {
	if uint(i) < uint(len(src)) {
		return src[i]
	}
	return 0
}

func skipWordBytes(src string, i int) int {
	for uint(i) < uint(len(src)) && isWordByte[src[i]] {
		i++
	}
	return i
}

// scan returns the kind and the end of the token that starts at src[i].
func (d *Dialect) scan(src string, i int) (kind tokenKind, end int) {
	c, next := src[i], byteAt(src, i+1)
	switch classOf[c] {
	case classSpace:
		return tokenSpace, i + 1
	case classLetter:
		return d.scanWord(src, i)
	case classDigit:
		return d.scanNumber(src, i)
	case classPunctuation:
		return tokenPunctuation, i + 1
	case classOperator:
		return d.scanSymbol(src, i)
	}
	switch {
	case c == '\'' || c == '"' && d.has(backtickNames):
		return d.scanString(src, i, d.has(backslashEscapes))
	case c == '"':
		return scanQuoted(src, i, tokenQuotedName, false)
	case c == '`' && d.has(backtickNames|trinoForms): // Athena's DDL is Hive's.
		return scanQuoted(src, i, tokenQuotedName, d.has(tripleQuotes))
	case c == '.' && classOf[next] == classDigit && !endsName(byteAt(src, i-1)):
		return d.scanNumber(src, i)
	case c == ':' && (next == ':' || next == '='):
		return tokenPunctuation, i + 2
	case c == '.' || c == ':':
		return tokenPunctuation, i + 1
	case c == '$':
		return scanDollar(src, i)
	case c >= utf8.RuneSelf:
		return scanNonASCII(src, i)
	}
	return tokenInvalid, i + 1
}

// scanPast returns the first token at or after i that is not space or a comment.
func (d *Dialect) scanPast(src string, i int) (kind tokenKind, start, end int) {
	for ; i < len(src); i = end {
		if kind, end = d.scan(src, i); kind != tokenSpace && kind != tokenComment {
			return kind, i, end
		}
	}
	return tokenEnd, i, i
}

func endsName(c byte) bool {
	return isWordByte[c] || c == '`' || c == '"' || c >= utf8.RuneSelf
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B' }

const curlyQuotes = "‘’“”"

func scanNonASCII(src string, i int) (kind tokenKind, end int) {
	r, size := utf8.DecodeRuneInString(src[i:])
	if isBlank(r) {
		return tokenSpace, i + size
	}
	if !strings.ContainsRune(curlyQuotes, r) {
		return tokenWord, endOfWord(src, i)
	}
	// Text pasted from a word processor is invalid, but what it quotes is still private.
	if n := strings.IndexAny(src[i+size:], curlyQuotes); n >= 0 {
		return tokenInvalid, i + size + n + size
	}
	return tokenInvalid, len(src)
}

func endOfWord(src string, i int) int {
	for {
		i = skipWordBytes(src, i)
		switch c := byteAt(src, i); {
		case c == '$' && templateEnd(src, i+1) > 0:
			i = templateEnd(src, i+1)
		case c == '$' && byteAt(src, i+1) != '$':
			i++
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(src[i:])
			if isBlank(r) || strings.ContainsRune(curlyQuotes, r) {
				return i
			}
			i += size
		default:
			return i
		}
	}
}

func (d *Dialect) scanWord(src string, start int) (kind tokenKind, end int) {
	end = endOfWord(src, start)
	switch c := byteAt(src, end); {
	case end-start <= 2 && (c == '\'' || c == '"' && d.has(backtickNames)):
		return d.scanPrefixedString(src, start, end)
	case c == '&' && end-start == 1 && src[start]|0x20 == 'u' && !d.has(backtickNames):
		if quote := byteAt(src, end+1); quote == '\'' || quote == '"' {
			return d.scan(src, end+1)
		}
	case c == '-' && d.has(dashedNames) && byteAt(src, start-1) != '-':
		return tokenWord, numberedProjectEnd(src, end)
	case c == ':' && d.has(stages) && strings.HasPrefix(src[end:], "://"):
		return tokenString, pathEnd(src, end)
	}
	return tokenWord, end
}

// numberedProjectEnd extends a word over the rest of a project such as shop-123,
// whose digits are not a literal. Other dashes are left for the parser to join.
func numberedProjectEnd(src string, wordEnd int) int {
	end, anyNumbered, lastNumbered := wordEnd, false, false
	for byteAt(src, end) == '-' && isWordByte[byteAt(src, end+1)] {
		lastNumbered = classOf[src[end+1]] == classDigit
		anyNumbered = anyNumbered || lastNumbered
		end = skipWordBytes(src, end+1)
	}
	next := byteAt(src, end+1)
	if !anyNumbered || byteAt(src, end) != '.' || classOf[next] != classLetter && next != '`' {
		return wordEnd
	}
	isExponent := next|0x20 == 'e' && !endsName(byteAt(src, skipDigits(src, end+2)))
	if lastNumbered && !isExponent || byteAt(src, skipWordBytes(src, end+1)) == '.' {
		return end
	}
	return wordEnd
}

func pathEnd(src string, i int) int {
	for i < len(src) && classOf[src[i]] != classSpace && strings.IndexByte(`(),;'"`, src[i]) < 0 {
		i++
	}
	return i
}

func skipDigits(src string, i int) int {
	for classOf[byteAt(src, i)] == classDigit {
		i++
	}
	return i
}

func (d *Dialect) scanNumber(src string, start int) (kind tokenKind, end int) {
	if d.has(backtickNames) && byteAt(src, start-1) == '.' && endsName(byteAt(src, start-2)) && src[start] != '.' {
		return tokenWord, endOfWord(src, start)
	}
	end = skipDigits(src, start)
	for byteAt(src, end) == '_' && classOf[byteAt(src, end+1)] == classDigit {
		end = skipDigits(src, end+1)
	}
	digitsEnd := end
	if byteAt(src, end) == '.' && byteAt(src, end+1) != '.' {
		end = skipDigits(src, end+1)
	}
	if byteAt(src, end)|0x20 == 'e' {
		exponent := end + 1
		if sign := byteAt(src, exponent); sign == '+' || sign == '-' {
			exponent++
		}
		if classOf[byteAt(src, exponent)] == classDigit {
			end = skipDigits(src, exponent)
		}
	}
	suffixEnd := skipWordBytes(src, end)
	if end == digitsEnd && suffixEnd > end && d.has(digitsMayStartNames) && !isNumberSuffix(src[end:suffixEnd]) {
		return tokenWord, suffixEnd
	}
	return tokenNumber, suffixEnd
}

// isNumberSuffix recognises the letters in 10L, 10BD and 0xFF.
func isNumberSuffix(suffix string) bool {
	return equalsAny(suffix, "l", "s", "y", "d", "f", "b", "bd") || len(suffix) > 1 && suffix[0]|0x20 == 'x'
}

// scanSymbol scans what starts with an operator character, which may be a comment.
func (d *Dialect) scanSymbol(src string, i int) (kind tokenKind, end int) {
	c, next := src[i], byteAt(src, i+1)
	switch {
	case c == '-' && next == '-', c == '#' && d.has(hashComments), c == '/' && next == '/' && d.has(slashComments):
		return tokenComment, d.lineEnd(src, i)
	case c == '/' && next == '*':
		return d.scanBlockComment(src, i)
	case c == '?' && (!d.has(customOperators) || next != '|' && next != '&' && next != '#' && next != '-'):
		return tokenPlaceholder, i + 1
	case c == '&' && d.has(snowflakeForms) && (classOf[next] == classLetter || templateEnd(src, i+1) > 0): // A SnowSQL variable.
		return tokenParameter, endOfWord(src, max(i+1, templateEnd(src, i+1)))
	case c == '@' && d.has(stages):
		return scanStage(src, i)
	case c == '@' && !d.has(customOperators):
		if next == '@' {
			i++
		}
		if byteAt(src, i+1) == '`' {
			return scanQuoted(src, i+1, tokenParameter, false)
		}
		if classOf[byteAt(src, i+1)] == classLetter {
			return tokenParameter, skipWordBytes(src, i+1)
		}
		return tokenOperator, i + 1
	case classOf[next] != classOperator:
		return tokenOperator, i + 1
	case d.has(customOperators):
		return scanCustomOperator(src, i)
	}
	for _, operator := range longOperators {
		if strings.HasPrefix(src[i:], operator) {
			return tokenOperator, i + len(operator)
		}
	}
	return tokenOperator, i + 1
}

var longOperators = []string{"<=>", "<=", ">=", "<>", "!=", "||", "&&", "=>", "->>", "->", "==", "|>", "<<", ">>>", ">>", "**", "^=", "!>", "!<"}

// scanCustomOperator follows PostgreSQL's rule for where an operator ends.
func scanCustomOperator(src string, start int) (kind tokenKind, end int) {
	const longest = 63
	for end = start + 1; end < len(src) && end-start < longest && classOf[src[end]] == classOperator; end++ {
		startsComment := strings.HasPrefix(src[end:], "--") || strings.HasPrefix(src[end:], "/*")
		if startsComment || src[end] == '?' && src[end-1] != '@' {
			break
		}
	}
	if !strings.ContainsAny(src[start:end], "~!@#%^&|?") {
		for end > start+1 && (src[end-1] == '+' || src[end-1] == '-') {
			end--
		}
	}
	if src[start:end] == "?" {
		return tokenPlaceholder, end
	}
	return tokenOperator, end
}

func scanStage(src string, i int) (kind tokenKind, end int) {
	for end = pathEnd(src, i); byteAt(src, end) == '"'; end = pathEnd(src, end) {
		if kind, end = scanQuoted(src, end, tokenStage, false); kind == tokenUnclosed {
			return kind, end
		}
	}
	return tokenStage, end
}

func (d *Dialect) lineEnd(src string, i int) int {
	for ; i < len(src); i++ {
		if src[i] == '\n' || src[i] == '\r' {
			// Spark lets a backslash continue a comment on the next line.
			if src[i] != '\n' || src[i-1] != '\\' || !d.has(sparkForms) {
				break
			}
		}
	}
	return i
}

func (d *Dialect) scanBlockComment(src string, start int) (kind tokenKind, end int) {
	depth := 1
	for i := start + 2; i+1 < len(src); i++ {
		switch {
		case src[i] == '*' && src[i+1] == '/':
			i++
			if depth--; depth == 0 {
				return tokenComment, i + 1
			}
		case src[i] == '/' && src[i+1] == '*' && d.has(nestedComments):
			i++
			depth++
		}
	}
	return tokenUnclosed, len(src)
}

// Comments yields the text inside each comment of sql, without the markers.
func (d *Dialect) Comments(sql string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := 0; i < len(sql); {
			if classOf[sql[i]] == classSpace {
				i++
				continue
			}
			kind, end := d.scan(sql, i)
			if kind == tokenComment && !yield(commentText(sql[i:end])) {
				return
			}
			i = end
		}
	}
}

func commentText(comment string) string {
	switch {
	case comment[0] == '#':
		return comment[1:]
	case comment[1] == '*':
		return comment[2 : len(comment)-2]
	}
	return comment[2:]
}
