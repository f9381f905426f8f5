package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tributary/internal/contract"
	"tributary/internal/duck"
	"tributary/internal/lake"
)

// field is a property of the contract together with what the snapshot has for it.
type field struct {
	contract.Property
	path   string       // As people would write it.
	column *lake.Column // Nil if it is missing, or of another type.
	from   string       // The relation that has one row for each value.
	value  string       // Its expression there.
	within string       // A condition: the struct around it is there.
}

// tableView is what the snapshot is called in a scan's database.
const tableView = "contracted"

// checkSchema holds two schemas to the contract: the snapshot's own, which readers of the tag get,
// and the table's present one, which a rename changes without any snapshot.
func (e *examination) checkSchema() ([]field, error) {
	written, err := e.table.Columns(e.table.SchemaOf(e.head))
	if err != nil {
		return nil, err
	}
	present, err := e.table.Columns(e.table.CurrentSchema)
	if err != nil {
		return nil, err
	}
	root := field{from: tableView, within: "true"}
	fields, now := e.bind(root, e.Terms.Properties, written), e.bind(root, e.Terms.Properties, present)
	verifiedColumns := e.verifiedColumns()
	verified := e.bind(root, e.Terms.Properties, verifiedColumns)
	var bound []field
	for i, f := range fields {
		check := Check{Kind: "schema", Claim: f.path + " is there", Line: f.Line, Blocking: true}
		if wanted := cmp.Or(f.PhysicalType, f.LogicalType); wanted != "" {
			check.Claim += " as " + wanted
		}
		problem := now[i].problem
		switch {
		case problem == missing && f.column != nil:
			problem = whereabouts(*f.column, present)
		case problem == missing:
			problem = e.formerly(f.path, present)
		case problem == "" && f.problem != "":
			problem = "the table has it so, but its latest snapshot is from before that: commit again"
		case problem == "":
			problem = e.replaced(f.column, now[i].column, verified[i].column, verifiedColumns)
		}
		if !now[i].orphan || !f.orphan {
			e.add(check.judged(problem == "", problem))
		}
		bound = append(bound, f.field)
	}
	var extra []string
	for _, column := range present {
		if !slices.Contains(e.Terms.Columns, strings.ToLower(column.Name)) {
			extra = append(extra, column.Name)
		}
	}
	if extra != nil && e.Terms.Columns != nil {
		e.add(Check{Kind: "schema", Claim: "the contract lists every column", Line: e.Terms.Line}.judged(false, "it lacks "+strings.Join(extra, ", ")))
	}
	return bound, nil
}

const missing = "it is missing"

type binding struct {
	field
	problem string
	orphan  bool // What should hold it is missing itself.
}

// bind returns one entry for each property and everything within it, whatever the columns are.
func (e *examination) bind(parent field, properties []contract.Property, columns []lake.Column) (all []binding) {
	for _, property := range properties {
		f := field{Property: property, path: property.Name, from: parent.from, within: "true", column: named(columns, property.Name)}
		if f.column != nil {
			f.value = duck.Identifier(f.column.Name)
		}
		if parent.path != "" {
			f.path, f.value, f.within = parent.path+"."+f.path, "("+parent.value+")."+f.value, parent.value+" is not null"
		}
		all = append(all, e.bindOne(f, parent.path != "" && parent.column == nil)...)
	}
	return all
}

func (e *examination) bindOne(f field, orphan bool) []binding {
	own := binding{field: f, orphan: orphan}
	if f.column == nil {
		own.problem = missing
	} else if !e.fits(f.Property, *f.column) {
		own.problem, own.column = "it is "+f.column.Type, nil
	}
	partsOf := func(kind string) []lake.Column {
		if own.column == nil || own.column.Type != kind {
			return nil
		}
		return own.column.Parts
	}
	all := append([]binding{own}, e.bind(own.field, f.Properties, partsOf("struct"))...)
	for _, part := range []struct {
		property          *contract.Property
		kind, suffix, all string
		position          int
	}{{f.Items, "list", "[]", "%s", 0}, {f.Key, "map", ".key", "map_keys(%s)", 0}, {f.Value, "map", ".value", "map_values(%s)", 1}} {
		if part.property == nil {
			continue
		}
		inner := field{
			Property: *part.property, path: f.path + part.suffix, value: "item", within: "true",
			from: fmt.Sprintf("(select unnest("+part.all+") as item from %s)", f.value, f.from),
		}
		if parts := partsOf(part.kind); parts != nil {
			inner.column = &parts[part.position]
		}
		all = append(all, e.bindOne(inner, own.column == nil)...)
	}
	return all
}

// named prefers the exact spelling. Engines fold the case of names in different ways.
func named(columns []lake.Column, name string) *lake.Column {
	i := slices.IndexFunc(columns, func(c lake.Column) bool { return c.Name == name })
	if i < 0 {
		i = slices.IndexFunc(columns, func(c lake.Column) bool { return strings.EqualFold(c.Name, name) })
	}
	if i < 0 {
		return nil
	}
	return &columns[i]
}

func withID(columns []lake.Column, id int) *lake.Column {
	for i, column := range columns {
		if column.ID == id {
			return &columns[i]
		}
		if part := withID(column.Parts, id); part != nil {
			return part
		}
	}
	return nil
}

func whereabouts(column lake.Column, present []lake.Column) string {
	if now := withID(present, column.ID); now != nil {
		return "it was renamed to " + now.Name
	}
	return "it was dropped"
}

// formerly looks for a missing column in the table's earlier schemas.
func (e *examination) formerly(name string, present []lake.Column) string {
	for id := e.table.CurrentSchema - 1; id >= 0; id-- {
		earlier, _ := e.table.Columns(id) // Old schemas may have been removed.
		if column := named(earlier, name); column != nil {
			return whereabouts(*column, present)
		}
	}
	return missing
}

// verifiedColumns are those that readers get, if this version of the contract passed them.
func (e *examination) verifiedColumns() []lake.Column {
	last := e.verdict.Standing
	if last == nil || last.Version != e.Contract.Version {
		return nil
	}
	snapshot, _ := e.table.Snapshot(last.Snapshot)
	columns, _ := e.table.Columns(e.table.SchemaOf(snapshot)) // It may have expired.
	return columns
}

// replaced finds a name that now stands for another column, which no check of names and types would.
// Iceberg reads by id, so the rows written before give nulls, or another column's values.
func (e *examination) replaced(written, now, verified *lake.Column, verifiedColumns []lake.Column) string {
	was := withID(verifiedColumns, now.ID)
	switch {
	case was != nil && !strings.EqualFold(was.Name, now.Name) && slices.Contains(e.Terms.Columns, strings.ToLower(was.Name)):
		return "it is the former " + was.Name + ", renamed"
	case verified != nil && verified.ID != now.ID:
		return "another column has taken its name, so earlier rows have lost their values: if that is meant, raise the contract's version"
	case written.ID != now.ID:
		return "another column has taken its name since the latest snapshot: commit again"
	}
	return ""
}
