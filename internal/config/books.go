package config

import (
	"regexp"

	"github.com/shopspring/decimal"
	"go.yaml.in/yaml/v3"
)

// Books is how finance keeps a brand.
type Books struct {
	Currency       string // Its own; empty for the reporting one.
	Entity         string // Its company code; empty for its name.
	CostCentre     string
	ExpenseAccount string           // Empty for the journal's.
	Budget         *decimal.Decimal // Per month, in its own currency.
}

// Journal names the company that pays the bills, and the accounts of the intercompany journal.
type Journal struct {
	Entity, CostCentre string

	Receivable, Recovery, Unallocated string // In that company's books.
	Expense, Payable                  string // In each brand's.
}

var defaultJournal = Journal{
	Entity:     "holding",
	Receivable: "Intercompany receivable", Recovery: "Data cost recovery", Unallocated: "Unallocated data cost",
	Expense: "Data platform expense", Payable: "Intercompany payable",
}

func (r *reader) bookKeys(books *Books) keys {
	return keys{
		"currency":        into(&books.Currency, r.currency),
		"entity":          into(&books.Entity, r.code),
		"cost_centre":     into(&books.CostCentre, r.code),
		"expense_account": into(&books.ExpenseAccount, r.code),
		"budget":          into(&books.Budget, r.budget),
	}
}

func (r *reader) journal(node *yaml.Node, journal *Journal) {
	r.read(node, "journal: ", keys{
		"entity":              into(&journal.Entity, r.code),
		"cost_centre":         into(&journal.CostCentre, r.code),
		"receivable_account":  into(&journal.Receivable, r.code),
		"recovery_account":    into(&journal.Recovery, r.code),
		"unallocated_account": into(&journal.Unallocated, r.code),
		"expense_account":     into(&journal.Expense, r.code),
		"payable_account":     into(&journal.Payable, r.code),
	})
}

// code reads a name in a ledger, which would refuse an empty one.
func (r *reader) code(node *yaml.Node) string {
	code := r.text(node)
	if code == "" {
		r.fail(node, "expected a code or a name here")
	}
	return code
}

var plainAmount = regexp.MustCompile(`^\d{1,15}(\.\d\d?)?$`)

func (r *reader) budget(node *yaml.Node) *decimal.Decimal {
	text := r.text(node)
	if !plainAmount.MatchString(text) {
		r.fail(node, "%q is not a budget such as 9500: write a month's amount in the brand's own currency, with no currency code or thousands separators", node.Value)
		return nil
	}
	return new(decimal.RequireFromString(text))
}
