// Package draft writes a first contract for a table.
package draft

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"tributary/internal/contract"
	"tributary/internal/lake"
)

// Table is what is known of a table.
type Table struct {
	Name             string // In full.
	Server           string // Its source or catalog.
	Database, Schema string
	Object           string
	Region           string
	Columns          []lake.Column // Those of a source's table have only names.
	Personal         []string      // In lower case.
}

type server struct {
	Server   string
	Type     string
	Database string `yaml:",omitempty"`
	Schema   string `yaml:",omitempty"`
}

type property struct {
	Name           string     `yaml:",omitempty"`
	LogicalType    string     `yaml:"logicalType,omitempty"`
	PhysicalType   string     `yaml:"physicalType,omitempty"`
	Required       bool       `yaml:",omitempty"`
	Classification string     `yaml:",omitempty"`
	Properties     []property `yaml:",omitempty"`
	Items          *property  `yaml:",omitempty"`
}

type term struct{ Property, Value string }

const toDo = `  # - {property: chargebackLabel, value: BRAND}
  # - {property: writerPrincipal, value: PRINCIPAL}
# Mark each personal column with "classification: pii", and add quality rules and slaProperties.
`

// Write writes a contract that the table meets as it is. The server's type is custom, which
// needs no address: its name is what ties it to the workspace.
func Write(out io.Writer, t Table) error {
	columns := properties(t.Columns)
	for i, column := range columns {
		if slices.Contains(t.Personal, strings.ToLower(column.Name)) {
			columns[i].Classification = "pii"
		}
	}
	terms := []term{{"dataClass", contract.RowLevel}}
	if t.Region != "" {
		terms = append(terms, term{"region", t.Region})
	}
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	err := encoder.Encode(struct {
		APIVersion                string `yaml:"apiVersion"`
		Kind, ID, Version, Status string
		Servers                   []server
		Schema                    []property
		Terms                     []term `yaml:"customProperties"`
	}{
		"v3.1.0", "DataContract", t.Name, "1.0.0", "draft", []server{{t.Server, "custom", t.Database, t.Schema}},
		[]property{{Name: t.Object, Properties: columns}}, terms,
	})
	if err = cmp.Or(err, encoder.Close()); err == nil {
		_, err = fmt.Fprint(out, toDo)
	}
	return err
}

var (
	// logicalTypes has none for bytes.
	logicalTypes = map[string]string{
		"boolean": "boolean", "int": "integer", "long": "integer", "float": "number", "double": "number", "decimal": "number",
		"date": "date", "time": "time", "timestamp": "timestamp", "timestamptz": "timestamp", "timestamp_ns": "timestamp",
		"timestamptz_ns": "timestamp", "string": "string", "uuid": "string", "struct": "object", "map": "object", "list": "array",
	}
	sqlNames = map[string]string{"long": "bigint", "list": "array"}
)

func properties(columns []lake.Column) (all []property) {
	for _, column := range columns {
		family, _, _ := strings.Cut(column.Type, "(")
		p := property{
			Name: column.Name, LogicalType: logicalTypes[family], Required: column.Required,
			PhysicalType: cmp.Or(sqlNames[column.Type], strings.ReplaceAll(column.Type, " ", "")),
		}
		switch parts := properties(column.Parts); column.Type {
		case "struct":
			p.Properties = parts
		case "list":
			p.Items, parts[0].Name = &parts[0], ""
		}
		all = append(all, p)
	}
	return all
}
