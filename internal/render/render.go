// Package render prints rows as an aligned table, CSV or JSON.
package render

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Formats lists what New takes.
var Formats = []string{"table", "csv", "json"}

// Column is a heading and how its cells are treated.
type Column struct {
	Name    string
	Numeric bool // Aligned right, and bare in JSON.
	IsJSON  bool // Its cells are JSON already.
}

// Writer prints rows. A nil cell is NULL.
type Writer interface {
	Row(cells ...*string) error
	Close() error
}

// New starts output in one of the Formats.
func New(out io.Writer, format string, columns []Column) (Writer, error) {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	switch format {
	case "csv":
		w := &csvWriter{out: csv.NewWriter(out)}
		return w, w.Row(Cells(names...)...)
	case "json":
		return &jsonWriter{out: bufio.NewWriter(out), columns: columns}, nil
	default:
		w := &tableWriter{out: out, columns: columns, widths: make([]int, len(columns))}
		return w, w.Row(Cells(names...)...)
	}
}

// Cells makes a row without NULLs.
func Cells(texts ...string) []*string {
	cells := make([]*string, len(texts))
	for i := range texts {
		cells[i] = &texts[i]
	}
	return cells
}

// SpreadsheetText keeps a spreadsheet from taking a CSV cell for a formula.
func SpreadsheetText(text string) string {
	if text == "" || !strings.ContainsRune("=+-@\t\r", rune(text[0])) || isNumber(text) {
		return text
	}
	return "'" + text
}

func isNumber(text string) bool {
	return text != "" && strings.ContainsRune("-0123456789", rune(text[0])) && json.Valid([]byte(text))
}

// Printable spells out the control characters of text, which would move a terminal's cursor.
func Printable(text string) string {
	if !strings.ContainsFunc(text, unicode.IsControl) {
		return text
	}
	quoted := strconv.Quote(text)
	return strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`)
}

type csvWriter struct {
	out    *csv.Writer
	record []string
}

func (w *csvWriter) Row(cells ...*string) error {
	w.record = w.record[:0]
	for _, cell := range cells {
		text := ""
		if cell != nil {
			text = SpreadsheetText(*cell)
		}
		w.record = append(w.record, text)
	}
	return w.out.Write(w.record)
}

func (w *csvWriter) Close() error {
	w.out.Flush()
	return w.out.Error()
}

type jsonWriter struct {
	out     *bufio.Writer
	columns []Column
	rows    int
}

func (w *jsonWriter) Row(cells ...*string) error {
	line := []byte(",\n{")
	if w.rows++; w.rows == 1 {
		line[0] = '['
	}
	for i, cell := range cells {
		if i > 0 {
			line = append(line, ',')
		}
		line = append(appendJSONString(line, w.columns[i].Name), ':')
		switch column := w.columns[i]; {
		case cell == nil:
			line = append(line, "null"...)
		case column.IsJSON && json.Valid([]byte(*cell)), column.Numeric && isNumber(*cell):
			line = append(line, *cell...)
		default:
			line = appendJSONString(line, *cell)
		}
	}
	_, err := w.out.Write(append(line, '}'))
	return err
}

func appendJSONString(dst []byte, text string) []byte {
	encoded, _ := json.Marshal(text) // A string always encodes.
	return append(dst, encoded...)
}

func (w *jsonWriter) Close() error {
	end := "\n]\n"
	if w.rows == 0 {
		end = "[]\n"
	}
	_, err := w.out.WriteString(end)
	return errors.Join(err, w.out.Flush())
}

// alignedRows is how many rows set the widths; later ones are printed as they come.
const alignedRows = 10_000

type tableWriter struct {
	out     io.Writer
	columns []Column
	widths  []int
	rows    [][]string
}

func (w *tableWriter) Row(cells ...*string) error {
	row := make([]string, len(cells))
	for i, cell := range cells {
		if cell != nil {
			row[i] = Printable(*cell)
		}
		w.widths[i] = max(w.widths[i], utf8.RuneCountInString(row[i]))
	}
	if w.rows = append(w.rows, row); len(w.rows) == alignedRows {
		return w.Close()
	}
	return nil
}

func (w *tableWriter) Close() error {
	var text strings.Builder
	for _, row := range w.rows {
		for i, cell := range row {
			padding := strings.Repeat(" ", w.widths[i]-utf8.RuneCountInString(cell))
			if row[i] = cell + padding; w.columns[i].Numeric {
				row[i] = padding + cell
			}
		}
		text.WriteString(strings.TrimRight(strings.Join(row, "  "), " ") + "\n")
	}
	w.rows = nil
	_, err := io.WriteString(w.out, text.String())
	return err
}
