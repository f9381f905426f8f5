package export

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
)

// headerLines is how far below titles and notes the header may stand.
const headerLines = 50

// splitter cuts CSV text into records.
type splitter interface {
	Read() ([]string, error)
	InputOffset() int64
}

func standardSplitter(r io.Reader, separator rune) splitter {
	reader := csv.NewReader(r)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = separator, -1, true
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

// opening is where a CSV file's rows begin.
type opening struct {
	separator rune
	names     []string
	line      int64 // Lines before the first row.
	offset    int
}

func (b *builder) readCSV(text io.Reader, sample string) error {
	open, found := b.findHeader(sample)
	if !found && b.layout.Positional == nil {
		return &Error{1, "no header row names the columns" + b.layout.advice()}
	}
	if !found {
		open = b.findFirstRow(sample)
	}
	h, err := b.header(open.line, open.names)
	if err != nil {
		return err
	}
	if !found {
		h.fewest = b.layout.Fewest
	}
	b.survey.Semicolons = open.separator == ';'
	if _, err := io.CopyN(io.Discard, text, int64(open.offset)); err != nil {
		return b.unreadable(err)
	}
	split := chooseSplitter(h, sample[open.offset:], open.separator, len(sample) == sampleBytes)
	recorded := &tape{source: text}
	return b.readRecords(h, split(recorded, open.separator), recorded, open.line+1)
}

func (b *builder) readRecords(h *header, records splitter, recorded *tape, line int64) error {
	for {
		cells, err := records.Read()
		raw := recorded.take(records.InputOffset())
		text := bytes.TrimLeft(raw, "\r\n")
		first := line + newlines(raw[:len(raw)-len(text)])
		line += newlines(raw)

		var quoting *csv.ParseError
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.As(err, &quoting):
			err = b.rejectLines(first, string(text))
		case err != nil:
			return b.unreadable(err)
		case h.skips(cells):
		case !h.fits(cells):
			err = b.reject(first, string(text), fmt.Sprintf("the row has %d fields, not %d", len(cells), h.fewest))
		default:
			err = b.addCells(h, first, cells)
		}
		if err != nil {
			return err
		}
	}
}

// rejectLines counts each line as a bad row, since an open quote may have swallowed many.
func (b *builder) rejectLines(line int64, text string) error {
	for raw := range strings.Lines(text) {
		if err := b.reject(line, raw, "a quote is left open, or stands inside a field"); err != nil {
			return err
		}
		line++
	}
	return nil
}

func newlines(text []byte) int64 { return int64(bytes.Count(text, []byte{'\n'})) }

var separators = []rune{',', ';', '\t', '|'}

// findHeader picks the line and separator that name most of the layout's columns.
func (b *builder) findHeader(sample string) (best opening, found bool) {
	most, at := 0, opening{}
	for line := range strings.Lines(sample) {
		if at.line++; at.line > headerLines {
			break
		}
		at.offset += len(line)
		for _, at.separator = range separators {
			at.names, _ = standardSplitter(strings.NewReader(line), at.separator).Read()
			// Width settles it for the rates, whose only known column is the date.
			if count := b.knownIn(at.names); count > most || count == most && len(at.names) > len(best.names) {
				best, most = at, count
			}
		}
	}
	return best, b.isHeader(most)
}

// knownIn counts the layout's columns among names.
func (b *builder) knownIn(names []string) int {
	known := map[*node]bool{nil: true}
	for _, name := range names {
		known[b.root.child(name)] = true
	}
	return len(known) - 1
}

func (b *builder) isHeader(known int) bool { return known >= max(1, min(3, b.layout.needed())) }

func (l Layout) needed() (count int) {
	for _, column := range l.Columns {
		if column.Need != Optional {
			count++
		}
	}
	return count
}

// findFirstRow skips to the first line that starts with a time.
func (b *builder) findFirstRow(sample string) opening {
	open := opening{separator: ',', names: b.layout.Positional}
	for line := range strings.Lines(sample) {
		start := strings.TrimLeft(line, `" `)
		if at := strings.IndexAny(start, string(separators)); at > 0 && '0' <= start[0] && start[0] <= '9' {
			open.separator = rune(start[at])
			return open
		}
		open.line++
		open.offset += len(line)
	}
	return opening{separator: ',', names: b.layout.Positional}
}

// chooseSplitter takes backslashes as escapes only where that mends every row of the sample.
func chooseSplitter(h *header, sample string, separator rune, cutOff bool) func(io.Reader, rune) splitter {
	tolerated := 0
	if cutOff {
		tolerated = 1
	}
	if strings.Contains(sample, `\`) &&
		misfits(h, standardSplitter(strings.NewReader(sample), separator)) > tolerated &&
		misfits(h, backslashSplitter(strings.NewReader(sample), separator)) <= tolerated {
		return backslashSplitter
	}
	return standardSplitter
}

// misfits counts the rows of a sample that a splitter gets wrong.
func misfits(h *header, records splitter) (count int) {
	for {
		cells, err := records.Read()
		if errors.Is(err, io.EOF) {
			return count
		}
		if err != nil || !h.skips(cells) && !h.fits(cells) {
			count++
		}
	}
}
