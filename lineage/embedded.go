package lineage

import "strings"

// Some strings are really names or code. The parser and Mask both decide which
// here, so that masking does not change lineage.

// maxCodeNesting is how many strings deep code is still read as code.
const maxCodeNesting = 4

// isPlainName reports whether text is a dotted name and nothing else.
func (d *Dialect) isPlainName(text string) bool {
	for i := 0; i < len(text); {
		kind, end := d.scan(text, i)
		if kind != tokenWord && kind != tokenQuotedName {
			return false
		}
		if end == len(text) {
			return true
		}
		if text[end] != '.' {
			return false
		}
		i = end + 1
	}
	return false
}

func isNameFunction(word string) bool {
	return len(word) == len("identifier") && strings.EqualFold(word, "identifier") ||
		len(word) == len("table") && strings.EqualFold(word, "table")
}

// nameInCall finds the name in IDENTIFIER('a.b'), given the offset after the
// opening bracket. It also returns the offset after the closing one.
func (d *Dialect) nameInCall(src string, i int) (start, end, after int, ok bool) {
	kind, literalStart, literalEnd := d.scanPast(src, i)
	if kind != tokenString {
		return 0, 0, 0, false
	}
	body := d.bodyOf(src[literalStart:literalEnd])
	_, closing, after := d.scanPast(src, literalEnd)
	start = literalStart + body.start
	return start, start + len(body.text), after, src[closing:after] == ")" && body.isVerbatim() && d.isPlainName(body.text)
}

// searchPathInCall finds the schemas in set_config('search_path', 'a, b', ...), given
// the offset after the opening bracket. It also returns the offset after their string.
func (d *Dialect) searchPathInCall(src string, i int) (schemas string, after int, ok bool) {
	_, start, end := d.scanPast(src, i)
	if !equalsAny(src[start:end], "'search_path'") {
		return "", 0, false
	}
	if _, start, end = d.scanPast(src, end); src[start:end] != "," {
		return "", 0, false
	}
	kind, literal, after := d.scanPast(src, end)
	if _, start, end = d.scanPast(src, after); kind != tokenString || src[start:end] != "," {
		return "", 0, false
	}
	body := d.bodyOf(src[literal:after])
	if schemas = strings.TrimSpace(body.text); schemas == "" {
		return "", after, true
	}
	for schema := range strings.SplitSeq(schemas, ",") {
		if schema = strings.TrimSpace(schema); !d.isPlainName(schema) || equalsAny(schema, "default") {
			return "", 0, false
		}
	}
	return schemas, after, body.isVerbatim()
}

// isWholeArgument reports whether the string that ends at i is not part of a longer expression.
func (d *Dialect) isWholeArgument(src string, i int) bool {
	kind, start, end := d.scanPast(src, i)
	return kind == tokenEnd || equalsAny(src[start:end], ";", "using", "into", "language", "loop")
}

// looksLikeCode keeps prose and other languages from being read, and kept, as SQL.
func (d *Dialect) looksLikeCode(text string, blockOnly bool) bool {
	_, start, end := d.scanPast(text, 0)
	first := text[start:end]
	return equalsAny(first, "begin", "declare", "<<") || !blockOnly && equalsAny(first,
		"select", "with", "insert", "update", "delete", "merge", "create", "alter", "drop", "truncate",
		"copy", "refresh", "call", "use", "set", "grant", "revoke", "show", "describe", "explain", "export",
		"load", "execute", "analyze", "vacuum", "values", "(")
}

func equalsAny(word string, candidates ...string) bool {
	for _, candidate := range candidates {
		if len(word) == len(candidate) && strings.EqualFold(word, candidate) {
			return true
		}
	}
	return false
}

// schemasInString yields the names that a string in USE or SET search_path stands
// for, and whether each is to be taken as if it were in quotes.
func (d *Dialect) schemasInString(literal string, yield func(name string, quoted bool)) bool {
	body := d.bodyOf(literal)
	if !body.isVerbatim() {
		return false
	}
	if d.nameCase == foldsToLower {
		ok := !strings.Contains(body.text, `"`)
		if ok {
			yield(body.text, true)
		}
		return ok
	}
	if strings.Contains(body.text, ",") && !d.has(listsInSearchPath) {
		return false
	}
	for name := range strings.SplitSeq(body.text, ",") {
		if !d.isPlainName(strings.TrimSpace(name)) {
			return false
		}
	}
	for name := range strings.SplitSeq(body.text, ",") {
		yield(strings.TrimSpace(name), false)
	}
	return true
}
