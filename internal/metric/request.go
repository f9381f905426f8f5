package metric

import (
	"strings"

	"tributary/internal/dialect"
)

// Request asks for metrics. Rows come sorted by By, with NULL last.
type Request struct {
	Metrics []string
	By      []Group
	Filters []Filter // All must hold.
	Limit   int      // The most rows that Finish and View give; 0 for all.
}

// Group is a dimension, and for a time its grain. A period is shown as its first day.
type Group struct {
	Field string // DATASET.FIELD
	Grain dialect.Grain
}

// ParseGroup reads DATASET.FIELD or DATASET.FIELD:GRAIN. Plan checks both parts.
func ParseGroup(text string) Group {
	field, grain, _ := strings.Cut(strings.TrimSpace(text), ":")
	return Group{field, dialect.Grain(strings.ToLower(grain))}
}

func (g Group) String() string {
	if g.Grain == "" {
		return g.Field
	}
	return g.Field + ":" + string(g.Grain)
}

// Filter keeps the rows whose field compares so with the values. Text is read as
// the field's type, where that is known. A date compares with a time's local day.
type Filter struct {
	Field    string // DATASET.FIELD
	Operator Operator
	Values   []dialect.Value
}

// Operator is a filter's comparison. As in SQL, NULL passes none but IsNull.
type Operator string

// In and NotIn take one value or more, IsNull and IsNotNull none, and the others one.
const (
	Equal          Operator = "="
	NotEqual       Operator = "!="
	Less           Operator = "<"
	LessOrEqual    Operator = "<="
	Greater        Operator = ">"
	GreaterOrEqual Operator = ">="
	In             Operator = "in"
	NotIn          Operator = "not in"
	IsNull         Operator = "is null"
	IsNotNull      Operator = "is not null"
)

// Operators lists them all.
var Operators = []Operator{Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual, In, NotIn, IsNull, IsNotNull}

// Bind gives the SQL that stands for one of Dataset.Tables in FROM, such as a
// name pinned to a snapshot or a query in brackets. An alias may follow it.
// A nil Bind leaves tables their names.
type Bind func(table string) (string, error)

// Rows are cells of exact text; nil is NULL.
type Rows = [][]*string

// Result has a column for each of a request's By, then one for each metric.
type Result struct {
	Columns []Column
	Rows    Rows
}
