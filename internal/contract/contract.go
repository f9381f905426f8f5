// Package contract reads ODCS data contracts, versions 3.0 to 3.2, for their
// tables, columns, owners and Tributary's terms.
package contract

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Contract is one document.
type Contract struct {
	ID, Version, Status string
	Owners              []string
	Servers             []Server
	Tables              []Table
}

// Server is where a contract's tables are.
type Server struct {
	Name      string `yaml:"server"`
	Type      string `yaml:"type"`
	Database  string `yaml:"database"`
	Catalog   string `yaml:"catalog"`
	Project   string `yaml:"project"`
	Schema    string `yaml:"schema"`
	Dataset   string `yaml:"dataset"`
	Namespace string `yaml:"namespace"`
}

// Table is one schema object.
type Table struct {
	Name     string // Physical.
	Line     int
	Columns  []string
	Personal []string
	// Terms are its custom properties over the contract's.
	Label, Mode, Region, Writer, DataClass Term
}

// Term is a custom property's value, and its line.
type Term struct {
	Value string
	Line  int
}

type document struct {
	ID      string      `yaml:"id"`
	Version string      `yaml:"version"`
	Status  string      `yaml:"status"`
	Servers []Server    `yaml:"servers"`
	Schema  []yaml.Node `yaml:"schema"`
	Team    yaml.Node   `yaml:"team"`
	Custom  properties  `yaml:"customProperties"`
}

// element is a table or a column.
type element struct {
	Name           string     `yaml:"name"`
	PhysicalName   string     `yaml:"physicalName"`
	Classification string     `yaml:"classification"`
	Properties     []element  `yaml:"properties"`
	Items          *element   `yaml:"items"`
	Custom         properties `yaml:"customProperties"`
}

type properties []struct {
	Property string    `yaml:"property"`
	Value    yaml.Node `yaml:"value"`
}

func (p properties) term(name string) Term {
	for _, custom := range p {
		if !strings.EqualFold(strings.ReplaceAll(custom.Property, "_", ""), name) || custom.Value.Tag == "!!null" {
			continue
		}
		var value any
		if custom.Value.Kind != yaml.ScalarNode && custom.Value.Decode(&value) == nil {
			return Term{fmt.Sprint(value), custom.Value.Line}
		}
		return Term{strings.TrimSpace(custom.Value.Value), custom.Value.Line}
	}
	return Term{}
}

// Parse reads the contracts in a YAML or JSON file. Documents with no schema are passed over.
func Parse(content string) (contracts []Contract, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(content)); ; {
		var d document
		if err := decoder.Decode(&d); errors.Is(err, io.EOF) {
			return contracts, nil
		} else if err != nil {
			return nil, err
		}
		if d.Schema == nil {
			continue
		}
		c := Contract{ID: d.ID, Version: d.Version, Status: strings.ToLower(d.Status), Servers: d.Servers, Owners: owners(&d.Team)}
		for _, node := range d.Schema {
			var object element
			if err := node.Decode(&object); err != nil {
				return nil, err
			}
			c.Tables = append(c.Tables, object.table(node.Line, d.Custom))
		}
		contracts = append(contracts, c)
	}
}

func (e element) table(line int, root properties) Table {
	terms := slices.Concat(e.Custom, root)
	t := Table{
		Name: cmp.Or(e.PhysicalName, e.Name), Line: line,
		Label: terms.term("chargebackLabel"), Mode: terms.term("chargebackMode"), Region: terms.term("region"),
		Writer: terms.term("writerPrincipal"), DataClass: terms.term("dataClass"),
	}
	for _, column := range e.Properties {
		name := strings.ToLower(cmp.Or(column.PhysicalName, column.Name))
		t.Columns = append(t.Columns, name)
		if column.isPersonal() {
			t.Personal = append(t.Personal, name)
		}
	}
	return t
}

// isPersonal counts a personal field for its top-level column. ODCS leaves the
// classification free; "confidential" also fits revenue, so it doesn't count.
func (e element) isPersonal() bool {
	if flag := strings.ToLower(e.Custom.term("pii").Value); flag != "" && !slices.Contains([]string{"false", "no", "none", "0"}, flag) {
		return true
	}
	words := strings.FieldsFunc(strings.ToLower(e.Classification), func(r rune) bool { return r < 'a' || r > 'z' })
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	return has("pii", "personal", "restricted", "sensitive") && !has("non", "no", "not") ||
		slices.ContainsFunc(e.Properties, element.isPersonal) || e.Items != nil && e.Items.isPersonal()
}

// owners reads the team as a list of members, or since 3.1 as an object that has one.
func owners(team *yaml.Node) (names []string) {
	var object struct {
		Members []struct {
			Username string `yaml:"username"`
			Role     string `yaml:"role"`
			DateOut  string `yaml:"dateOut"`
		} `yaml:"members"`
	}
	if team.Decode(&object) != nil && team.Decode(&object.Members) != nil {
		return nil
	}
	for _, member := range object.Members {
		if strings.EqualFold(member.Role, "owner") && member.DateOut == "" {
			names = append(names, member.Username)
		}
	}
	return names
}
