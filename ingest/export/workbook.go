package export

import (
	"errors"
	"io"

	"github.com/xuri/excelize/v2"
)

// mostWorkbookBytes bounds a workbook once unpacked; a sheet's million rows fit.
const mostWorkbookBytes = 2 << 30

// readWorkbook reads every sheet that has the layout's header. A row's line is its number in its sheet.
func (b *builder) readWorkbook(content io.Reader, scratch string) (err error) {
	// Raw values have every decimal, and dates as day numbers, whatever the cell's format.
	raw := excelize.Options{RawCellValue: true, UnzipSizeLimit: mostWorkbookBytes, TmpDir: scratch}
	book, err := excelize.OpenReader(content, raw)
	if err != nil {
		return &Error{1, "the file is a ZIP archive, but no XLSX workbook that can be read: " + err.Error()}
	}
	defer func() { err = errors.Join(err, book.Close()) }()
	if properties, err := book.GetWorkbookProps(); err == nil && properties.Date1904 != nil && *properties.Date1904 {
		return &Error{1, "the workbook counts dates from 1904: save it with the 1900 date system, or as CSV"}
	}
	b.survey.Typed = true
	found := false
	for _, sheet := range book.GetSheetList() {
		rows, err := book.Rows(sheet)
		if err != nil {
			return b.unreadable(err)
		}
		hadHeader, err := b.readSheet(rows, raw)
		if err := errors.Join(err, rows.Error(), rows.Close()); err != nil {
			return err
		}
		found = found || hadHeader
	}
	if !found {
		return &Error{1, "no sheet has a header row that names the columns" + b.layout.advice()}
	}
	return nil
}

func (b *builder) readSheet(rows *excelize.Rows, raw excelize.Options) (hadHeader bool, err error) {
	var h *header
	for line := int64(1); rows.Next() && (h != nil || line <= headerLines); line++ {
		cells, err := rows.Columns(raw)
		switch {
		case err != nil:
			return false, b.unreadable(err)
		case h == nil && b.isHeader(b.knownIn(cells)):
			h, err = b.header(line, cells)
		case h != nil && !h.skips(cells):
			err = b.addCells(h, line, cells)
		}
		if err != nil {
			return true, err
		}
	}
	return h != nil, nil
}
