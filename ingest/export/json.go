package export

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/tidwall/gjson"
)

// Exporters leave null keys out, so only in a file this long does a key that
// never appears prove a missing column.
const rowsToProveAbsence = 100

func (b *builder) readJSON(text io.Reader, start []byte) error {
	firstLine, _, _ := bytes.Cut(start, []byte{'\n'})
	var err error
	if start[0] == '[' || string(bytes.TrimSpace(firstLine)) == "{" {
		err = b.readJSONStream(text, start[0] == '[')
	} else {
		err = b.readJSONLines(text)
	}
	if err != nil || b.rows < rowsToProveAbsence {
		return err
	}
	return b.missing(1, func(column int) bool { return b.seen[column] })
}

// readJSONLines loses only its own row to a broken line.
func (b *builder) readJSONLines(text io.Reader) error {
	lines := bufio.NewScanner(text)
	lines.Buffer(make([]byte, sampleBytes), MaxRowBytes)
	for line := int64(1); lines.Scan(); line++ {
		if record := strings.TrimSpace(lines.Text()); record != "" {
			if err := b.addJSON(line, record); err != nil {
				return err
			}
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return b.unreadable(errLongRow)
	case err != nil:
		return b.unreadable(err)
	default:
		return nil
	}
}

// readJSONStream reads indented objects, or arrays of objects.
func (b *builder) readJSONStream(text io.Reader, inArrays bool) error {
	recorded := &tape{source: text}
	decoder := json.NewDecoder(recorded)
	line, open := int64(1), false
	for {
		var (
			record json.RawMessage
			err    error
		)
		if inArrays && (!open || !decoder.More()) {
			if _, err = decoder.Token(); err == nil {
				open = !open
				continue
			}
		} else {
			err = decoder.Decode(&record)
		}
		if errors.Is(err, io.EOF) && !open {
			return nil
		}
		line += newlines(recorded.take(decoder.InputOffset()))
		if err != nil {
			return brokenJSON(err, line, recorded.text.Bytes())
		}
		if err := b.addJSON(line-newlines(record), string(record)); err != nil {
			return err
		}
	}
}

func brokenJSON(err error, line int64, rest []byte) error {
	line += newlines(rest[:len(rest)-len(bytes.TrimLeft(rest, ", \t\r\n"))])
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return &Error{line, "the JSON is cut off"}
	}
	return &Error{line, "the record that starts here is not valid JSON: " + err.Error()}
}

func (b *builder) addJSON(line int64, record string) error {
	if record[0] != '{' || !gjson.Valid(record) {
		return b.reject(line, record, "the row is not a valid JSON object")
	}
	b.start(line)
	b.setObject(b.root, "", gjson.Parse(record))
	return b.finish()
}
