package export

import (
	"fmt"
	"slices"
	"strings"
)

// header is the columns of a CSV or Parquet file.
type header struct {
	names  []string
	nodes  []*node
	fewest int // Cells that a row must have.
}

func (b *builder) header(line int64, names []string) (*header, error) {
	h := &header{}
	for _, name := range names {
		name = strings.TrimSpace(name)
		n := b.root.child(name)
		if n != nil && slices.Contains(h.nodes, n) {
			return nil, &Error{line, fmt.Sprintf("column %s appears twice", name)}
		}
		h.names, h.nodes = append(h.names, name), append(h.nodes, n)
		if name != "" {
			b.columns = append(b.columns, fold(name))
			h.fewest = len(h.names)
		}
	}
	return h, b.missing(line, func(column int) bool {
		return slices.ContainsFunc(h.nodes, func(n *node) bool { return n.reaches(column) })
	})
}

func isBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

// skips is true for empty rows, and for the header again where files were joined.
func (h *header) skips(cells []string) bool {
	return isBlank(cells) || slices.EqualFunc(cells, h.names, func(cell, name string) bool {
		return strings.EqualFold(strings.Trim(cell, " \ufeff"), name)
	})
}

// fits refuses stray cells past the last named column: a separator inside a
// value has pushed them there.
func (h *header) fits(cells []string) bool {
	named := len(h.names)
	for named > 0 && h.names[named-1] == "" {
		named--
	}
	return len(cells) >= h.fewest && isBlank(cells[min(named, len(cells)):])
}

func (b *builder) addCells(h *header, line int64, cells []string) error {
	b.start(line)
	for i, cell := range cells[:min(len(cells), len(h.names))] {
		b.setText(h.nodes[i], h.names[i], cell)
	}
	return b.finish()
}
