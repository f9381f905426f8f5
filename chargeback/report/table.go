package report

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/shopspring/decimal"

	"tributary/internal/render"
)

// table is rows that the page, the workbook and CSV files each write in their own way.
// A cell is nil, or of the type that its column's kind says.
type table struct {
	title   string
	sheet   string // At most 31 characters.
	note    string
	columns []column
	rows    [][]any
	totals  bool // The columns that add up get a last row.
}

type column struct {
	name string
	kind kind
}

type kind int

const (
	text     kind = iota // string, bool or link.
	id                   // string, which few readers need.
	verdict              // string: good or bad news, see alert.
	date                 // time.Time.
	count                // int64.
	money                // decimal.Decimal, like all below. It adds up.
	change               // Money that shows its sign.
	figure               // Money that doesn't add up: an average, or in several currencies.
	share                // A ratio.
	growth               // A ratio that shows its sign.
	exchange             // A rate.
)

func (k kind) isNumber() bool { return k >= count }

// link is text that the page points at another file.
type link struct{ text, path string }

// alert is a verdict that needs a look.
type alert string

func (t *table) add(cells ...any) {
	for i, cell := range cells {
		switch value := cell.(type) {
		case *decimal.Decimal:
			if cells[i] = nil; value != nil {
				cells[i] = *value
			}
		case time.Time:
			if value.IsZero() {
				cells[i] = nil
			}
		}
	}
	t.rows = append(t.rows, cells)
}

// without drops a column that would say the same in every row.
func (t *table) without(name string) *table {
	for i, c := range t.columns {
		if c.name == name {
			t.columns = append(t.columns[:i], t.columns[i+1:]...)
			for r, row := range t.rows {
				t.rows[r] = append(row[:i], row[i+1:]...)
			}
			break
		}
	}
	return t
}

func (t *table) copyWithout(name string) *table {
	copied := &table{columns: slices.Clone(t.columns)}
	for _, row := range t.rows {
		copied.rows = append(copied.rows, slices.Clone(row))
	}
	return copied.without(name)
}

// sum adds up rows as they are shown, in cents.
func (t *table) sum(label string, rows [][]any) []any {
	sums := make([]any, len(t.columns))
	sums[0] = label
	for i, c := range t.columns {
		if c.kind != money && c.kind != change {
			continue
		}
		var total decimal.Decimal
		for _, row := range rows {
			if amount, ok := row[i].(decimal.Decimal); ok {
				total = total.Add(amount.Round(2))
			}
		}
		sums[i] = total
	}
	return sums
}

// format writes a cell for people.
func (k kind) format(cell any) string {
	switch value := cell.(type) {
	case nil:
		return ""
	case link:
		return value.text
	case time.Time:
		return value.Format("2 Jan 2006")
	case int64:
		return humanize.Comma(value)
	case decimal.Decimal:
		switch k {
		case change:
			return formatSigned(value, 2)
		case share:
			return formatNumber(value.Shift(2), 1) + "%"
		case growth:
			return formatSigned(value.Shift(2), 1) + "%"
		case exchange:
			return formatNumber(value, 8)
		default:
			return formatMoney(value)
		}
	default:
		return fmt.Sprint(value)
	}
}

// csv writes the table for programs, and so that a spreadsheet runs none of its text.
func (t *table) csv() ([]byte, error) {
	var content bytes.Buffer
	out := csv.NewWriter(&content)
	record := make([]string, len(t.columns))
	for i, c := range t.columns {
		record[i] = c.name
	}
	_ = out.Write(record) // Error reports it below.
	for _, row := range t.rows {
		for i, cell := range row {
			switch value := cell.(type) {
			case time.Time:
				record[i] = value.Format(time.DateOnly)
			case decimal.Decimal:
				if record[i] = value.StringFixed(2); t.columns[i].kind == exchange {
					record[i] = value.String()
				}
			default:
				record[i] = render.SpreadsheetText(text.format(cell))
			}
		}
		_ = out.Write(record)
	}
	out.Flush()
	return content.Bytes(), out.Error()
}

// listed names the first few of many things.
func listed(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %s more", strings.Join(names[:most], ", "), humanize.Comma(int64(len(names)-most)))
}
