package contract

import (
	"strings"
	"time"
)

// The data classes.
const (
	RowLevel  = "row-level"
	Aggregate = "aggregate"
)

// Terms are Tributary's custom properties: a table's own over the contract's.
type Terms struct {
	Label, Mode, Region, Writer, DataClass Term
	// PreviousWriter may still write until PreviousWriterUntil: see Term.Deadline.
	PreviousWriter, PreviousWriterUntil Term
	// Readers and Maintainers are lists: see Term.List.
	Readers, Maintainers Term
}

// Term is a custom property's value, and its line. Both are zero when it is absent.
type Term struct {
	Value string
	Line  int
	Node  *Node
}

// List reads the term as a list, or as names between commas.
func (t Term) List() (names []string) {
	items := strings.Split(t.Value, ",")
	if t.Node.Is(List) {
		items = nil
		for _, item := range t.Node.Items {
			items = append(items, item.String())
		}
	}
	for _, item := range items {
		if item = strings.TrimSpace(item); item != "" {
			names = append(names, item)
		}
	}
	return names
}

// Deadline reads the term as the first moment that is too late: an RFC 3339 time, or the end of a day in UTC.
func (t Term) Deadline() (time.Time, bool) {
	if day, err := time.Parse(time.DateOnly, t.Value); err == nil {
		return day.AddDate(0, 0, 1), true
	}
	moment, err := time.Parse(time.RFC3339, t.Value)
	return moment, err == nil
}

// custom holds the entries of customProperties.
type custom []*Node

func (r *reader) custom(n *Node) custom { return entries(n.Get("customProperties"), &r.fatal) }

func (c custom) term(name string) Term {
	for _, entry := range c {
		if value := entry.Get("value"); value != nil && strings.EqualFold(strings.ReplaceAll(entry.text("property"), "_", ""), name) {
			return Term{strings.TrimSpace(value.String()), value.Line, value}
		}
	}
	return Term{}
}

func (c custom) terms() Terms {
	return Terms{
		Label: c.term("chargebackLabel"), Mode: c.term("chargebackMode"), Region: c.term("region"),
		Writer: c.term("writerPrincipal"), DataClass: c.term("dataClass"),
		PreviousWriter: c.term("previousWriterPrincipal"), PreviousWriterUntil: c.term("previousWriterUntil"),
		Readers: c.term("readerPrincipals"), Maintainers: c.term("maintenancePrincipals"),
	}
}

// IsTerm reports whether a custom property of that name is one of Terms.
func IsTerm(name string) bool {
	entry := &Node{Kind: Map, Items: []*Node{{Kind: String, Key: "property", Text: name}, {Kind: String, Key: "value"}}}
	return custom{entry}.terms() != Terms{}
}
