package lineage

import (
	"slices"
	"strings"
)

// Query is one SELECT, for a caller that embeds it in other SQL.
type Query struct {
	Result // Table IDs are the parts of their names, joined with dots.

	text     string
	tree     *query
	mentions []mention
}

// mention is where FROM names a table.
type mention struct {
	name       Name
	start, end int
	alias      string // The name's last part as written, unless an alias follows.
}

// mentionFinder tells tables from common table expressions: only tables are looked up.
type mentionFinder map[*string]bool

func (f mentionFinder) Table(name Name) Table {
	f[&name[0]] = true
	return Table{ID: name.String()}
}

// ParseQuery reads a single query. The error is a *SyntaxError.
func ParseQuery(sql string, d *Dialect) (q *Query, err error) {
	p := newParser(sql, d)
	defer p.release()
	defer catchSyntaxError(&err)
	p.tokenizeWithin(MaxBytes)
	q = &Query{}
	p.mentions = &q.mentions
	tree := p.query()
	q.text, q.tree = sql[:p.peek(-1).end], tree
	if p.accept(";"); p.tok.kind != tokenEnd || p.into != nil {
		p.fail("the end of the query")
	}
	tables := mentionFinder{}
	q.Result = (&Statement{dialect: d, body: &queryStatement{tree}, opaque: p.opaque}).Resolve(tables)
	q.mentions = slices.DeleteFunc(q.mentions, func(m mention) bool { return !tables[&m.name[0]] })
	return q, nil
}

// noteMention records the table name that began at a token and has just been passed.
func (p *parser) noteMention(name Name, first int) {
	m := mention{name: name, start: int(p.tokens[first].start), end: int(p.peek(-1).end)}
	if !p.at("as") && !p.atTableAlias() {
		m.alias = p.written(p.peek(-1))
	}
	*p.mentions = append(*p.mentions, m)
}

// Rewrite returns the query, without a closing semicolon or comment, with other
// SQL in place of each table's name. A nil replace keeps the names.
func (q *Query) Rewrite(replace func(table string) (string, error)) (string, error) {
	if replace == nil {
		return q.text, nil
	}
	for _, table := range q.Reads {
		if !slices.ContainsFunc(q.mentions, func(m mention) bool { return m.name.String() == table }) {
			return "", newSyntaxError(q.text, 0, "name "+table+" in a FROM clause, so that it can be replaced")
		}
	}
	var out strings.Builder
	done := 0
	for _, m := range q.mentions {
		relation, err := replace(m.name.String())
		if err != nil {
			return "", err
		}
		out.WriteString(q.text[done:m.start] + relation)
		if done = m.end; m.alias != "" {
			out.WriteString(" AS " + m.alias)
		}
	}
	return out.String() + q.text[done:], nil
}
