package report

import (
	"bytes"
	"errors"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/shopspring/decimal"

	"tributary/chargeback"
)

var parquetTypes = map[string]arrow.DataType{
	"amount":      &arrow.Decimal128Type{Precision: 20, Scale: 2},
	"is_estimate": arrow.FixedWidthTypes.Boolean,
}

// lineTable is the reader's rows of gold.chargeback.
func (s *statement) lineTable() *table {
	t := &table{sheet: "Lines", columns: []column{
		{"period", text}, {"source", text}, {"brand", text}, {"category", text}, {"table_name", text}, {"item", text},
		{"amount", money}, {"currency", text}, {"corrects", text}, {"is_estimate", text},
	}}
	for _, l := range s.period.Lines {
		t.add(s.period.Name, l.Source, l.Brand, string(l.Category), l.Table, l.Item, l.Amount, s.period.Currency, l.Corrects, s.isEstimated(l))
	}
	return t
}

func (s *statement) isEstimated(line chargeback.Line) bool {
	return s.period.estimates[[2]string{line.Source, line.Corrects}]
}

// parquet writes the table of lines, with exact decimals and with empty text as null.
func (t *table) parquet() ([]byte, error) {
	fields := make([]arrow.Field, len(t.columns))
	for i, c := range t.columns {
		fields[i] = arrow.Field{Name: c.name, Type: arrow.BinaryTypes.String, Nullable: true}
		if other, ok := parquetTypes[c.name]; ok {
			fields[i].Type = other
		}
	}
	builder := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(fields, nil))
	defer builder.Release()
	for _, row := range t.rows {
		for i, cell := range row {
			switch field := builder.Field(i).(type) {
			case *array.Decimal128Builder:
				field.Append(decimal128.FromBigInt(cell.(decimal.Decimal).Shift(2).BigInt()))
			case *array.BooleanBuilder:
				field.Append(cell.(bool))
			case *array.StringBuilder:
				field.AppendValues([]string{cell.(string)}, []bool{cell != ""})
			}
		}
	}
	batch := builder.NewRecordBatch()
	defer batch.Release()

	var content bytes.Buffer
	properties := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy))
	writer, err := pqarrow.NewFileWriter(batch.Schema(), &content, properties, pqarrow.DefaultWriterProps())
	if err != nil {
		return nil, err
	}
	err = errors.Join(writer.Write(batch), writer.Close())
	return content.Bytes(), err
}
