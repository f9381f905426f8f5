package openmetadata

import (
	"cmp"
	"time"

	"github.com/shopspring/decimal"
)

// Catalog is everything that the server should show. Tables go by Tributary's
// names, and days are written YYYY-MM-DD.
type Catalog struct {
	Naming   Naming
	Tables   map[string]*Table
	Edges    []Edge
	Queries  []Query
	Metrics  []Metric
	Checks   []Check
	Stages   []Stage
	Currency string
	// Complete says that nothing is missing, so that what is absent has gone.
	Complete bool
}

// Table returns a table, and adds it if it is new.
func (c *Catalog) Table(name string) *Table {
	if c.Tables == nil {
		c.Tables = map[string]*Table{}
	}
	if c.Tables[name] == nil {
		c.Tables[name] = &Table{}
	}
	return c.Tables[name]
}

// Table is what is known of a table or view.
type Table struct {
	Columns   []string
	IsView    bool
	ChangedAt time.Time
	Costs     []Cost // Oldest first.
	Reads     []Count
	Joins     []Join
	Personal  []Personal
	Contract  *Contract
}

// Cost is a table's cost in one month.
type Cost struct {
	Period     string
	Own, Total decimal.Decimal
	PaidBy     []string // The largest payer first; empty when it all flowed downstream.
}

// Count is a number of statements on one day.
type Count struct {
	Day        string
	Statements int64
}

func compareDays(a, b Count) int { return cmp.Compare(a.Day, b.Day) }

// Join counts the statements that also read another table. A pair is listed on one side only.
type Join struct {
	Count
	With string
}

// Personal is a column that holds personal data.
type Personal struct {
	Column   string
	Declared bool // By the table's own contract, and not inferred from lineage.
}

// Contract is a table's data contract.
type Contract struct {
	ID, Version string
	Stage       string // As in ODCS: active, draft and so on.
	Owners      []string
	Columns     []string
	Status      string // The verdict, in gold's words.
	Reason      string // Unless it is verified.
	TagNotice   string
	CheckedAt   time.Time
	Serving     time.Time // When the verified snapshot was committed.
}

// Edge says that one table is built from another.
type Edge struct {
	From, To string
	Columns  []Mapping
	Shaping  []string // Columns of From that join, filter, group or sort the rows.
	SQL      string   // Masked; empty unless the region opted in.
	Own      bool     // It joins two of Tributary's own models.
}

// Mapping is a direct column edge. Star stands for columns that are unknown.
type Mapping struct{ From, To string }

// Star is all of a table's columns.
const Star = "*"

// Query is masked SQL that a region opted to share.
type Query struct {
	SQL    string
	Source string
	Tables []string
	Days   []QueryDay // Only those that are over and billed.
}

// QueryDay is a query's runs and their total cost on one day.
type QueryDay struct {
	Count
	Amount decimal.Decimal
}

// Check is the last result of one of the pipeline's checks.
type Check struct {
	Table, Lake, Name, Claim string
	Blocking                 bool
	Failures                 int64
	At                       time.Time
}

// Stage is the last run in one lake.
type Stage struct {
	Lake              string
	Started, Finished time.Time
	Succeeded         bool
}
