// Package chargeback turns one period's costs into what each brand pays: along
// lineage, then idle and overhead, then cents. docs/chargeback.md states the rule.
package chargeback

import "github.com/shopspring/decimal"

// Category says why a brand pays.
type Category string

// The categories.
const (
	Query    Category = "query"
	Product  Category = "product"
	Unread   Category = "unread"
	Shared   Category = "shared"
	Staging  Category = "staging"
	Idle     Category = "idle"
	Overhead Category = "overhead"
)

// Unallocated is the brand of cost that nobody claims.
const Unallocated = "unallocated"

// Period is all that is known of one month. Amounts are unrounded.
type Period struct {
	Bills        map[string]decimal.Decimal // By source.
	Costs        []Cost
	Residues     []Residue
	Reads        []Read
	Contracts    map[string]Terms  // By table.
	SourceBrands map[string]string // For sources that have one.
}

// Cost is what one runner's statements put into a table, or into none. Every
// runner that wrote a table in the period has one, if only of zero.
type Cost struct {
	Source, Pool, Runner string
	Table                string
	Amount               decimal.Decimal
}

// Residue is money that no statement took.
type Residue struct {
	Source   string
	Category Category // Idle or Overhead.
	Pool     string
	PoolName string
	Item     string // What the bill calls it.
	Brand    string // From the bill line's label.
	Amount   decimal.Decimal
}

// Read counts the days on which a runner read a table while writing another, or none.
type Read struct {
	Table, Runner, Written string
	Days                   int64
}

// Terms are a contract's.
type Terms struct {
	Brand   string // Its label's, if it has one.
	ByUsage bool
}

// Line is one charge.
type Line struct {
	Source   string
	Brand    string
	Category Category
	Table    string
	Item     string
	Amount   decimal.Decimal
}

// TableCost is what a table cost, from all sources.
type TableCost struct {
	Table      string
	Category   Category
	Builder    string
	Reads      int64
	Own, Total decimal.Decimal
}

// Divide returns the period's lines in cents, sorted, and its tables' costs. Each
// source's lines add up to its rounded bill, or Divide fails.
func Divide(p Period) ([]Line, []TableCost, error) {
	var lines []Line
	for _, cost := range p.Costs {
		if cost.Table == "" {
			lines = append(lines, Line{Source: cost.Source, Brand: cost.Runner, Category: Query, Amount: cost.Amount})
		}
	}
	tableLines, tables := flow(p)
	lines = append(append(lines, tableLines...), spreadResidues(p)...)
	rounded, err := roundLines(p.Bills, lines)
	return rounded, tables, err
}
