package report

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/shopspring/decimal"
	"github.com/xuri/excelize/v2"
)

var numberFormats = map[kind]string{
	text: "@", id: "@", verdict: "@", date: "yyyy-mm-dd", count: "#,##0", money: "#,##0.00", figure: "#,##0.00",
	change: "+#,##0.00;-#,##0.00;0.00", share: "0.0%", growth: "+0.0%;-0.0%;0.0%", exchange: "0.00000000",
}

// look is what a cell is, beyond its kind.
type look int

const (
	plain look = iota
	heading
	summed
	titled
	alerting
)

const (
	inkColour   = "12344D"
	alertColour = "A3400B"
	// sheetRows leaves room for a header and a total within a sheet's limit.
	sheetRows = excelize.TotalRows - 2
)

// workbook keeps the first error, so that the code which lays out sheets needs no error handling.
type workbook struct {
	*excelize.File
	styles map[[2]int]int
	err    error
}

func (s *statement) workbook(o outline, lines, journal *table) ([]byte, error) {
	w := &workbook{File: excelize.NewFile(), styles: map[[2]int]int{}}
	w.check(w.SetDocProps(&excelize.DocProperties{Title: s.title(), Creator: "Tributary", Created: startOf(s.period.Name).Format(time.RFC3339)}))
	w.addSummary(s, o)
	for _, t := range slices.Concat(
		[]*table{o.assurance[0], lines, journal, o.drivers, o.tables, s.dayTable()}, o.actions, []*table{s.consumerTable()}, o.assurance[1:],
	) {
		w.addTable(t)
	}
	content, err := w.WriteToBuffer()
	if err := errors.Join(w.err, err, w.Close()); err != nil {
		return nil, err
	}
	return sortedZip(content.Bytes())
}

func (w *workbook) check(err error) {
	if w.err == nil {
		w.err = err
	}
}

func (w *workbook) addSummary(s *statement, o outline) {
	const name = "Summary"
	w.check(w.SetSheetName("Sheet1", name))
	w.check(w.SetSheetView(name, 0, &excelize.ViewOptions{ShowGridLines: new(false)}))
	rows := [][]any{{w.cell(s.title(), text, titled)}}
	for _, remark := range append(o.warnings, o.remarks...) {
		rows = append(rows, []any{remark})
	}
	rows = append(rows, nil)
	for _, h := range o.headlines {
		rows = append(rows, []any{w.cell(h.label, text, plain), w.cell(h.value, h.kind, plain), w.cell(h.detail, text, plain)})
	}
	for _, t := range []*table{o.brands.copyWithout("Cost centre"), o.kinds.copyWithout("What it is")} {
		if len(t.rows) > 0 {
			rows = append(rows, nil, w.header(t))
			for _, row := range t.rows {
				rows = append(rows, w.cells(t, row, plain))
			}
			rows = append(rows, w.cells(t, t.sum("Total", t.rows), summed))
		}
	}
	if sheet := w.stream(name, []float64{30, 20, 12, 20, 20, 12}); sheet != nil {
		for i, row := range rows {
			w.check(sheet.SetRow(fmt.Sprint("A", i+1), row))
		}
		w.check(sheet.Flush())
	}
}

// addTable goes on in a further sheet when one is full.
func (w *workbook) addTable(t *table) {
	for first := 0; first < len(t.rows); first += sheetRows {
		name, rows := t.sheet, t.rows[first:min(first+sheetRows, len(t.rows))]
		if first > 0 {
			name = fmt.Sprint(name, " ", first/sheetRows+1)
		}
		_, err := w.NewSheet(name)
		w.check(err)
		corner, err := excelize.CoordinatesToCellName(len(t.columns), len(rows)+1)
		w.check(err)
		w.check(w.AutoFilter(name, "A1:"+corner, nil))
		w.check(w.SetDefinedName(&excelize.DefinedName{Name: "_xlnm.Print_Titles", RefersTo: "'" + name + "'!$1:$1", Scope: name}))
		sheet := w.stream(name, t.widths())
		if sheet == nil {
			return
		}
		w.check(sheet.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}))
		w.check(sheet.SetRow("A1", w.header(t), excelize.RowOpts{Height: 30})) // The filter's buttons go below the names.
		for i, row := range rows {
			w.check(sheet.SetRow(fmt.Sprint("A", i+2), w.cells(t, row, plain)))
		}
		if t.totals {
			w.check(sheet.SetRow(fmt.Sprint("A", len(rows)+2), w.cells(t, t.sum("Total", rows), summed)))
		}
		w.check(sheet.Flush())
	}
}

// stream starts a sheet that prints one page wide.
func (w *workbook) stream(name string, widths []float64) *excelize.StreamWriter {
	const a4 = 9
	w.check(w.SetSheetProps(name, &excelize.SheetPropsOptions{FitToPage: new(true)}))
	w.check(w.SetPageLayout(name, &excelize.PageLayoutOptions{Size: new(a4), Orientation: new("landscape"), FitToWidth: new(1), FitToHeight: new(0)}))
	sheet, err := w.NewStreamWriter(name)
	if w.check(err); err != nil {
		return nil
	}
	for i, width := range slices.Backward(widths) { // Each goes in front of those before it.
		w.check(sheet.SetColWidth(i+1, i+1, width))
	}
	return sheet
}

func (t *table) widths() []float64 {
	const sampled, widest, margin = 300, 70, 4
	// A number that doesn't fit shows as ###, and the total is usually the longest.
	rows := append([][]any{t.sum("", t.rows)}, t.rows[:min(len(t.rows), sampled)]...)
	widths := make([]float64, len(t.columns))
	for i, c := range t.columns {
		width := len(c.name)
		for _, row := range rows {
			width = max(width, utf8.RuneCountInString(c.kind.format(row[i])))
		}
		widths[i] = float64(min(max(width, 10)+margin, widest))
	}
	return widths
}

func (w *workbook) header(t *table) []any {
	cells := make([]any, len(t.columns))
	for i, c := range t.columns {
		cells[i] = w.cell(c.name, c.kind, heading)
	}
	return cells
}

func (w *workbook) cells(t *table, row []any, l look) []any {
	cells := make([]any, len(row))
	for i, value := range row {
		if l != plain || value != nil && value != "" {
			cells[i] = w.cell(value, t.columns[i].kind, l)
		}
	}
	return cells
}

// cell writes text as a string, which no spreadsheet evaluates.
func (w *workbook) cell(value any, k kind, l look) excelize.Cell {
	switch typed := value.(type) {
	case decimal.Decimal:
		if k == money || k == change || k == figure {
			typed = typed.Round(2)
		}
		// A spreadsheet has only floats. The file gets the shortest digits that give this one: the decimal's own.
		value = typed.InexactFloat64()
	case alert:
		value, l = string(typed), alerting
	case link, bool:
		value = k.format(typed)
	}
	return excelize.Cell{StyleID: w.style(k, l), Value: value}
}

func (w *workbook) style(k kind, l look) int {
	key := [2]int{int(k), int(l)}
	if index, ok := w.styles[key]; ok {
		return index
	}
	style := &excelize.Style{
		CustomNumFmt: new(numberFormats[k]), Font: &excelize.Font{Family: "Calibri", Size: 11, Bold: l != plain},
		Alignment: &excelize.Alignment{Horizontal: "left", Vertical: "top", Indent: 1},
	}
	if k.isNumber() {
		style.Alignment = &excelize.Alignment{Horizontal: "right", Vertical: "top"}
	}
	switch l {
	case heading:
		style.Font.Color, style.Fill = "FFFFFF", excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{inkColour}}
	case summed:
		style.Border = []excelize.Border{{Type: "top", Style: 1, Color: inkColour}}
	case titled:
		style.Font.Size, style.Font.Color, style.Alignment = 15, inkColour, nil
	case alerting:
		style.Font.Color = alertColour
	}
	index, err := w.NewStyle(style)
	w.check(err)
	w.styles[key] = index
	return index
}

// sortedZip puts the sheets in order; excelize writes them in that of a map.
func sortedZip(content []byte) ([]byte, error) {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, err
	}
	var sorted bytes.Buffer
	out := zip.NewWriter(&sorted)
	for _, file := range slices.SortedFunc(slices.Values(archive.File), func(a, b *zip.File) int { return strings.Compare(a.Name, b.Name) }) {
		err = errors.Join(err, out.Copy(file))
	}
	err = errors.Join(err, out.Close())
	return sorted.Bytes(), err
}
