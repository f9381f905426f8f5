// Package export reads export files as rows of named columns: CSV, JSON, JSON
// Lines, Parquet and XLSX, gzipped or not. Every row comes with its line, and a row
// that can't be split comes as its text with the reason.
package export

import (
	"strings"
	"unicode"

	"tributary/ingest/value"
)

// Need says how much a column must be there.
type Need uint8

// The needs.
const (
	Optional Need = iota
	Present       // The file has the column.
	Filled        // Every row has a value.
)

// Column is one value that is picked from each row.
type Column struct {
	Name string
	Kind value.Kind
	Need Need
	// Paths are its other spellings; a dot leads into an object. Letter case
	// and punctuation never matter, so invoice.month also finds INVOICE_MONTH.
	Paths []string
}

// Title is the column's name in the export.
func (c Column) Title() string {
	if len(c.Paths) > 0 {
		return c.Paths[0]
	}
	return c.Name
}

// Layout describes one kind of export.
type Layout struct {
	Columns []Column
	// Positional names the fields of a CSV format that has no header. The
	// first Fewest are always there.
	Positional []string
	Fewest     int
	Discard    []string   // Paths too bulky to keep.
	ExtraKind  value.Kind // Of the columns not listed, if they matter.
	Statement  string     // The SQL that makes the export.
}

// node is a key of the layout: a column, an object that holds some, or both.
type node struct {
	column   int // -1 when it is no column.
	discard  bool
	children map[string]*node
	spelled  map[string]*node // Remembers child's answers.
}

func newNode() *node {
	return &node{column: -1, children: map[string]*node{}, spelled: map[string]*node{}}
}

func (l Layout) tree() *node {
	root := newNode()
	for i, column := range l.Columns {
		for _, path := range append([]string{column.Name}, column.Paths...) {
			root.add(strings.Split(path, ".")).column = i
			root.add([]string{path}).column = i
		}
	}
	for _, path := range l.Discard {
		root.add(strings.Split(path, ".")).discard = true
	}
	return root
}

func (n *node) add(path []string) *node {
	for _, key := range path {
		key = fold(key)
		if n.children[key] == nil {
			n.children[key] = newNode()
		}
		n = n.children[key]
	}
	return n
}

// child returns nil for a key that the layout doesn't know.
func (n *node) child(key string) *node {
	child, ok := n.spelled[key]
	if !ok {
		child = n.children[fold(key)]
		if len(n.spelled) < 1000 {
			n.spelled[strings.Clone(key)] = child
		}
	}
	return child
}

// reaches reports whether a column can be found at or under the node.
func (n *node) reaches(column int) bool {
	if n == nil {
		return false
	}
	for _, child := range n.children {
		if child.reaches(column) {
			return true
		}
	}
	return n.column == column
}

func fold(key string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(unicode.ToUpper(r)) // A Turkish locale lowers I to ı.
		}
		return -1
	}, key)
}
