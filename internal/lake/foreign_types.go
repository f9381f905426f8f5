package lake

import (
	"fmt"
	"strings"

	"github.com/apache/iceberg-go"

	"tributary/internal/duck"
)

// Column is a column of another engine's table, or a part of one.
type Column struct {
	ID       int // It survives a rename.
	Name     string
	Type     string // Iceberg's name for it; for a nested one just struct, list or map.
	DuckType string
	Required bool
	Parts    []Column // A struct's fields, a list's element, or a map's key and value.
}

// Columns returns one of the table's schemas: CurrentSchema, or SchemaOf a snapshot.
func (t *ForeignTable) Columns(schemaID int) ([]Column, error) {
	for _, schema := range t.table.Metadata().Schemas() {
		if schema.ID == schemaID {
			return columnsOf(schema.Fields()), nil
		}
	}
	return nil, fmt.Errorf("the table no longer has schema %d", schemaID)
}

var foreignTypes = map[string]string{
	"boolean": "BOOLEAN", "int": "INTEGER", "long": "BIGINT", "float": "FLOAT", "double": "DOUBLE", "date": "DATE", "time": "TIME",
	"timestamp": "TIMESTAMP", "timestamptz": "TIMESTAMPTZ", "timestamp_ns": "TIMESTAMP_NS", "timestamptz_ns": "TIMESTAMPTZ",
	"string": "VARCHAR", "uuid": "UUID", "variant": "VARIANT", "unknown": "VARCHAR",
}

func columnsOf(fields []iceberg.NestedField) []Column {
	columns := make([]Column, len(fields))
	for i, field := range fields {
		c := Column{ID: field.ID, Name: field.Name, Type: field.Type.String(), Required: field.Required}
		if nested, ok := field.Type.(iceberg.NestedType); ok {
			c.Type, c.Parts = field.Type.Type(), columnsOf(nested.Fields())
		}
		switch field.Type.(type) {
		case *iceberg.ListType:
			c.DuckType = c.Parts[0].DuckType + "[]"
		case *iceberg.MapType:
			c.DuckType = "MAP(" + c.Parts[0].DuckType + ", " + c.Parts[1].DuckType + ")"
		case *iceberg.StructType:
			members := make([]string, len(c.Parts))
			for i, part := range c.Parts {
				members[i] = duck.Identifier(part.Name) + " " + part.DuckType
			}
			c.DuckType = "STRUCT(" + strings.Join(members, ", ") + ")"
		case iceberg.DecimalType:
			c.DuckType = duckType(field.Type)
		default:
			if c.DuckType = foreignTypes[c.Type]; c.DuckType == "" {
				c.DuckType = "BLOB"
			}
		}
		columns[i] = c
	}
	return columns
}
