package diff

import (
	"cmp"
	"slices"
	"strings"

	"tributary/internal/contract"
)

func (s scope) contract() {
	was, is := s.was, s.is
	s.changed(false, lineOf(is.Document, "id"), "id", was.ID, is.ID)
	s.changed(is.Status == "retired" && was.Status == "active", lineOf(is.Document, "status"), "status", was.Status, is.Status)
	s.changed(false, lineOf(is.Document, "team"), "owner", joined(was.Owners), joined(is.Owners))
	s.servers()
	s.slas()
	if was.Tables == nil && is.Tables == nil {
		s.terms(was.Shared, is.Shared, is.Line)
	}
	for _, p := range match(was.Tables, is.Tables,
		func(t contract.Table) string { return t.ID },
		func(t contract.Table) string { return "." + strings.ToLower(t.Name) },
		func(t contract.Table) string { return strings.ToLower(t.LogicalName) }) {
		inner := s
		inner.table = cmp.Or(p.old, p.new).Name
		switch inner.path = inner.table; {
		case p.old == nil:
			inner.compatible(p.new.Line, "table added")
		case p.new == nil:
			inner.breaking(lineOf(is.Document, "schema"), "table dropped")
		default:
			inner.tableChanges(*p.old, *p.new)
		}
	}
}

func joined(names []string) string { return strings.Join(sorted(names), ", ") }

func (s scope) tableChanges(was, is contract.Table) {
	if !strings.EqualFold(was.Name, is.Name) {
		s.breaking(is.Line, "table renamed to %s", is.Name)
	}
	s.properties(was.Properties, is.Properties, is.Line)
	before, after := primaryKey(was), primaryKey(is)
	s.changed(before != "", is.Line, "primary key", before, after)
	s.rules(was.Quality, is.Quality, is.Line)
	s.terms(was.Terms, is.Terms, is.Line)
	oldKeys, newKeys := foreignKeys(was), foreignKeys(is)
	for _, key := range without(oldKeys, newKeys) {
		s.breaking(is.Line, "relationship %s removed", key)
	}
	for _, key := range without(newKeys, oldKeys) {
		s.compatible(is.Line, "relationship %s added", key)
	}
}

func primaryKey(t contract.Table) string {
	var names []string
	for _, p := range t.Properties {
		if p.PrimaryKey {
			names = append(names, strings.ToLower(p.Name))
		}
	}
	return joined(names)
}

// foreignKeys spells a relationship alike whether the table or its column declares it.
func foreignKeys(t contract.Table) (keys []string) {
	add := func(owner *contract.Node, column string) {
		for _, n := range owner.Get("relationships").List() {
			from := cmp.Or(strings.Trim(n.Get("from").String(), "[]"), t.LogicalName+"."+column)
			keys = append(keys, strings.ToLower(from+" -> "+strings.Trim(n.Get("to").String(), "[]")))
		}
	}
	add(t.Node, "")
	for _, p := range t.Properties {
		add(p.Node, p.LogicalName)
	}
	return keys
}

// terms lets a term be stated for the first time, unless that opens the table to the group.
func (s scope) terms(was, is contract.Terms, line int) {
	at := func(t contract.Term) int { return cmp.Or(t.Line, line) }
	lower := func(t contract.Term) string { return strings.ToLower(t.Value) }
	s.changed(was.Writer.Value != "", at(is.Writer), "writerPrincipal", was.Writer.Value, is.Writer.Value)
	s.changed(was.Region.Value != "", at(is.Region), "region", lower(was.Region), lower(is.Region))
	s.changed(was.DataClass.Value != "" || lower(is.DataClass) == contract.Aggregate, at(is.DataClass), "dataClass", lower(was.DataClass), lower(is.DataClass))
	isSecondWriter := is.PreviousWriter.Value != "" && is.PreviousWriter.Value != was.Writer.Value
	s.changed(isSecondWriter, at(is.PreviousWriter), "previousWriterPrincipal", was.PreviousWriter.Value, is.PreviousWriter.Value)
	s.changed(false, at(is.PreviousWriterUntil), "previousWriterUntil", was.PreviousWriterUntil.Value, is.PreviousWriterUntil.Value)
	s.changed(len(without(was.Readers.List(), is.Readers.List())) > 0, at(is.Readers), "readerPrincipals", joined(was.Readers.List()), joined(is.Readers.List()))
	s.changed(false, at(is.Maintainers), "maintenancePrincipals", joined(was.Maintainers.List()), joined(is.Maintainers.List()))
	s.changed(false, at(is.Label), "chargebackLabel", lower(was.Label), lower(is.Label))
	s.changed(false, at(is.Mode), "chargebackMode", cmp.Or(lower(was.Mode), contract.ByOwner), cmp.Or(lower(is.Mode), contract.ByOwner))
}

func (s scope) servers() {
	for _, p := range match(s.was.Servers, s.is.Servers,
		func(v contract.Server) string { return "." + strings.ToLower(v.Name) },
		func(v contract.Server) string { return place(v) + address(v) }) {
		switch {
		case p.old == nil:
			s.compatible(p.new.Line, "server %s added", p.new.Name)
		case p.new == nil:
			s.breaking(lineOf(s.is.Document, "servers"), "server %s removed", p.old.Name)
		default:
			s.changed(false, p.new.Line, "server name", strings.ToLower(p.old.Name), strings.ToLower(p.new.Name))
			s.changed(true, p.new.Line, "the place on server "+p.old.Name, place(*p.old), place(*p.new))
			if address(*p.old) != address(*p.new) { // Not shown, as an address may hold a password.
				s.compatible(p.new.Line, "the address of server %s changed", p.old.Name)
			}
		}
	}
}

// place is what readers name in their queries, and where the data lies. Before 3.2, an Iceberg catalog was a custom server.
func place(v contract.Server) string {
	parts := []string{
		cmp.Or(map[string]string{"postgresql": "postgres", "iceberg": "custom"}[v.Type], v.Type),
		cmp.Or(v.Database, v.Catalog, v.Project), cmp.Or(v.Schema, v.Dataset, v.Namespace),
	}
	for _, key := range []string{"account", "region", "regionName", "location", "path", "format"} {
		parts = append(parts, v.Node.Get(key).String())
	}
	return strings.ToLower(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " "))
}

func address(v contract.Server) string {
	return v.Node.Get("host", "catalogUrl", "endpointUrl").String() + ":" + v.Node.Get("port").String()
}
