package export

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
)

// backslashes splits CSV in which a backslash escapes the next character, as
// Snowflake's COPY INTO and Spark write it by default.
type backslashes struct {
	text      *bufio.Reader
	separator byte
	offset    int64
}

func backslashSplitter(r io.Reader, separator rune) splitter {
	return &backslashes{text: bufio.NewReader(r), separator: byte(separator)}
}

func (s *backslashes) InputOffset() int64 { return s.offset }

func (s *backslashes) Read() ([]string, error) {
	var (
		cells           []string
		cell            []byte
		quoted, escaped bool
	)
	for start := s.offset; ; {
		c, err := s.text.ReadByte()
		switch {
		case errors.Is(err, io.EOF) && quoted:
			return nil, &csv.ParseError{Err: csv.ErrQuote}
		case errors.Is(err, io.EOF) && s.offset > start:
			return append(cells, string(cell)), nil
		case err != nil:
			return nil, err
		}
		s.offset++
		switch {
		case escaped && c == 'N' && len(cell) == 0:
			cell, escaped = append(cell, `\N`...), false
		case escaped:
			cell, escaped = append(cell, c), false
		case c == '\\':
			escaped = true
		case c == '"' && (quoted || len(cell) == 0):
			quoted = !quoted
		case c == s.separator && !quoted:
			cells, cell = append(cells, string(cell)), cell[:0]
		case c == '\n' && !quoted:
			return append(cells, string(cell)), nil
		default:
			cell = append(cell, c)
		}
	}
}
