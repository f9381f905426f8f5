package jsonl

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"tributary/lineage"
	"tributary/lineage/history"
)

// Answer returns the line that Serve would write for an analysis.
func Answer(a history.Analysis) []byte { return appendAnswer(nil, nil, &a, nil) }

// appendAnswer spells one line by hand, since reflection would cost as much as
// the analysis.
func appendAnswer(b, id []byte, a *history.Analysis, err error) []byte {
	b = append(b, `{"id":`...)
	if len(id) == 0 {
		b = append(b, "null"...)
	}
	b = append(b, id...)
	b = appendList(append(b, `,"reads":`...), a.Reads, appendName)
	b = appendList(append(b, `,"writes":`...), a.Writes, appendName)
	b = appendList(append(b, `,"columns":`...), a.Edges, appendEdge)
	b = appendList(append(b, `,"unresolved":`...), a.Unresolved, appendString)
	b = append(b, `,"error":`...)
	if err != nil {
		b = appendString(b, err.Error())
	} else {
		b = append(b, "null"...)
	}
	return append(b, "}\n"...)
}

func appendList[T any](b []byte, items []T, appendItem func([]byte, T) []byte) []byte {
	b = append(b, '[')
	for i, item := range items {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendItem(b, item)
	}
	return append(b, ']')
}

func appendEdge(b []byte, e lineage.Edge) []byte {
	b = appendColumn(append(b, `{"from":`...), e.From)
	b = appendColumn(append(b, `,"to":`...), e.To)
	b = appendString(append(b, `,"kind":`...), e.Role.Kind())
	return append(appendString(append(b, `,"role":`...), e.Role.String()), '}')
}

func appendColumn(b []byte, c lineage.Column) []byte {
	b = append(b, '"')
	if c.Table != "" {
		b = append(appendEscaped(b, strings.ToLower(c.Table)), '.')
	}
	return append(appendEscaped(b, strings.ToLower(c.Name)), '"')
}

func appendName(b []byte, name string) []byte { return appendString(b, strings.ToLower(name)) }

func appendString(b []byte, text string) []byte {
	return append(appendEscaped(append(b, '"'), text), '"')
}

func appendEscaped(b []byte, text string) []byte {
	plain := 0
	for plain < len(text) && ' ' <= text[plain] && text[plain] < utf8.RuneSelf && text[plain] != '"' && text[plain] != '\\' {
		plain++
	}
	b = append(b, text[:plain]...)
	for _, r := range text[plain:] {
		switch {
		case r == '"' || r == '\\':
			b = append(b, '\\', byte(r))
		case r < ' ':
			b = fmt.Appendf(b, `\u%04x`, r)
		default:
			b = utf8.AppendRune(b, r)
		}
	}
	return b
}
