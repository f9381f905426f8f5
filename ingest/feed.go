// Package ingest brings exports into bronze, as they came. A package per engine
// says what its exports hold; sql/silver says what they mean.
package ingest

import (
	"cmp"
	"fmt"
	"strings"

	"tributary/ingest/export"
	"tributary/ingest/value"
	"tributary/internal/duck"
	"tributary/internal/lake"
	"tributary/lineage"
	"tributary/lineage/history"
)

// Engine is what Tributary needs to know of a query engine.
type Engine interface {
	Feeds() []Feed
	Dialect() *lineage.Dialect
	// Record reads the engine's own account of what a statement read and wrote.
	// The result may share memory with the arguments.
	Record(reads, writes string) history.Record
}

// Feed is one kind of export.
type Feed struct {
	export.Layout
	Name string // Its table in bronze.
	Key  string // The setting that names its files.
	// History marks rows about statements: a bad one is quarantined, where a
	// bad row of money stops the run.
	History bool
	// KeepsSingleRows marks a feed that also comes as one file of one row,
	// overwritten daily. Every version of such a file counts.
	KeepsSingleRows bool
	View            *View // Where a live source has it, if anywhere.
}

// Table is the feed's table in bronze.
func (f Feed) Table() string { return "bronze." + f.Name }

// Definition describes the feed's table: where each row came from, then its values as text.
func (f Feed) Definition() lake.Definition {
	columns := []duck.Column{
		{Name: "source", Type: "VARCHAR"}, {Name: "file", Type: "VARCHAR"}, {Name: "content_hash", Type: "VARCHAR"},
		{Name: "loaded_at", Type: "TIMESTAMP"}, {Name: "load_id", Type: "BIGINT"},
		{Name: "line", Type: "BIGINT"}, {Name: "position", Type: "BIGINT"},
	}
	for _, column := range f.Columns {
		columns = append(columns, duck.Column{Name: column.Name, Type: "VARCHAR"})
	}
	for _, name := range []string{"extra", "raw", "problem"} {
		columns = append(columns, duck.Column{Name: name, Type: "VARCHAR"})
	}
	return lake.Definition{Name: f.Table(), Columns: columns, Comment: "Every row of every file, as it came.", Meanings: map[string]string{
		"line":     "Where the row starts in its file.",
		"position": "The row's number in its file.",
		"extra":    "The other columns, as JSON.",
		"raw":      "The text of a row that could not be split into columns.",
		"problem":  "Why not.",
	}}
}

var casts = map[value.Kind]string{
	value.Number:  "try_cast(%s as decimal(38, 12))",
	value.Seconds: "try_cast(%s as decimal(38, 12))",
	value.Integer: "try_cast(%s as bigint)",
	value.Time:    "make_timestamp(try_cast(%s as bigint))",
	value.Date:    "try_cast(%s as date)",
	value.Month:   "%s",
}

// Typed returns the query that gives the feed's values their types, and each row
// its first problem. History is typed once, so only new files come through.
func (f Feed) Typed() string {
	var values, names, problems []string
	for _, column := range f.Columns {
		name, title := duck.Identifier(column.Name), duck.Literal(column.Title())
		names = append(names, name)
		if !column.Kind.Parsed() {
			values = append(values, "raws."+name)
		} else {
			arguments := fmt.Sprintf("'%s', raws.%s, loads.decimal_mark, loads.date_order, loads.timezone", column.Kind, name)
			values = append(values,
				fmt.Sprintf(casts[column.Kind], "plain_value("+arguments+")")+" as "+name,
				fmt.Sprintf("raws.%s as %s_text", name, column.Name))
			problems = append(problems, fmt.Sprintf(
				"when %s is null and %s_text is not null then %s || ' ' || value_problem('%s', %[2]s_text, decimal_mark, date_order, timezone)",
				name, column.Name, title, column.Kind))
		}
		if column.Need == export.Filled {
			problems = append(problems, fmt.Sprintf("when %s is null then %s || ' is empty'", name, title))
		}
	}
	wanted := "loads.counts"
	if f.History {
		wanted = "loads.is_new"
	}
	return fmt.Sprintf(`select source, load_id, path_rank, file, line, position, extra, %s,
    case when problem is not null then problem %s end as problem
from (
    select loads.source, loads.load_id, loads.path_rank, loads.file, loads.decimal_mark, loads.date_order, loads.timezone,
        raws.line, raws.position, raws.extra, raws.problem, %s
    from %s as raws
    join bronze.loads as loads on raws.load_id = loads.load_id
    where %s
) as parsed`, strings.Join(names, ", "), strings.Join(problems, " "), strings.Join(values, ", "), f.Table(), wanted)
}

var types = map[value.Kind]string{
	value.Number: "decimal(38, 12)", value.Seconds: "decimal(38, 12)", value.Integer: "bigint", value.Time: "timestamp", value.Date: "date",
}

// Unused is Typed for a feed that no source has, and takes no time to plan.
func (f Feed) Unused() string {
	columns := []duck.Column{
		{Name: "source", Type: "varchar"}, {Name: "load_id", Type: "bigint"}, {Name: "path_rank", Type: "integer"}, {Name: "file", Type: "varchar"},
		{Name: "line", Type: "bigint"}, {Name: "position", Type: "bigint"}, {Name: "extra", Type: "varchar"},
	}
	for _, column := range f.Columns {
		columns = append(columns, duck.Column{Name: column.Name, Type: cmp.Or(types[column.Kind], "varchar")})
	}
	return duck.Empty(append(columns, duck.Column{Name: "problem", Type: "varchar"}))
}

// Functions returns those that Typed calls.
func Functions() []duck.Function {
	plain := func(dst []byte, arguments []string) ([]byte, error) {
		style := value.Style{DecimalMark: value.Mark(arguments[2]), DateOrder: value.Order(arguments[3]), Zone: arguments[4]}
		return value.Append(dst, value.Kind(arguments[0]), arguments[1], style)
	}
	return []duck.Function{
		{Name: "plain_value", Arguments: 5, Append: func(dst []byte, arguments []string) []byte {
			if arguments[1] == "" {
				return dst
			}
			text, _ := plain(dst, arguments)
			return text
		}},
		{Name: "value_problem", Arguments: 5, Append: func(dst []byte, arguments []string) []byte {
			cause := "is out of range"
			if _, err := plain(nil, arguments); err != nil {
				cause = err.Error()
			}
			// A long value is SQL in the wrong column, and may hold literals.
			if len(arguments[1]) > 40 {
				return append(dst, cause...)
			}
			return fmt.Appendf(dst, "%q %s", arguments[1], cause)
		}},
		{Name: "chargeback_tags", Arguments: 3, Append: func(dst []byte, arguments []string) []byte {
			dst = appendTags(dst, arguments[0])
			if mentionsTag(arguments[2]) {
				dialect, _ := lineage.DialectNamed(arguments[1])
				dst = appendCommentTags(dst, dialect, arguments[2])
			}
			return dst
		}},
	}
}
