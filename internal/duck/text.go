package duck

import (
	"fmt"
	"strings"

	"tributary/internal/dialect"
)

// Empty returns a query with the given columns and no rows.
func Empty(columns []Column) string {
	nulls := make([]string, len(columns))
	for i, column := range columns {
		nulls[i] = fmt.Sprintf("cast(null as %s) as %s", column.Type, Identifier(column.Name))
	}
	return "select " + strings.Join(nulls, ", ") + " where false"
}

// IsNested reports whether a type is a list, a struct or a map.
func IsNested(duckType string) bool {
	return strings.HasSuffix(duckType, "]") || strings.HasPrefix(duckType, "STRUCT") || strings.HasPrefix(duckType, "MAP")
}

// AsText casts an expression of a type to text, and a nested one to JSON.
func AsText(expression, duckType string) string {
	if IsNested(duckType) {
		expression = "to_json(" + expression + ")"
	}
	return "cast(" + expression + " as varchar)"
}

// Literal quotes text as a SQL string.
func Literal(text string) string { return dialect.DuckDB.Text(text) }

// Identifier quotes text as a SQL name.
func Identifier(text string) string { return dialect.DuckDB.Quote(text) }

// List writes texts as a SQL list.
func List(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = Literal(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

var unglob = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")

// Paths writes a list of files for a reader, which would take them as patterns.
func Paths(paths []string) string {
	exact := make([]string, len(paths))
	for i, path := range paths {
		exact[i] = unglob.Replace(path)
	}
	return List(exact)
}

// Confinement returns statements that leave a database no way to any file but these, for good.
func Confinement(files []string) string {
	return fmt.Sprintf(
		"set allowed_paths = list_concat(%s, %s)::varchar[]; set enable_external_access = false; set lock_configuration = true",
		List(files), Paths(files))
}
