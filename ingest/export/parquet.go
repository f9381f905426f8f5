package export

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"tributary/internal/duck"
)

func (b *builder) readPackedParquet(content io.Reader, scratch string) (err error) {
	unpacked, err := os.CreateTemp(scratch, "*.parquet")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, unpacked.Close(), os.Remove(unpacked.Name())) }()
	if _, err := io.Copy(unpacked, content); err != nil {
		return b.unreadable(err)
	}
	return b.readParquet(unpacked.Name())
}

func (b *builder) readParquet(path string) (err error) {
	db, err := duck.Open(b.ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()

	from := fmt.Sprintf("from read_parquet(%s, hive_partitioning = false)", duck.Paths([]string{path}))
	columns, err := db.Describe(b.ctx, from)
	if err != nil {
		return b.unreadable(err)
	}
	names, casts := make([]string, len(columns)), make([]string, len(columns))
	cells, into := make([]string, len(columns)), make([]any, len(columns))
	for i, column := range columns {
		names[i], into[i] = column.Name, duck.Optional(&cells[i])
		casts[i] = duck.AsText(duck.Identifier(column.Name), column.Type)
		if column.Type == "BLOB" {
			casts[i] = "decode(" + duck.Identifier(column.Name) + ")" // Text that its writer didn't mark.
		}
	}
	h, err := b.header(1, names)
	if err != nil {
		return err
	}
	return db.Each(b.ctx, "select "+strings.Join(casts, ", ")+" "+from, into, func() error {
		return b.addCells(h, int64(b.rows)+1, cells)
	})
}
