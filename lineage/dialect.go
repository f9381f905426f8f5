package lineage

import (
	"strings"
	"unicode/utf8"
)

// Dialect states how one engine's SQL differs from the shared grammar.
type Dialect struct {
	Name string

	aliases       []string
	nameCase      nameCase
	features      feature
	valuesColumns numbering
}

// numbering is how an engine names the columns of VALUES.
type numbering struct {
	prefix string
	first  int
}

// nameCase is an engine's rule for telling two spellings of a name apart.
type nameCase uint8

const (
	ignoresCase  nameCase = iota // Quoted or not.
	foldsToLower                 // Quoted names keep their case.
	foldsToUpper                 // Quoted names keep their case.
	keepsTableCase
)

// feature is one way in which dialects differ.
type feature uint64

const (
	// Lexical.
	backtickNames       feature = 1 << iota // `name`, and then "text" is a string.
	backslashEscapes                        // 'it\'s'.
	escapeStrings                           // E'it\'s'.
	rawEndsAtQuote                          // r'\' is a whole string.
	tripleQuotes                            // '''text'''.
	hashComments                            // # comment.
	slashComments                           // // comment.
	nestedComments                          // /* /* */ */.
	stages                                  // @stage/path and file:///path.
	customOperators                         // Any run of operator characters is one.
	digitsMayStartNames                     // 1st_place.
	dashedNames                             // my-project.dataset.table.

	// Grammar.
	colonPaths      // payload:customer.id.
	arrowLambdas    // x -> x + 1, where others have a JSON operator.
	trailingCommas  // SELECT a, FROM t.
	pipes           // FROM t |> WHERE a.
	fromFirst       // FROM t SELECT a.
	prefixAliases   // SELECT total: a + b.
	selectInto      // SELECT ... INTO names a new table, not variables.
	nameFunctions   // IDENTIFIER('a.b').
	declareSections // One DECLARE introduces many variables.
	topClause       // SELECT TOP 10.

	// Minor forms that one engine alone has, and that would be ambiguous in the others.
	googleForms
	snowflakeForms
	sparkForms
	postgresForms
	trinoForms
	duckForms

	// Meaning.
	lateralAliases     // A select item may use an earlier one's alias.
	bareDateParts      // DATEADD(day, ...) names a unit, not a column.
	rowValues          // A table's alias stands for its whole row.
	structFields       // column.field needs no parentheses.
	arrayPathTables    // FROM t, t.items.
	useNamesDatabase   // USE x sets the database rather than the schema.
	renameLeavesSchema // An unqualified new name is in the session's schema.
	implicitRecursion  // A CTE may refer to itself without RECURSIVE.
	implicitLateral    // A subquery in FROM sees the tables before it.
	usingKeepsPlace    // A USING column stays where the left side had it.
	callsNameOutputs   // SELECT count(*) has a column named count.
	numberedColumns    // $1 is a table's first column, not a parameter.
	quotedPivotNames   // PIVOT names a column 'q1', with the quotes.
	pivotPrefixes      // PIVOT names a column total_q1 rather than q1_total.
	listsInSearchPath  // SET search_path = 'a,b' names two schemas.
)

// The dialects.
var (
	BigQuery = &Dialect{
		Name:          "bigquery",
		valuesColumns: numbering{prefix: "f"},
		aliases:       []string{"bq", "googlesql"},
		nameCase:      keepsTableCase,
		features: backtickNames | backslashEscapes | tripleQuotes | hashComments | dashedNames |
			trailingCommas | pipes | fromFirst |
			bareDateParts | rowValues | structFields | arrayPathTables | pivotPrefixes | googleForms,
	}
	Snowflake = &Dialect{
		Name:          "snowflake",
		valuesColumns: numbering{prefix: "column", first: 1},
		nameCase:      foldsToUpper,
		features: backslashEscapes | slashComments | stages |
			colonPaths | arrowLambdas | trailingCommas | nameFunctions | declareSections | topClause |
			lateralAliases | bareDateParts | useNamesDatabase | renameLeavesSchema | implicitRecursion |
			numberedColumns | quotedPivotNames | snowflakeForms,
	}
	Databricks = &Dialect{
		Name:          "databricks",
		valuesColumns: numbering{prefix: "col", first: 1},
		aliases:       []string{"spark", "sparksql"},
		features: backtickNames | backslashEscapes | rawEndsAtQuote | nestedComments | digitsMayStartNames |
			colonPaths | arrowLambdas | pipes | fromFirst | nameFunctions |
			lateralAliases | bareDateParts | structFields | sparkForms,
	}
	Postgres = &Dialect{
		Name:          "postgres",
		valuesColumns: numbering{prefix: "column", first: 1},
		aliases:       []string{"postgresql", "pg"},
		nameCase:      foldsToLower,
		features: escapeStrings | nestedComments | customOperators |
			selectInto | declareSections |
			rowValues | callsNameOutputs | postgresForms,
	}
	Trino = &Dialect{
		Name:          "trino",
		valuesColumns: numbering{prefix: "_col"},
		aliases:       []string{"presto", "athena"},
		features:      arrowLambdas | structFields | trinoForms,
	}
	DuckDB = &Dialect{
		Name:          "duckdb",
		valuesColumns: numbering{prefix: "col"},
		features: escapeStrings | nestedComments | customOperators |
			arrowLambdas | trailingCommas | fromFirst | prefixAliases |
			lateralAliases | rowValues | structFields | implicitLateral | usingKeepsPlace | listsInSearchPath | duckForms,
	}
)

// DialectNamed finds a dialect by its name or a usual alias, in any case.
func DialectNamed(name string) (*Dialect, bool) {
	for _, d := range []*Dialect{BigQuery, Snowflake, Databricks, Postgres, Trino, DuckDB} {
		for _, known := range append([]string{d.Name}, d.aliases...) {
			if strings.EqualFold(name, known) {
				return d, true
			}
		}
	}
	return nil, false
}

func (d *Dialect) has(f feature) bool { return d.features&f != 0 }

// Stored gives the canonical spelling of one part of a table name as the engine
// stores and reports it, which is the same as if it were written in quotes.
func (d *Dialect) Stored(part string) string {
	switch d.nameCase {
	case ignoresCase:
		return strings.ToLower(part)
	case foldsToUpper:
		lower := strings.ToLower(part)
		switch {
		case part == strings.ToUpper(part):
			return lower
		case part == lower:
			return `"` + part + `"`
		}
	}
	return part
}

func isLowerASCII(text string) bool {
	for i := range len(text) {
		if c := text[i]; c-'A' <= 'Z'-'A' || c >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// StoredColumn is Stored for a column's name.
func (d *Dialect) StoredColumn(name string) string {
	if d.nameCase == foldsToLower || isLowerASCII(name) || d.nameCase == foldsToUpper && name != strings.ToUpper(name) {
		return name
	}
	return strings.ToLower(name)
}
