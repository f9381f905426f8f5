// Package jsonl answers lineage requests, one JSON object to a line.
//
// A request has id, dialect and sql, and may have default_catalog, default_schema
// and schema, which maps table names to their columns. The answer is
//
//	{"id": "a", "reads": ["t"], "writes": ["u"], "error": null, "unresolved": [],
//	 "columns": [{"from": "t.x", "to": "u.y", "kind": "direct", "role": "copy"}]}
//
// Names in it are unquoted and in lower case.
package jsonl

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime"

	"tributary/lineage"
	"tributary/lineage/history"
)

const bufferSize = 64 << 10

// ballastSize spaces out garbage collections. Almost nothing outlives a request, so
// they would otherwise come every few dozen statements and take 40% of the time.
const ballastSize = 32 << 20

// Serve answers each line of in on out, until in ends. A line that can't be
// answered gets an answer with an error; only a failure to read or write stops it.
// Answers are flushed whenever input runs dry, so a caller may wait for each.
// dialect is for requests that name none.
func Serve(in io.Reader, out io.Writer, dialect string) error {
	reader, writer := bufio.NewReaderSize(in, bufferSize), bufio.NewWriterSize(out, bufferSize)
	defer runtime.KeepAlive(make([]byte, ballastSize))
	var line, answer []byte
	for {
		var readErr error
		line, readErr = readLine(reader, line[:0])
		if len(bytes.TrimSpace(line)) > 0 {
			var req request
			analysis, err := analyze(line, &req, dialect)
			answer = appendAnswer(answer[:0], req.ID, &analysis, err)
			if _, err := writer.Write(answer); err != nil {
				return fmt.Errorf("write answer: %w", err)
			}
		}
		if waiting, _ := reader.Peek(reader.Buffered()); bytes.IndexByte(waiting, '\n') < 0 {
			if err := writer.Flush(); err != nil {
				return fmt.Errorf("write answer: %w", err)
			}
		}
		if errors.Is(readErr, io.EOF) {
			return nil
		}
		if readErr != nil {
			return fmt.Errorf("read request: %w", readErr)
		}
	}
}

// readLine appends a line of any length.
func readLine(reader *bufio.Reader, line []byte) ([]byte, error) {
	for {
		piece, err := reader.ReadSlice('\n')
		line = append(line, piece...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

func analyze(line []byte, req *request, usualDialect string) (history.Analysis, error) {
	if err := req.decode(line); err != nil {
		return history.Analysis{}, fmt.Errorf("bad request: %w", err)
	}
	dialect, ok := lineage.DialectNamed(cmp.Or(req.Dialect, usualDialect))
	if !ok {
		return history.Analysis{}, fmt.Errorf("bad request: unknown dialect %q", req.Dialect)
	}
	if req.SQL == "" {
		return history.Analysis{}, errors.New("bad request: no sql")
	}
	source := history.Source{Dialect: dialect, Database: req.DefaultCatalog, Schema: req.DefaultSchema}
	return history.Analyze(req.SQL, &source, req.Schema)
}
