// Package metric compiles metrics written in the Apache Ossie format to SQL that
// gives the same cents on every engine. It runs nothing itself:
//
//	model, err := metric.Load("sales.yaml")
//	model = model.WithColumns(columns)         // Where the sources' types are at hand.
//	plan, err := model.Plan(request)
//	query, err := plan.SQL(dialect.Trino, bind) // Exact sums and counts, as text.
//	result, err := plan.Finish(rows)            // Divides and rounds, once.
//
// Models and plans never change, so goroutines may share them.
package metric

import (
	"fmt"

	"tributary/internal/dialect"
)

// Model is one file's datasets and metrics.
type Model struct {
	File        string
	Name        string
	Description string
	// Version is a hash of what the model means. Comments, descriptions, order and layout don't change it.
	Version    string
	Datasets   []*Dataset
	Dimensions []*Dimension // Every field of every dataset.
	Metrics    []*Metric

	catalog  *catalog
	columns  map[string][]Column
	compiled map[*formula]*compiled
	depth    int // Of the formulas being compiled.
}

// Dimension is a field to group or filter by.
type Dimension struct {
	Name        string // DATASET.FIELD
	Description string
	Type        dialect.Type
	IsTime      bool // It takes a Grain.
	Sources     []Source
	Refused     error // Why it can't be used, if so.
}

// Metric is a figure that can be asked for.
type Metric struct {
	Name        string
	Description string
	Expression  string // As written.
	Currency    string
	Sources     []Source // What its expression reads, through other metrics too.
	Tables      []string // Those of Sources, and those whose rows it counts.
	Dimensions  []string // The names of those that it can be grouped and filtered by.
	NeedsTime   bool     // It compares or accumulates periods, so a request must group by a time grain.
	Refused     error    // Why it can't be compiled, if so.
}

// Source is a column of a table, traced through a dataset's query if it has one.
// Column is "*" where any column of the table may be meant.
type Source struct{ Table, Column string }

// Column is a heading of a source or of a result.
type Column struct {
	Name     string
	Type     dialect.Type
	Size     dialect.Size // Of a source's decimal.
	IsMetric bool
}

// SourceColumn describes a column by its type's name in Iceberg, DuckDB or standard SQL.
func SourceColumn(name, typeName string) Column {
	return Column{Name: name, Type: dialect.TypeNamed(typeName), Size: dialect.SizeNamed(typeName)}
}

// Error is a fault in a model or a request, or the refusal of what can't be answered alike on every engine.
type Error struct {
	File   string // Empty for a fault in the request.
	Line   int
	Reason string
}

func (e *Error) Error() string {
	switch {
	case e.File == "":
		return e.Reason
	case e.Line == 0:
		return e.File + ": " + e.Reason
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Reason)
}

// KeyError says that the data breaks a key that the model declares, so that a figure would be inflated.
type KeyError struct {
	Dataset string
	Key     []string
}

func (e *KeyError) Error() string {
	return fmt.Sprintf("dataset %s has several rows for one value of its key %v, so figures would be counted more than once", e.Dataset, e.Key)
}
