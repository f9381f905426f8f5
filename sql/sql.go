// Package sql holds the models. A file's path names its table; docs/architecture.md
// describes the header.
package sql

import (
	"embed"
	"strings"

	"tributary/internal/dialect"
)

// Models is one file per table.
//
//go:embed */*.sql
var Models embed.FS

//go:embed helpers.duckdb.sql
var duckDBOnly string

// DuckDBHelpers defines what the models call where engines differ.
var DuckDBHelpers = func() string {
	var macros strings.Builder
	for _, helper := range dialect.DuckDB.Helpers() {
		macros.WriteString("create macro " + helper.Call + " as " + helper.Body + ";\n")
	}
	return macros.String() + duckDBOnly
}()
