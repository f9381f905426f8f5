package render

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"tributary/internal/duck"
)

// ErrNotQuery refuses SQL that could change something.
var ErrNotQuery = errors.New("only one SELECT at a time can be run: the lake is read-only here")

// Query prints the result of one SELECT. DuckDB spells the values, so that
// decimals and 64-bit ids stay exact.
func Query(ctx context.Context, db *duck.DB, query, format string, out io.Writer) error {
	// The query function accepts nothing but a single SELECT.
	from := "from query(" + duck.Literal(query) + ")"
	described, err := db.Describe(ctx, from)
	if err != nil {
		if strings.Contains(err.Error(), "single SELECT") {
			return ErrNotQuery
		}
		cause, _, _ := strings.Cut(err.Error(), "\n\nLINE") // It would quote the wrapping.
		return errors.New(cause)
	}
	columns, casts := make([]Column, len(described)), make([]string, len(described))
	cells, into := make([]*string, len(described)), make([]any, len(described))
	for i, column := range described {
		nested := duck.IsNested(column.Type)
		columns[i] = Column{Name: column.Name, Numeric: !nested && isNumeric(column.Type), IsJSON: nested || column.Type == "BOOLEAN"}
		casts[i], into[i] = duck.AsText(fmt.Sprintf("#%d", i+1), column.Type), &cells[i]
	}
	rows, err := New(out, format, columns)
	if err != nil {
		return err
	}
	err = db.Each(ctx, "select "+strings.Join(casts, ", ")+" "+from, into, func() error { return rows.Row(cells...) })
	if err != nil {
		return err
	}
	return rows.Close()
}

func isNumeric(duckType string) bool {
	return strings.HasSuffix(duckType, "INT") || strings.HasSuffix(duckType, "INTEGER") ||
		strings.HasPrefix(duckType, "DECIMAL") || duckType == "DOUBLE" || duckType == "FLOAT"
}
