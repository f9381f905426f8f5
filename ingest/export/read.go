package export

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"tributary/ingest/value"
)

const (
	// MaxRowBytes bounds one row. Engines cut SQL at about a megabyte.
	MaxRowBytes = 64 << 20
	// sampleBytes is how much of a file is searched for its header and quoting.
	sampleBytes = 1 << 20
)

// Row is one record. It is valid only during the call that receives it.
type Row struct {
	Line    int64    // Where it starts; in Parquet, its number.
	Values  []string // By the layout's columns; empty is NULL.
	Extra   []byte   // The other values as a JSON object, or empty.
	Raw     string   // The text of a row that has a Problem.
	Problem string
}

// Error says why a whole file can't be read.
type Error struct {
	Line  int64
	Cause string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause) }

// File is an open export.
type File struct {
	Path    string
	Content io.Reader
	Scratch string // A folder for unpacking.
}

// Form is what reading a whole file tells of it.
type Form struct {
	value.Style
	// Header is its columns, one per line, in lower case and without punctuation.
	// JSON has none: a key may be missing because it is null.
	Header string
}

// Read calls visit with each row.
func Read(ctx context.Context, file File, layout Layout, visit func(*Row) error) (Form, error) {
	b := newBuilder(ctx, layout, visit)
	err := b.read(file)
	return Form{b.survey.Style(), strings.Join(b.columns, "\n")}, err
}

func (b *builder) read(file File) error {
	content := bufio.NewReader(file.Content)
	packed := startsWith(content, "\x1f\x8b")
	if packed {
		unpacked, err := gzip.NewReader(content)
		if err != nil {
			return b.unreadable(err)
		}
		content = bufio.NewReader(unpacked)
	}
	switch {
	case startsWith(content, "PAR1") && packed:
		return b.readPackedParquet(content, file.Scratch)
	case startsWith(content, "PAR1"):
		return b.readParquet(file.Path)
	case startsWith(content, "PK\x03\x04"):
		return b.readWorkbook(content, file.Scratch)
	}
	buffered := bufio.NewReaderSize(Text(content), sampleBytes)
	sample, err := buffered.Peek(sampleBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return b.unreadable(err)
	}
	var text io.Reader = buffered
	if endsLinesWithCR(sample) {
		text, sample = transform.NewReader(text, runes.Map(crToLF)), bytes.Map(crToLF, sample)
	}
	switch start := bytes.TrimSpace(sample); {
	case len(start) == 0:
		return nil
	case start[0] == '{' || start[0] == '[':
		return b.readJSON(text, start)
	default:
		return b.readCSV(text, string(sample))
	}
}

// Text reads UTF-8, or what a byte-order mark announces.
func Text(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

// endsLinesWithCR knows what a spreadsheet saves as Macintosh CSV.
func endsLinesWithCR(text []byte) bool {
	firstLine, _, _ := bytes.Cut(bytes.TrimSpace(text), []byte{'\n'})
	return bytes.ContainsRune(bytes.TrimSpace(firstLine), '\r')
}

func crToLF(r rune) rune {
	if r == '\r' {
		return '\n'
	}
	return r
}

func startsWith(r *bufio.Reader, magic string) bool {
	start, _ := r.Peek(len(magic))
	return string(start) == magic
}

var errLongRow = fmt.Errorf("a row is longer than %d MiB; is a quote left open?", MaxRowBytes>>20)

func (b *builder) unreadable(err error) error {
	cause := err.Error()
	if errors.Is(err, io.ErrUnexpectedEOF) {
		cause = "the file is cut off"
	}
	return &Error{b.row.Line + 1, cause}
}

// tape remembers the text that a decoder has taken but not yet finished with.
type tape struct {
	source io.Reader
	text   bytes.Buffer
	offset int64 // Of text in the stream.
}

func (t *tape) Read(p []byte) (int, error) {
	if t.text.Len() > MaxRowBytes {
		return 0, errLongRow
	}
	n, err := t.source.Read(p)
	t.text.Write(p[:n])
	return n, err
}

// take returns the text up to an offset, and forgets it at the next Read.
func (t *tape) take(offset int64) []byte {
	taken := t.text.Next(int(offset - t.offset))
	t.offset += int64(len(taken))
	return taken
}
