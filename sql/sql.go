// Package sql holds the models. A file's path names its table; docs/architecture.md
// describes the header.
package sql

import "embed"

// Models is one file per table.
//
//go:embed */*.sql
var Models embed.FS

// DuckDBHelpers defines what the models call where engines differ.
//
//go:embed helpers.duckdb.sql
var DuckDBHelpers string
