package standin

import (
	"slices"
	"strings"
)

func (r *record) columns() (columns []Object) {
	for _, column := range items(r.Object["columns"]) {
		columns = append(columns, object(column))
	}
	return columns
}

// hasColumn minds case.
func (r *record) hasColumn(fqn string) bool {
	return slices.ContainsFunc(items(r.Object["columns"]), func(column any) bool { return object(column)["fullyQualifiedName"] == fqn })
}

// carryColumns keeps what a PUT doesn't erase from the columns that it still lists.
func carryColumns(stored, next *record, byBot bool) {
	for _, column := range next.columns() {
		for _, old := range stored.columns() {
			if !strings.EqualFold(text(old["name"]), text(column["name"])) {
				continue
			}
			if carry(old, column, "tags"); byBot {
				carry(old, column, "description", "displayName")
			}
		}
	}
}

func (s *Server) checkTable(table *record) {
	seen := map[string]bool{}
	for _, column := range table.columns() {
		name, dataType := text(column["name"]), text(column["dataType"])
		s.checkName(name)
		expect(!seen[name], "Column name %s is repeated", name)
		expect(!slices.Contains([]string{"CHAR", "VARCHAR", "BINARY", "VARBINARY"}, dataType) || column["dataLength"] != nil, "%s needs dataLength", name)
		expect(dataType != "ARRAY" || column["arrayDataType"] != nil, "%s needs arrayDataType", name)
		expect(dataType != "STRUCT" || column["children"] != nil, "%s needs children", name)
		expect(number(column["scale"]) <= number(column["precision"]), "the scale of %s exceeds its precision", name)
		seen[name], column["fullyQualifiedName"] = true, qualify(table.fqn(), name)
		if column["tags"] == nil {
			column["tags"] = []any{}
		}
		for _, tag := range items(column["tags"]) {
			s.named(tags, text(object(tag)["tagFQN"]))
		}
		isPII := func(tag any) bool { return strings.HasPrefix(text(object(tag)["tagFQN"]), "PII.") }
		first := slices.IndexFunc(items(column["tags"]), isPII)
		expect(!slices.ContainsFunc(items(column["tags"])[first+1:], isPII), "the PII tags of %s are mutually exclusive", name)
	}
	owners := items(table.Object["owners"])
	for _, owner := range owners {
		if id := text(object(owner)["id"]); object(owner)["type"] == teams.name {
			expect(s.withID(teams, id).Object["teamType"] == "Group" && len(owners) == 1, "only one team, of type Group, may own a table")
		} else {
			s.withID(people, id)
		}
	}
	for name, value := range object(table.Object["extension"]) {
		s.checkProperty(name, value)
	}
}

func (s *Server) checkProperty(name string, value any) {
	defined := items(s.named(types, "table").Object["customProperties"])
	at := slices.IndexFunc(defined, func(property any) bool { return object(property)["name"] == name })
	expect(at >= 0, "Unknown custom field %s", name)
	valueType := s.withID(types, text(object(object(defined[at])["propertyType"])["id"])).fqn()
	_, isText := value.(string)
	_, isNumber := value.(float64)
	wantsText := valueType == "string" || valueType == "markdown"
	expect(wantsText && isText || !wantsText && isNumber, "Custom field %s is not a %s", name, valueType)
}

func (s *Server) forgetLostColumns(table *record) {
	for from, details := range s.state.into[table.id()] {
		s.dropUnknownColumns(details, s.state.byID[from], table)
	}
	for to, details := range s.state.outOf[table.id()] {
		s.dropUnknownColumns(details, table, s.state.byID[to])
	}
}
