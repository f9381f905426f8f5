package export

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"tributary/ingest/value"
)

// builder assembles rows from cells and JSON values, whatever the format.
type builder struct {
	ctx     context.Context
	layout  Layout
	root    *node
	visit   func(*Row) error
	survey  value.Survey
	row     Row
	rows    int
	columns []string
	seen    []bool // By column: some row named it.
}

func newBuilder(ctx context.Context, layout Layout, visit func(*Row) error) *builder {
	return &builder{
		ctx: ctx, layout: layout, root: layout.tree(), visit: visit,
		row:  Row{Values: make([]string, len(layout.Columns))},
		seen: make([]bool, len(layout.Columns)),
	}
}

func (b *builder) start(line int64) {
	clear(b.row.Values)
	b.row = Row{Line: line, Values: b.row.Values, Extra: b.row.Extra[:0]}
}

func (b *builder) finish() error {
	if len(b.row.Extra) > 0 {
		b.row.Extra[0] = '{'
		b.row.Extra = append(b.row.Extra, '}')
	}
	if b.rows++; b.rows%4096 == 0 && b.ctx.Err() != nil {
		return b.ctx.Err()
	}
	return b.visit(&b.row)
}

// reject emits a row that couldn't be split into columns.
func (b *builder) reject(line int64, raw, problem string) error {
	b.start(line)
	b.row.Raw, b.row.Problem = strings.TrimRight(raw, "\r\n"), problem
	return b.finish()
}

func isNull(text string) bool {
	return text == "" || text == `\N` || text == "NULL" || text == "null"
}

// setText places a cell, or a JSON value as text.
func (b *builder) setText(n *node, path, text string) {
	if n != nil && n.column >= 0 {
		b.seen[n.column] = true
	}
	switch text = strings.TrimSpace(text); {
	case isNull(text) || n != nil && n.discard:
	case n == nil:
		b.survey.Observe(b.layout.ExtraKind, text)
		b.row.Extra = gjson.AppendJSONString(b.extraKey(path), text)
	case len(n.children) > 0 && text[0] == '{' && gjson.Valid(text):
		b.setObject(n, path+".", gjson.Parse(text))
	case n.column >= 0:
		b.setColumn(n.column, text)
	default:
		b.row.Problem = path + " is not a JSON object"
		b.setText(nil, path, text)
	}
}

func (b *builder) setColumn(index int, text string) {
	column := &b.layout.Columns[index]
	if column.Kind == value.Text && strings.ContainsRune(text, utf8.RuneError) {
		b.row.Problem = column.Title() + " is not UTF-8 text: save the file as UTF-8"
	}
	b.survey.Observe(column.Kind, text)
	b.row.Values[index] = text
}

func (b *builder) setObject(parent *node, prefix string, object gjson.Result) {
	object.ForEach(func(key, member gjson.Result) bool {
		switch n := parent.child(key.Str); {
		case n == nil && member.Type != gjson.Null:
			b.survey.Observe(b.layout.ExtraKind, member.Str)
			b.row.Extra = append(b.extraKey(prefix+key.Str), member.Raw...)
		case n == nil:
		case member.Type == gjson.String:
			b.setText(n, key.Str, member.Str)
		case len(n.children) > 0 && member.IsObject():
			b.setObject(n, prefix+key.Str+".", member)
		default:
			b.setText(n, key.Str, member.Raw)
		}
		return true
	})
}

func (b *builder) extraKey(path string) []byte {
	return append(gjson.AppendJSONString(append(b.row.Extra, ','), path), ':')
}

// missing returns an Error that names the needed columns which a file lacks.
func (b *builder) missing(line int64, has func(column int) bool) error {
	var titles []string
	for i, column := range b.layout.Columns {
		if column.Need != Optional && !has(i) {
			titles = append(titles, column.Title())
		}
	}
	if len(titles) == 0 {
		return nil
	}
	return &Error{line, fmt.Sprintf("no column %s%s", strings.Join(titles, ", "), b.layout.advice())}
}

func (l Layout) advice() string {
	if l.Statement == "" {
		return ""
	}
	return "; export with:\n" + strings.TrimSpace(l.Statement)
}
