package lineage

import "strings"

// A dump puts a table's rows, unquoted, right after COPY ... FROM STDIN.

func (d *Dialect) copiesFromClient(statement string) bool {
	if !d.has(postgresForms) {
		return false
	}
	kind, start, end := d.scanPast(statement, 0)
	if !equalsAny(statement[start:end], "copy") {
		return false
	}
	for kind != tokenEnd {
		previous := statement[start:end]
		if kind, start, end = d.scanPast(statement, end); equalsAny(previous, "from") && equalsAny(statement[start:end], "stdin") {
			return true
		}
	}
	return false
}

// rowFinder finds the rows in one text, from left to right.
type rowFinder struct {
	exhausted bool // No line ahead ends rows. Searching again would take quadratic time.
}

// endOfRows returns the offset after the line \. that ends the rows starting at i.
// In a server's log there are none, since they were sent apart. Whatever is not
// plainly more SQL is taken for rows that were cut off.
func (f *rowFinder) endOfRows(d *Dialect, src string, i int) (end int, closed bool) {
	rest := src[i:]
	kind, start, end := d.scanPast(rest, 0)
	if kind == tokenWord && !strings.Contains(rest[:start], "\n") {
		return i, true // Rows start on a line of their own.
	}
	if length := 0; !f.exhausted {
		for line := range strings.Lines(rest) {
			if length += len(line); strings.TrimSpace(line) == `\.` {
				return i + length, true
			}
		}
		f.exhausted = true
	}
	isCode := d.looksLikeCode(rest, false) || equalsAny(rest[start:end], "commit", "end", "rollback")
	if kind == tokenEnd || isCode && strings.HasSuffix(strings.TrimSpace(rest), ";") {
		return i, true
	}
	return len(src), false
}

// skipRows returns where SQL goes on after a statement.
func (p *parser) skipRows(start, end int) int {
	if !p.dialect.copiesFromClient(p.src[start:end]) {
		return end
	}
	after, closed := p.rows.endOfRows(p.dialect, p.src, end)
	if !closed {
		p.failAt(end, `the rows after COPY do not end with \.`)
	}
	return after
}
