// Package dialect spells names, values, types and functions for each engine, so
// that they mean the same on all of them.
package dialect

import (
	"fmt"
	"strings"
)

// Dialect is one engine's SQL.
type Dialect string

// The dialects. Spark runs Databricks'.
const (
	DuckDB     Dialect = "duckdb"
	BigQuery   Dialect = "bigquery"
	Snowflake  Dialect = "snowflake"
	Databricks Dialect = "databricks"
	Trino      Dialect = "trino"
	Postgres   Dialect = "postgres"
)

// All lists the dialects.
var All = []Dialect{DuckDB, BigQuery, Snowflake, Databricks, Trino, Postgres}

// Named finds a dialect by its engine's name.
func Named(name string) (Dialect, error) {
	switch d := Dialect(strings.ToLower(name)); d {
	case DuckDB, BigQuery, Snowflake, Databricks, Trino, Postgres:
		return d, nil
	case "postgresql":
		return Postgres, nil
	case "spark":
		return Databricks, nil
	}
	return "", fmt.Errorf("unknown dialect %q: use duckdb, bigquery, snowflake, databricks, trino or postgres", name)
}

var backslashes = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`, "\r", `\r`)

// Quote spells a name exactly as given.
func (d Dialect) Quote(name string) string {
	switch d {
	case BigQuery:
		return "`" + strings.ReplaceAll(backslashes.Replace(name), "`", "\\`") + "`"
	case Databricks:
		return "`" + strings.ReplaceAll(name, "`", "``") + "`"
	default:
		return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
	}
}

// Name quotes a name that was written without quotes, in the case that the engine would give it.
func (d Dialect) Name(name string) string {
	switch d {
	case Snowflake:
		name = strings.ToUpper(name)
	case Postgres:
		name = strings.ToLower(name)
	}
	return d.Quote(name)
}

// Text spells a string.
func (d Dialect) Text(text string) string {
	switch {
	case d == Databricks: // Spark replaces ${name} before it parses.
		return "'" + strings.ReplaceAll(backslashes.Replace(text), "${", `$\173`) + "'"
	case d == BigQuery:
		return "'" + backslashes.Replace(text) + "'"
	case d == Snowflake:
		return "'" + strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), "'", "''") + "'"
	case d == Postgres && strings.Contains(text, `\`): // Whatever standard_conforming_strings says.
		return "E" + Snowflake.Text(text)
	default:
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
}
