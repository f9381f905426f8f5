package contract

import (
	"cmp"
	"slices"
	"strings"
)

// The types of quality rule.
const (
	LibraryRule = "library"
	SQLRule     = "sql"
	TextRule    = "text"
	CustomRule  = "custom"
)

// The standard's metrics.
const (
	NullValues      = "nullValues"
	MissingValues   = "missingValues"
	InvalidValues   = "invalidValues"
	DuplicateValues = "duplicateValues"
	RowCount        = "rowCount"
)

// Operators are the keys of a rule's conditions.
var Operators = []string{
	"mustBe", "mustNotBe", "mustBeGreaterThan", "mustBeGreaterOrEqualTo", "mustBeLessThan", "mustBeLessOrEqualTo",
	"mustBeBetween", "mustNotBeBetween",
}

// Rule is a quality rule, in the shape of 3.1 however it was written.
type Rule struct {
	ID, Name, Description string
	Line                  int
	Type                  string // One that names nothing to measure is a TextRule.
	Metric                string // One of the standard's, or else the free text of a 3.0 `rule`.
	// Arguments are those of the metric: validValues, pattern, missingValues or properties.
	Arguments      map[string]*Node
	Query          string
	Engine         string
	Implementation *Node
	Conditions     []Condition // All must hold. There may be none.
	Unit, Severity string      // In lower case. Unit is "rows" unless stated.
	Node           *Node
}

// Condition is one of Operators with its value, which is a list of two for the ranges.
type Condition struct {
	Operator string
	Value    *Node
}

// Blocks reports whether failing the rule stops verification. Severity is free text, so only the mild words don't.
func (r Rule) Blocks() bool {
	return !slices.Contains([]string{"info", "warning", "warn", "low", "minor", "trivial"}, r.Severity)
}

// olderMetrics are the rules that 3.0's text and examples name.
var olderMetrics = map[string]string{
	"nullCheck": NullValues, "nullCount": NullValues, "duplicateCount": DuplicateValues, "validValues": InvalidValues, "countCheck": RowCount,
}

func (r *reader) rules(parent *Node) (rules []Rule) {
	for _, n := range entries(parent.Get("quality"), &r.faults) {
		rules = append(rules, readRule(n))
	}
	return rules
}

func readRule(n *Node) Rule {
	written := n.text("metric", "rule")
	rule := Rule{
		ID: n.text("id"), Name: n.text("name"), Description: n.text("description"), Line: n.Line,
		Type: strings.ToLower(n.text("type")), Metric: cmp.Or(olderMetrics[written], written), Arguments: map[string]*Node{},
		Query: n.text("query"), Engine: n.text("engine"), Implementation: n.Get("implementation"),
		Unit: strings.ToLower(cmp.Or(n.text("unit"), "rows")), Severity: strings.ToLower(n.text("severity")), Node: n,
	}
	if arguments := n.Get("arguments"); arguments.Is(Map) {
		for _, argument := range arguments.Items {
			rule.Arguments[argument.Key] = argument
		}
	}
	if values := n.Get("validValues"); values != nil {
		rule.Arguments["validValues"] = values
	}
	for _, operator := range Operators {
		if value := n.Get(operator); value != nil {
			rule.Conditions = append(rule.Conditions, Condition{operator, value})
		}
	}
	if rule.Conditions == nil && (written == "nullCheck" || written == "validValues") {
		rule.Conditions = []Condition{{"mustBe", &Node{Kind: Number, Line: n.Line, Text: "0"}}}
	}
	switch {
	case rule.Type != "":
	case rule.Metric != "":
		rule.Type = LibraryRule
	case rule.Query != "":
		rule.Type = SQLRule
	case rule.Engine != "":
		rule.Type = CustomRule
	case rule.Conditions != nil:
		rule.Type = LibraryRule
	default:
		rule.Type = TextRule
	}
	return rule
}
