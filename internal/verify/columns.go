package verify

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"tributary/internal/contract"
	"tributary/internal/duck"
)

const noColumn = "the snapshot doesn't have the column as the contract describes it"

// planColumns plans what properties promise of their values. A column that isn't there has failed already.
func (e *examination) planColumns(fields []field) {
	var keys []field
	for _, f := range fields {
		if f.PrimaryKey && f.from == tableView {
			keys = append(keys, f)
		}
		if f.column == nil {
			continue
		}
		never := func(claim string, line int, offence string) {
			e.plan(Check{Kind: "column", Claim: f.path + " " + claim, Line: line, Blocking: true}, noneOf, f.count(offence))
		}
		if f.Required || f.PrimaryKey {
			never("is never null", f.Line, f.isNull())
		}
		if f.Unique {
			e.plan(Check{Kind: "column", Claim: f.path + " is unique", Line: f.Line, Blocking: true}, noneOf, surplus(f))
		}
		if f.Enum != nil {
			never("has only the listed values", f.Line, f.isNoneOf(f.Enum))
		}
		for _, name := range slices.Sorted(maps.Keys(f.Options)) {
			if offence := f.breaks(name, f.Options[name]); offence != "" {
				never(fmt.Sprintf("keeps to %s %s", name, f.Options[name]), f.Options[name].Line, offence)
			}
		}
		e.listRelationships(f.Node)
	}
	e.listRelationships(e.Terms.Node)
	if keys != nil && !slices.ContainsFunc(keys, func(f field) bool { return f.column == nil }) && (len(keys) > 1 || !keys[0].Unique) {
		e.plan(Check{Kind: "column", Claim: "the primary key is unique", Line: keys[0].Line, Blocking: true}, noneOf, surplus(keys...))
	}
}

func (e *examination) listRelationships(of *contract.Node) {
	for _, relationship := range of.Get("relationships").List() {
		e.add(Check{Kind: "column", Claim: "the relationship holds", Line: relationship.Line}.uncheckable("a table is verified on its own"))
	}
}

func (f field) count(condition string) measure {
	return measure{from: f.from, aggregate: "count(*) filter (" + condition + ")"}
}

func (f field) isNull() string { return f.value + " is null and " + f.within }

func (f field) text() string { return "cast(" + f.value + " as varchar)" }

// surplus counts the rows that repeat an earlier one. A single null repeats nothing.
func surplus(fields ...field) measure {
	values := make([]string, len(fields))
	for i, f := range fields {
		values[i] = f.value
	}
	key := values[0]
	if len(values) > 1 {
		key = "row(" + strings.Join(values, ", ") + ")"
	}
	m := measure{from: fields[0].from, aggregate: fmt.Sprintf("count(%s) - count(distinct %[1]s)", key), isHeavy: true}
	if only := fields[0].column; len(fields) == 1 && only != nil && isOneOf("int long", *only) {
		m.integerKey = key
	}
	return m
}

// literal writes a contract's value for comparison with the field, so that 1.5 isn't rounded to meet an integer.
func (f field) literal(value *contract.Node) string {
	if number, ok := value.Number(); ok && isOneOf("int long decimal", *f.column) {
		return "(" + number.String() + ")"
	}
	return fmt.Sprintf("cast(%s as %s)", duck.Literal(value.String()), f.column.DuckType)
}

// isAnyOf passes over values that the column couldn't hold, such as N/A among numbers.
func (f field) isAnyOf(values []*contract.Node) string {
	var literals []string
	for _, value := range values {
		_, isNumber := value.Number()
		switch {
		case value.Is(contract.Null):
		case isNumber && isOneOf("int long decimal", *f.column):
			literals = append(literals, f.literal(value))
		default:
			literals = append(literals, "try_"+f.literal(value))
		}
	}
	if literals == nil {
		return "false"
	}
	return fmt.Sprintf("coalesce(%s in (%s), false)", f.value, strings.Join(literals, ", "))
}

func (f field) isNoneOf(values []*contract.Node) string {
	return f.value + " is not null and not " + f.isAnyOf(values)
}

func (f field) mismatches(pattern *contract.Node) string {
	return fmt.Sprintf("not regexp_matches(%s, %s)", f.text(), duck.Literal(pattern.String()))
}

// breaks returns the condition for a value that is outside an option, or "" for an option that only describes.
func (f field) breaks(option string, limit *contract.Node) string {
	size := func(of, operator string) string {
		return fmt.Sprintf("%s %s cast(%s as bigint)", of, operator, duck.Literal(limit.String()))
	}
	switch option {
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
		operator := map[string]string{"minimum": " < ", "maximum": " > ", "exclusiveMinimum": " <= ", "exclusiveMaximum": " >= "}[option]
		return f.value + operator + f.literal(limit)
	case "multipleOf":
		return fmt.Sprintf("cast(%s as decimal(38, 12)) %% cast(%s as decimal(38, 12)) <> 0", f.text(), duck.Literal(limit.String()))
	case "pattern":
		return f.mismatches(limit)
	case "minLength":
		return size("length("+f.text()+")", "<")
	case "maxLength":
		return size("length("+f.text()+")", ">")
	case "minItems":
		return size("len("+f.value+")", "<")
	case "maxItems":
		return size("len("+f.value+")", ">")
	case "dimensions":
		return size("len("+f.value+")", "<>")
	case "uniqueItems":
		if unique, _ := limit.Bool(); unique {
			return fmt.Sprintf("list_unique(%s) < list_count(%[1]s)", f.value)
		}
	case "required":
		var absent []string
		for _, name := range limit.List() {
			property, _ := contract.Named(f.Properties, name.String())
			if property.Name == "" {
				property.Name = name.String()
			}
			absent = append(absent, fmt.Sprintf("(%s)[%s] is null", f.value, duck.Literal(property.Name)))
		}
		if limit.Is(contract.List) && absent != nil {
			return f.value + " is not null and (" + strings.Join(absent, " or ") + ")"
		}
	}
	return ""
}
