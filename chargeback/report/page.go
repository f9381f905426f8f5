package report

import (
	"bytes"
	_ "embed" // The page's template and style.
	"html/template"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/shopspring/decimal"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string

	pageTemplate = template.Must(template.New("page").Parse(pageSource))
)

// A page shows only the first rows of a long table, so that it opens at once whatever the holding's size.
const (
	shownRows   = 8
	shownRoster = 100 // Of brands and bills, where each reader looks for one row.
)

type pageView struct {
	Title, Subject, Month, Status, Currency string
	Style                                   template.CSS
	Remarks, Warnings                       []string
	Headlines                               []headlineView
	Brands, Drivers, Kinds, Tables          *tableView
	Actions, Assurance                      []*tableView
	Daily                                   *dailyChart
	Flow                                    *flowChart
	Files                                   []cellView
	IsGroup                                 bool
}

type headlineView struct{ Label, Value, Detail string }

type tableView struct {
	Title, Note string
	Header      []cellView
	Rows        [][]cellView
	Rest, Total []cellView
}

type cellView struct {
	Class, Href string
	Parts       []string // A line may break between them.
	Bar         float64  // Percent of the cell's width.
}

func (s *statement) title() string {
	return "Data platform charges, " + monthName(s.period.Name) + ": " + s.subject()
}

func (s *statement) page(o outline) ([]byte, error) {
	p := s.period
	view := pageView{
		Title: s.title(), Subject: s.subject(), Month: monthName(p.Name), Status: p.status(), Currency: p.Currency,
		Style: template.CSS(pageStyle), Remarks: o.remarks, Warnings: o.warnings, IsGroup: s.isGroup(),
		Brands: o.brands.view(shownRoster), Drivers: o.drivers.view(shownRows), Kinds: o.kinds.view(shownRoster), Tables: o.tables.view(shownRows),
		Daily: s.dailyChart(), Flow: s.flowChart(),
	}
	for _, h := range o.headlines {
		view.Headlines = append(view.Headlines, headlineView{h.label, h.kind.format(h.value), h.detail})
	}
	for _, t := range o.actions {
		most := shownRows
		if t.sheet == "Budgets" {
			most = shownRoster
		}
		if len(t.rows) > 0 {
			view.Actions = append(view.Actions, t.view(most))
		}
	}
	for _, t := range o.assurance {
		view.Assurance = append(view.Assurance, t.view(shownRoster))
	}
	for _, file := range []link{{"Workbook", workbookFile}, {"Journal", journalFile}, {"Lines", linesFile}, {"Parquet", parquetFile}, {"FOCUS", focusFile}} {
		if s.isGroup() {
			file.path = path.Join(groupFolder, file.path)
		}
		view.Files = append(view.Files, text.view(file))
	}
	var content bytes.Buffer
	err := pageTemplate.Execute(&content, view)
	return content.Bytes(), err
}

// asides are the columns that a phone leaves out, by the table's sheet.
var asides = map[string][]string{
	"Brands":         {"Cost centre", "Share", "Last month", "Change %"},
	"Kinds":          {"What it is", "Share", "Last month", "Change %"},
	"Change":         {"Last month"},
	"Tables":         {"Kind", "Paid by"},
	"Reconciliation": {"As billed", "In", "Rate", "Bill", "True-ups", "Difference"},
	"Checks":         {"Where"},
	"Contracts":      {"Owner", "Checks passed"},
	"Freshness":      {"Engine", "Region"},
	"Budgets":        {"Budget", "Forecast", "Of budget"},
	"Unread":         {"Brand", "Last read", "Only for it", "Own cost", "Upstream"},
	"Unusual days":   {"Cost", "Usual", "Shape"},
	"Idle":           {"Busy", "Idle share"},
	"Recurring":      {"Source", "Shape", "Runs"},
	"Products":       {"Owner", "Paid by", "Consumers"},
}

// view is nil for a table with no rows.
func (t *table) view(most int) *tableView {
	if len(t.rows) == 0 {
		return nil
	}
	cells := func(row []any) (views []cellView) {
		for i, cell := range row {
			if views = append(views, t.columns[i].kind.view(cell)); slices.Contains(asides[t.sheet], t.columns[i].name) {
				views[i].Class += " aside"
			}
		}
		return views
	}
	view := &tableView{Title: t.title, Note: t.note, Header: cells(make([]any, len(t.columns)))}
	for i, c := range t.columns {
		view.Header[i].Parts = []string{c.name}
	}
	shown := t.rows
	if len(shown) > most+1 {
		shown = shown[:most]
		label := humanize.Comma(int64(len(t.rows)-most)) + " more in the workbook"
		rest := t.sum(label, t.rows[most:])
		if !t.totals {
			clear(rest[1:])
		}
		view.Rest = cells(rest)
	}
	for _, row := range shown {
		view.Rows = append(view.Rows, cells(row))
	}
	if t.totals && len(t.rows) > 1 {
		view.Total = cells(t.sum("Total", t.rows))
	}
	return view
}

// longName is the length from which a table's name may break at its dots.
const longName = 24

func (k kind) view(cell any) cellView {
	view := cellView{Parts: []string{k.format(cell)}}
	switch value := cell.(type) {
	case link:
		view.Href = (&url.URL{Path: value.path}).String()
	case alert:
		view.Class = "alert"
	case string:
		if k == verdict {
			view.Class = "good"
		} else if len(value) > longName {
			view.Class, view.Parts = "long", strings.SplitAfter(value, ".")
		}
	case decimal.Decimal:
		if k == share {
			view.Bar = tenths(min(max(value.InexactFloat64(), 0), 1) * 100)
		}
	}
	switch {
	case k.isNumber():
		view.Class = "number"
	case k == date:
		view.Class = "date"
	case k == id:
		view.Class = "id"
	}
	return view
}
