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
	TrueUp   Category = "true_up"
)

// Unallocated is the brand of cost that nobody claims.
const Unallocated = "unallocated"

// Period is all that is known of one month. Amounts are unrounded.
type Period struct {
	Bills        map[string]decimal.Decimal // By source.
	Costs        []Cost
	Residues     []Residue
	Reads        []Read
	Stored       []Stored          // For sources whose storage is divided by size.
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
	Brand   string `json:"brand,omitempty"` // Its label's, if it has one.
	ByUsage bool   `json:"by_usage,omitempty"`
}

// Line is one charge.
type Line struct {
	Source   string
	Brand    string
	Category Category
	Table    string
	Item     string
	Corrects string // The closed period of a true-up.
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

// Flow is a part of a table's total on its way to another table or to a brand.
// Without From, it is storage on its way into a table.
type Flow struct {
	Source, From string
	To, Brand    string
	Parts, Of    int64
	Amount       decimal.Decimal
}

// Result is a divided period.
type Result struct {
	Lines  []Line // In cents, sorted.
	Tables []TableCost
	Flows  []Flow
}

// Divide applies the rule. Each source's lines add up to its rounded bill, or it fails.
func Divide(p Period) (result Result, err error) {
	var lines []Line
	for _, cost := range p.Costs {
		if cost.Table == "" {
			lines = append(lines, Line{Source: cost.Source, Brand: cost.Runner, Category: Query, Amount: cost.Amount})
		}
	}
	var storage []Cost
	p.Residues, storage = placeStorage(p)
	tables := buildTables(p, storage)
	result.Flows, result.Tables = flow(tables, p.Contracts), summarise(tables)
	categories := map[string]Category{}
	for _, t := range tables {
		categories[t.name] = t.category
	}
	for i, f := range result.Flows {
		if f.Brand != "" {
			lines = append(lines, Line{Source: f.Source, Brand: f.Brand, Category: categories[f.From], Table: publicName(f.From), Amount: f.Amount})
		}
		result.Flows[i].From, result.Flows[i].To = publicName(f.From), publicName(f.To)
	}
	for _, cost := range storage {
		result.Flows = append(result.Flows, Flow{Source: cost.Source, To: cost.Table, Amount: cost.Amount})
	}
	result.Lines, err = roundLines(p.Bills, append(lines, spreadResidues(p)...))
	return result, err
}
