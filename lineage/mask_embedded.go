package lineage

import (
	"cmp"
	"slices"
	"strings"
)

// maskCode masks the string after DO or EXECUTE as code, if it is code.
func (m *masker) maskCode(literal string, end int) bool {
	word := m.lastWord()
	isBlock := equalsAny(word, "do") || equalsAny(word, "plpgsql") && m.statementIs("do language plpgsql")
	if !isBlock && !equalsAny(word, "immediate", "execute") || m.codeNesting >= maxCodeNesting || !m.dialect.isWholeArgument(m.src, end) {
		return false
	}
	// The unquoted code is parked in the output, and the masked code then moved over it.
	parked := len(m.out)
	out, ok := m.dialect.bodyOf(literal).appendValue(m.out)
	code := viewOf(out[parked:])
	if !ok || !m.dialect.looksLikeCode(code, isBlock) {
		return false
	}
	out = m.dialect.mask(append(out, " {"...), code, m.codeNesting+1)
	m.out = append(slices.Delete(out, parked, parked+len(code)), '}')
	m.last = wroteValue
	return true
}

// keepSearchPath writes the schemas that set_config is given as names, and returns where to go on.
func (m *masker) keepSearchPath(i int) int {
	schemas, after, ok := m.dialect.searchPathInCall(m.src, i)
	if !ok {
		return i
	}
	m.out = append(m.out, "{search_path = "...)
	m.out = append(m.dialect.mask(m.out, cmp.Or(schemas, "default"), m.codeNesting), '}')
	m.last = wroteValue
	return after
}

// statementSoFar is the masked text since the last semicolon, without the words that open a block.
func (m *masker) statementSoFar() string {
	statement := viewOf(m.out[min(m.statementStart, len(m.out)):])
	if rest, ok := cutPrefixFold(statement, "begin "); ok {
		return rest
	}
	return statement
}

func (m *masker) statementIs(text string) bool { return equalsAny(m.statementSoFar(), text) }

func cutPrefixFold(text, prefix string) (rest string, ok bool) {
	if len(text) >= len(prefix) && text[0]|0x20 == prefix[0] && strings.EqualFold(text[:len(prefix)], prefix) {
		return text[len(prefix):], true
	}
	return text, false
}

func (m *masker) namesSchema() bool {
	statement := m.statementSoFar()
	if rest, ok := cutPrefixFold(statement, "use"); ok {
		return equalsAny(rest, "", " catalog", " database", " schema", " namespace")
	}
	rest, ok := cutPrefixFold(statement, "set ")
	if !ok {
		return false
	}
	rest, _ = cutPrefixFold(rest, "session ")
	rest, _ = cutPrefixFold(rest, "local ")
	_, isPath := cutPrefixFold(rest, "search_path ")
	return isPath || equalsAny(rest, "schema", "schema to", "catalog") || m.dialect.has(duckForms) && equalsAny(rest, "schema =")
}

func (m *masker) keepSchemas(literal string) bool {
	if !m.namesSchema() {
		return false
	}
	count := 0
	return m.dialect.schemasInString(literal, func(name string, quoted bool) {
		if count++; count > 1 {
			m.out = append(m.out, ',')
		}
		if quoted {
			m.write(`"`, wroteValue)
			m.out = append(append(m.out, name...), '"')
		} else {
			m.write(name, wroteValue)
		}
	})
}
