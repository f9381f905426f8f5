// Package contract reads ODCS data contracts, versions 3.0 to 3.2, into one model,
// and finds the tables that they speak of.
package contract

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Contract is one document.
type Contract struct {
	ID, Name, Version string
	Status            string // In lower case.
	Line              int
	Owners            []string
	Servers           []Server
	Tables            []Table
	SLAs              []SLA
	Shared            Terms // Those at the root, which each table's already include.
	// Faults are promises that can't be read, such as `required: maybe`. They don't touch the
	// chargeback, so they are no error, but nothing may be verified against such a contract.
	Faults   []Fault
	Document *Node
}

// Server is where a contract's tables are.
type Server struct {
	Name, Type, Environment    string
	Database, Catalog, Project string
	Schema, Dataset, Namespace string
	Line                       int
	Node                       *Node
}

// Table is one schema object.
type Table struct {
	Name        string // Physical.
	LogicalName string
	ID          string
	Line        int
	Properties  []Property
	Quality     []Rule // Its own; the properties have theirs.
	// Columns are the physical names of Properties in lower case, and Personal those with a personal field.
	Columns, Personal []string
	Terms
	Node *Node
}

// Property is a column, or a field within one.
type Property struct {
	Name                         string // Physical. Empty for most Items, Key and Value.
	LogicalName                  string
	ID                           string
	Line                         int
	LogicalType, PhysicalType    string
	Required, Unique, PrimaryKey bool
	// Options holds logicalTypeOptions in the shape of 3.1, where exclusiveMinimum and exclusiveMaximum are values.
	Options        map[string]*Node
	Enum           []*Node // Scalars. Nil allows any value.
	Classification string
	PII            bool // By its own classification or `pii` property.
	Quality        []Rule
	Properties     []Property // Of an object.
	Items          *Property  // Of an array.
	Key, Value     *Property  // Of a map.
	Node           *Node
}

// Parse reads the contracts in a YAML or JSON file. Documents with no schema are passed over. Its error is a Fault.
func Parse(content string) (contracts []Contract, err error) {
	documents, err := Documents(content)
	for _, document := range documents {
		c, err := Read(document)
		if err != nil {
			return nil, err
		}
		if document.Get("schema") != nil {
			contracts = append(contracts, c)
		}
	}
	return contracts, err
}

// Read reads one document. Its error is a Fault in the tables, columns, servers or terms.
func Read(document *Node) (Contract, error) {
	if !document.Is(Map) {
		return Contract{}, Fault{document.Line, "expected keys such as apiVersion and schema"}
	}
	var r reader
	c := Contract{
		ID: document.text("id"), Name: document.text("name"), Version: document.text("version"),
		Status: strings.ToLower(document.text("status")), Line: document.Line, Owners: owners(document.Get("team")), Document: document,
	}
	for _, n := range entries(document.Get("servers"), &r.fatal) {
		c.Servers = append(c.Servers, Server{
			Name: n.text("server"), Type: n.text("type"), Environment: n.text("environment"),
			Database: withDefaults(n.text("database")), Catalog: withDefaults(n.text("catalog")), Project: withDefaults(n.text("project")),
			Schema: withDefaults(n.text("schema")), Dataset: withDefaults(n.text("dataset")), Namespace: withDefaults(n.text("namespace")), Line: n.Line, Node: n,
		})
	}
	shared := r.custom(document)
	c.Shared = shared.terms()
	for _, n := range entries(document.Get("schema"), &r.fatal) {
		c.Tables = append(c.Tables, r.table(n, shared))
	}
	for _, n := range entries(document.Get("slaProperties"), &r.faults) {
		c.SLAs = append(c.SLAs, readSLA(n, document.text("slaDefaultElement"), c.Tables))
	}
	if c.Faults = r.faults; r.fatal != nil {
		return c, r.fatal[0]
	}
	return c, nil
}

var variable = regexp.MustCompile(`\$\{\w+:-([^}]+)\}`)

// withDefaults takes each ${NAME:-default} for its default. The environment is not asked, since
// a brand's contract could then put the run's secrets into the reports.
func withDefaults(text string) string { return variable.ReplaceAllString(text, "$1") }

type reader struct{ faults, fatal []Fault }

func (n *Node) text(keys ...string) string { return n.Get(keys...).String() }

// entries returns the items of a list that should hold only maps.
func entries(list *Node, faults *[]Fault) (found []*Node) {
	for _, entry := range list.List() {
		if list.Is(List) && entry.Is(Map) {
			found = append(found, entry)
		} else if !entry.Is(Null) {
			*faults = append(*faults, Fault{entry.Line, list.Key + " must be a list of entries with keys"})
		}
	}
	return found
}

func (r *reader) flag(n *Node, key string) bool {
	written := n.Get(key)
	value, ok := written.Bool()
	if written != nil && !ok {
		r.faults = append(r.faults, Fault{written.Line, key + " must be true or false"})
	}
	return value
}

func (r *reader) table(n *Node, shared custom) Table {
	t := Table{
		Name: withDefaults(cmp.Or(n.text("physicalName"), n.text("name"))), LogicalName: n.text("name"), ID: n.text("id"), Line: n.Line,
		Properties: r.properties(n), Quality: r.rules(n), Terms: slices.Concat(r.custom(n), shared).terms(), Node: n,
	}
	for _, column := range t.Properties {
		name := strings.ToLower(column.Name)
		t.Columns = append(t.Columns, name)
		if column.IsPersonal() {
			t.Personal = append(t.Personal, name)
		}
	}
	return t
}

func (r *reader) properties(parent *Node) (properties []Property) {
	for _, n := range entries(parent.Get("properties"), &r.fatal) {
		properties = append(properties, *r.property(n))
	}
	return properties
}

func (r *reader) property(n *Node) *Property {
	if n == nil {
		return nil
	} else if !n.Is(Map) {
		r.fatal = append(r.fatal, Fault{n.Line, n.Key + " must have keys, such as logicalType"})
	}
	p := &Property{
		Name: cmp.Or(n.text("physicalName"), n.text("name")), LogicalName: n.text("name"), ID: n.text("id"), Line: n.Line,
		LogicalType: strings.ToLower(n.text("logicalType")), PhysicalType: n.text("physicalType"),
		Required: r.flag(n, "required"), Unique: r.flag(n, "unique"), PrimaryKey: r.flag(n, "primaryKey"),
		Options: options(n.Get("logicalTypeOptions")), Classification: n.text("classification"), Quality: r.rules(n),
		Properties: r.properties(n), Items: r.property(n.Get("items")),
		Key: r.property(n.Get("map").Get("key")), Value: r.property(n.Get("map").Get("value")), Node: n,
	}
	p.PII = isPII(n, r.custom(n))
	for _, entry := range n.Get("enum").List() {
		p.Enum = append(p.Enum, cmp.Or(entry.Find("value"), entry))
	}
	return p
}

func options(written *Node) map[string]*Node {
	if !written.Is(Map) {
		return nil
	}
	options := map[string]*Node{}
	for _, option := range written.Items {
		if option.Kind != Null {
			options[option.Key] = option
		}
	}
	for flag, bound := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
		if exclusive, isFlag := options[flag].Bool(); isFlag {
			delete(options, flag)
			if exclusive && options[bound] != nil {
				options[flag] = options[bound]
				delete(options, bound)
			}
		}
	}
	return options
}

// Children returns the fields, items, keys and values directly within the property.
func (p Property) Children() []Property {
	children := slices.Clone(p.Properties)
	for _, part := range []*Property{p.Items, p.Key, p.Value} {
		if part != nil {
			children = append(children, *part)
		}
	}
	return children
}

// IsPersonal reports whether the property, or anything within it, is PII.
func (p Property) IsPersonal() bool {
	return p.PII || slices.ContainsFunc(p.Children(), Property.IsPersonal)
}

// owners reads the team as a list of members, or since 3.1 as an object that has one.
func owners(team *Node) (names []string) {
	for _, member := range cmp.Or(team.Get("members"), team).List() {
		if strings.EqualFold(member.text("role"), "owner") && member.text("dateOut") == "" {
			names = append(names, member.text("username"))
		}
	}
	return names
}
