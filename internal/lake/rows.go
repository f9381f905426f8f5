package lake

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/apache/iceberg-go"
)

// Row groups are the unit of both buffering here and parallel reading in DuckDB.
const (
	rowGroupBytes = 24 << 20
	rowGroupRows  = 100_000
	blockBytes    = 256 << 10
)

// RowWriter streams rows from Go into one data file of an unpartitioned draft,
// with no stop in DuckDB. Each row sets every column once, in the order of the
// definition.
type RowWriter struct {
	draft   *Draft
	path    string
	out     *os.File
	parquet *file.Writer
	columns []columnBuffer
	next    int
	block   []byte // Backs the latest texts.
	bytes   int
	rows    int
}

type columnBuffer struct {
	present []int16
	texts   []parquet.ByteArray
	numbers []int64
}

// NewRowWriter starts a file. Its rows join the draft on Close. Columns named in
// repetitive are dictionary-encoded.
func (d *Draft) NewRowWriter(repetitive ...string) (*RowWriter, error) {
	properties := []parquet.WriterProperty{
		parquet.WithCompression(compress.Codecs.Zstd), parquet.WithCompressionLevel(1),
		parquet.WithDictionaryDefault(false), parquet.WithStats(false),
	}
	for _, name := range repetitive {
		properties = append(properties, parquet.WithDictionaryFor(name, true), parquet.WithStatsFor(name, true))
	}
	nodes := make(schema.FieldList, len(d.definition.Columns))
	for i, column := range d.definition.Columns {
		field, _ := d.schema.FindFieldByName(column.Name)
		node, err := parquetNode(field)
		if err != nil {
			return nil, err
		}
		nodes[i] = node
	}
	root, err := schema.NewGroupNode("schema", parquet.Repetitions.Required, nodes, -1)
	if err != nil {
		return nil, err
	}
	w := &RowWriter{draft: d, path: d.newPath(), columns: make([]columnBuffer, len(nodes))}
	if w.out, err = os.Create(w.path); err != nil {
		return nil, err
	}
	w.parquet, err = file.NewParquetWriterWithError(w.out, root, file.WithWriterProps(parquet.NewWriterProperties(properties...)))
	if err != nil {
		return nil, errors.Join(err, w.out.Close())
	}
	return w, nil
}

func parquetNode(field iceberg.NestedField) (schema.Node, error) {
	var logical schema.LogicalType
	physical := parquet.Types.Int64
	switch field.Type.(type) {
	case iceberg.StringType:
		logical, physical = schema.StringLogicalType{}, parquet.Types.ByteArray
	case iceberg.Int64Type:
		logical = schema.NewIntLogicalType(64, true)
	case iceberg.TimestampType:
		logical = schema.NewTimestampLogicalType(false, schema.TimeUnitMicros)
	default:
		return nil, fmt.Errorf("can't stream column %s of type %s", field.Name, field.Type)
	}
	return schema.NewPrimitiveNodeLogical(field.Name, parquet.Repetitions.Optional, logical, physical, -1, int32(field.ID))
}

func (w *RowWriter) column(present int16) *columnBuffer {
	column := &w.columns[w.next]
	w.next++
	column.present = append(column.present, present)
	return column
}

// Text sets the next column. Empty text is NULL.
func (w *RowWriter) Text(value string) {
	if value == "" {
		w.column(0)
		return
	}
	if len(value) > cap(w.block)-len(w.block) {
		w.block = make([]byte, 0, max(len(value), blockBytes))
	}
	start := len(w.block)
	w.block, w.bytes = append(w.block, value...), w.bytes+len(value)
	column := w.column(1)
	column.texts = append(column.texts, w.block[start:])
}

// Integer sets the next column.
func (w *RowWriter) Integer(value int64) {
	column := w.column(1)
	column.numbers = append(column.numbers, value)
}

// Time sets the next column.
func (w *RowWriter) Time(value time.Time) { w.Integer(value.UnixMicro()) }

// EndRow finishes a row.
func (w *RowWriter) EndRow() error {
	w.next = 0
	w.rows++
	if w.bytes < rowGroupBytes && w.rows < rowGroupRows {
		return nil
	}
	return w.flush()
}

func (w *RowWriter) flush() error {
	if w.rows == 0 {
		return nil
	}
	group, err := w.parquet.AppendRowGroupChecked()
	if err != nil {
		return err
	}
	for i := range w.columns {
		column := &w.columns[i]
		chunk, err := group.NextColumn()
		if err != nil {
			return err
		}
		switch chunk := chunk.(type) {
		case *file.ByteArrayColumnChunkWriter:
			_, err = chunk.WriteBatch(column.texts, column.present, nil)
		case *file.Int64ColumnChunkWriter:
			_, err = chunk.WriteBatch(column.numbers, column.present, nil)
		}
		if err != nil {
			return err
		}
		*column = columnBuffer{column.present[:0], column.texts[:0], column.numbers[:0]}
	}
	err = group.Close()
	w.bytes, w.rows = 0, 0
	return err
}

// Close adds the rows to the draft.
func (w *RowWriter) Close() error {
	if err := errors.Join(w.flush(), w.parquet.Close()); err != nil {
		return err
	}
	if w.parquet.NumRows() > 0 {
		w.draft.include(w.path, "")
	}
	return nil
}

// Discard drops the rows.
func (w *RowWriter) Discard() error { return w.out.Close() }
