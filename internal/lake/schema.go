package lake

import (
	"fmt"
	"strings"

	"github.com/apache/iceberg-go"

	"tributary/internal/duck"
)

// Definition describes a table to write.
type Definition struct {
	Name          string // namespace.table
	Comment       string
	Columns       []duck.Column
	Meanings      map[string]string // By column.
	PartitionedBy string            // A text column, or empty.
}

var primitives = map[string]iceberg.Type{
	"BOOLEAN":   iceberg.PrimitiveTypes.Bool,
	"INTEGER":   iceberg.PrimitiveTypes.Int32,
	"BIGINT":    iceberg.PrimitiveTypes.Int64,
	"DOUBLE":    iceberg.PrimitiveTypes.Float64,
	"VARCHAR":   iceberg.PrimitiveTypes.String,
	"DATE":      iceberg.PrimitiveTypes.Date,
	"TIMESTAMP": iceberg.PrimitiveTypes.Timestamp,

	"TIMESTAMP WITH TIME ZONE": iceberg.PrimitiveTypes.TimestampTz,
}

// schema makes every column optional: DuckDB's Parquet can't fill a required
// one, so the models' checks guard against nulls instead.
func (d Definition) schema() (*iceberg.Schema, error) {
	fields := make([]iceberg.NestedField, len(d.Columns))
	for i, column := range d.Columns {
		kind, ok := icebergType(column.Type, len(d.Columns)+i+1)
		if !ok {
			return nil, fmt.Errorf("%s.%s is %s, which the lake doesn't store: cast it", d.Name, column.Name, column.Type)
		}
		fields[i] = iceberg.NestedField{ID: i + 1, Name: column.Name, Type: kind, Doc: d.Meanings[column.Name]}
	}
	return iceberg.NewSchema(0, fields...), nil
}

func icebergType(name string, elementID int) (iceberg.Type, bool) {
	if element, ok := strings.CutSuffix(name, "[]"); ok {
		kind, ok := primitives[element]
		return &iceberg.ListType{ElementID: elementID, Element: kind}, ok
	}
	var precision, scale int
	if _, err := fmt.Sscanf(name, "DECIMAL(%d,%d)", &precision, &scale); err == nil {
		return iceberg.DecimalTypeOf(precision, scale), true
	}
	kind, ok := primitives[name]
	return kind, ok
}

func duckType(kind iceberg.Type) string {
	switch kind := kind.(type) {
	case *iceberg.ListType:
		return duckType(kind.Element) + "[]"
	case iceberg.DecimalType:
		return fmt.Sprintf("DECIMAL(%d,%d)", kind.Precision(), kind.Scale())
	}
	for name, primitive := range primitives {
		if primitive.Equals(kind) {
			return name
		}
	}
	return kind.String()
}

// eachField joins one piece of SQL per column.
func eachField(schema *iceberg.Schema, piece func(name string, field iceberg.NestedField) string) string {
	pieces := make([]string, schema.NumFields())
	for i, field := range schema.Fields() {
		pieces[i] = piece(duck.Identifier(field.Name), field)
	}
	return strings.Join(pieces, ", ")
}

// fieldIDs takes the ids from the table as loaded, since creating it renumbers them.
func fieldIDs(schema *iceberg.Schema) string {
	return "{" + eachField(schema, func(name string, field iceberg.NestedField) string {
		if list, ok := field.Type.(*iceberg.ListType); ok {
			return fmt.Sprintf("%s: {__duckdb_field_id: %d, element: %d}", name, field.ID, list.ElementID)
		}
		return fmt.Sprintf("%s: %d", name, field.ID)
	}) + "}"
}
