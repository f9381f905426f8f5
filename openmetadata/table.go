package openmetadata

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

// table joins what we know of a table with what the server has.
type table struct {
	*entity
	facts      Table
	columns    spellings[string] // Their fully qualified names.
	sent, kept receipts          // As stored, and as they should be.
}

type column struct {
	Name     string
	FQN      string `json:"fullyQualifiedName"`
	DataType string
	Tags     []struct{ TagFQN string }
}

// placeholder is a column as we create it. SQL history shows names, and no types.
type placeholder struct {
	Name     string `json:"name"`
	DataType string `json:"dataType"`
}

const unknownType = "UNKNOWN"

func placeholders(names []string) []placeholder {
	columns := make([]placeholder, len(names))
	for i, name := range names {
		columns[i] = placeholder{name, unknownType}
	}
	return columns
}

// isPlaceholder reports whether no connector has described the table. Once one
// has, its columns are the truth, and ours may be out of date.
func (e *entity) isPlaceholder() bool {
	return !slices.ContainsFunc(e.Columns, func(c column) bool { return c.DataType != unknownType })
}

// plan gives an entity the columns that a dry run would have added.
func (e *entity) plan(columns []placeholder) {
	for _, c := range columns {
		e.Columns = append(e.Columns, column{Name: c.Name, FQN: qualify(e.FQN, c.Name), DataType: c.DataType})
	}
}

func columnNames(columns []column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return names
}

func (t *table) reference() reference { return reference{t.ID, "table"} }

func (t *table) adopt(e *entity) {
	t.entity, t.columns, t.kept = e, spellings[string]{}, receipts{}
	for _, c := range e.Columns {
		t.columns.add(c.Name, c.FQN)
	}
	var stored string
	_ = json.Unmarshal(e.Extension[receiptsProperty], &stored) // Without them, facts are sent again.
	t.sent = parseReceipts(stored)
}

// absorb adds the facts of another name for the same table.
func (t *table) absorb(other Table) {
	t.facts.Columns = slices.Concat(t.facts.Columns, other.Columns)
	t.facts.Reads = slices.Concat(t.facts.Reads, other.Reads)
	t.facts.Joins = slices.Concat(t.facts.Joins, other.Joins)
	t.facts.Personal = slices.Concat(t.facts.Personal, other.Personal)
}

// lacking lists our columns that could be added to the existing ones.
func (t *table) lacking(existing []column) (names []string) {
	seen := map[string]bool{Star: true}
	for _, c := range existing {
		seen[strings.ToLower(c.Name)] = true
	}
	for _, name := range t.facts.Columns {
		if folded := strings.ToLower(name); !seen[folded] && allowed(name) {
			seen[folded], names = true, append(names, name)
		}
	}
	return names
}

func (p *push) addColumns(ctx context.Context, t *table) error {
	additions := func(e *entity) (patch []operation) {
		if e.isPlaceholder() {
			for _, c := range placeholders(t.lacking(e.Columns)) {
				patch = append(patch, set("/columns/-", c))
			}
		}
		return patch
	}
	if additions(t.entity) == nil {
		return nil
	}
	err := p.patchTable(ctx, t, "columns", additions)
	if p.DryRun {
		t.plan(placeholders(t.lacking(t.Columns)))
	} else if err == nil {
		fresh := &entity{}
		if err = p.send(ctx, get(t.address(), fresh)); err == nil {
			t.entity = fresh
		}
	}
	t.adopt(t.entity)
	return err
}

func (t *table) address() string { return byName("/tables", t.FQN) + "?fields=" + tableFields }

// patchTable works the patch out from a fresh read each time it tries, since
// patches name columns by position and would append twice.
func (p *push) patchTable(ctx context.Context, t *table, kind string, difference func(*entity) []operation) error {
	if difference(t.entity) == nil {
		return nil
	}
	return p.persist(ctx, tries, func() error {
		current := t.entity
		if !p.DryRun {
			current = &entity{}
			if err := p.once(ctx, get(t.address(), current)); err != nil {
				return err
			}
		}
		patch := difference(current)
		if patch == nil {
			return nil
		}
		return p.writeOnce(ctx, Change{Update, kind, t.FQN}, request{method: http.MethodPatch, path: "/tables/" + t.ID, body: patch})
	})
}

// columnAt returns a column's position, or -1.
func (e *entity) columnAt(name string) int {
	positions := spellings[int]{}
	for i, c := range e.Columns {
		if strings.EqualFold(c.Name, name) {
			positions.add(c.Name, i)
		}
	}
	if at, ok := positions.find(name); ok {
		return at
	}
	return -1
}
