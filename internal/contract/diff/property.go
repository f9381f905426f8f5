package diff

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"tributary/internal/contract"
)

type property = contract.Property

func (s scope) within(name, separator string) scope {
	s.column, s.path = cmp.Or(s.column, name), s.path+separator+name
	return s
}

func (s scope) properties(olds, news []property, line int) {
	kind := "column"
	if s.column != "" {
		kind = "field"
	}
	pairs := match(olds, news,
		func(p property) string { return p.ID },
		func(p property) string { return "." + strings.ToLower(p.Name) },
		func(p property) string { return strings.ToLower(p.LogicalName) })
	added := map[*property]bool{}
	for _, p := range pairs[len(olds):] {
		added[p.new] = true
	}
	for i, p := range pairs {
		switch inner := s.within(cmp.Or(p.old, p.new).Name, "."); {
		case p.old == nil && added[p.new]:
			inner.compatible(p.new.Line, "%s added", kind)
		case p.old == nil:
		case p.new != nil:
			if !strings.EqualFold(p.old.Name, p.new.Name) {
				inner.breaking(p.new.Line, "%s renamed to %s", kind, p.new.Name)
			}
			inner.property(*p.old, *p.new)
		case i < len(news) && added[&news[i]] && news[i].LogicalType == p.old.LogicalType:
			added[&news[i]] = false
			inner.breaking(news[i].Line, "%s dropped, or renamed to %s", kind, news[i].Name)
		default:
			inner.breaking(line, "%s dropped", kind)
		}
	}
}

func (s scope) property(was, is property) {
	s.types(was, is)
	s.flag(lineOf(is.Node, "required"), "required", was.Required, is.Required)
	s.flag(lineOf(is.Node, "unique"), "unique", was.Unique, is.Unique)
	s.enum(was, is)
	s.options(was.Options, is.Options, lineOf(is.Node, "logicalTypeOptions"))
	s.classification(was, is)
	s.rules(was.Quality, is.Quality, is.Line)
	s.properties(was.Properties, is.Properties, is.Line)
	s.part("items", was.Items, is.Items, is.Line)
	s.part("key", was.Key, is.Key, is.Line)
	s.part("value", was.Value, is.Value, is.Line)
	if deprecated, _ := is.Node.Get("deprecated").Bool(); deprecated && was.Node.Get("deprecated").String() != "true" {
		s.compatible(lineOf(is.Node, "deprecated"), "deprecated")
	}
}

func (s scope) part(name string, was, is *property, line int) {
	switch {
	case was != nil && is != nil:
		s.within(name, ".").property(*was, *is)
	case was != nil:
		s.breaking(line, "`%s` removed", name)
	case is != nil:
		s.report(is.IsPersonal(), is.Line, "`%s` added", name)
	}
}

func (s scope) flag(line int, name string, was, is bool) {
	if was && !is {
		s.breaking(line, "no longer %s", name)
	} else if is && !was {
		s.compatible(line, "now %s", name)
	}
}

func (s scope) types(was, is property) {
	before, after := physicalType(was.PhysicalType), physicalType(is.PhysicalType)
	if before != after {
		s.changed(before != "", lineOf(is.Node, "physicalType"), "physical type", was.PhysicalType, is.PhysicalType)
	}
	// Until 3.1, a timestamp or a time had to be called a date, and until 3.2 a map an object and a vector an array.
	successors := map[string][]string{"date": {"timestamp", "time"}, "object": {"map"}, "array": {"vector"}}
	isRespelt := func(older, newer property) bool {
		return slices.Contains(successors[older.LogicalType], newer.LogicalType) && before == after && before != "date" &&
			(before != "" || older.LogicalType == "date" && strings.Contains(older.Options["format"].String(), "mm"))
	}
	if !isRespelt(was, is) && !isRespelt(is, was) {
		s.changed(was.LogicalType != "", lineOf(is.Node, "logicalType"), "type", was.LogicalType, is.LogicalType)
	}
}

var (
	typeWords = regexp.MustCompile(`[a-z_][a-z0-9_]*( [a-z]+)*`)
	typeGaps  = regexp.MustCompile(` ?([(),<>:\[\]]) ?`)
	typeNames = map[string]string{
		"integer": "int", "int4": "int", "long": "bigint", "int64": "bigint", "bool": "boolean", "numeric": "decimal",
		"text": "varchar", "string": "varchar", "character varying": "varchar", "character": "char",
		"double precision": "double", "float8": "double", "float64": "double",
		"timestamp with time zone": "timestamptz", "timestamp without time zone": "timestamp",
	}
)

// physicalType spells a type one way.
func physicalType(written string) string {
	text := typeGaps.ReplaceAllString(oneLine(strings.ToLower(written)), "$1")
	return typeWords.ReplaceAllStringFunc(text, func(word string) string { return cmp.Or(typeNames[word], word) })
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// enum breaks readers both ways: they can't handle a new value, and silently count none of a removed one.
func (s scope) enum(was, is property) {
	before, after, line := values(was.Enum), values(is.Enum), lineOf(is.Node, "enum")
	if before == nil || after == nil {
		s.changed(before != nil, line, "enum", joined(before), joined(after))
		return
	}
	if added := without(after, before); len(added) > 0 {
		s.breaking(line, "enum gained %s", joined(added))
	}
	if removed := without(before, after); len(removed) > 0 {
		s.breaking(line, "enum lost %s", joined(removed))
	}
}

func values(nodes []*contract.Node) (texts []string) {
	for _, n := range nodes {
		texts = append(texts, n.Canonical())
	}
	return texts
}

func (s scope) classification(was, is property) {
	line := lineOf(is.Node, "classification")
	before, after := strings.ToLower(was.Classification), strings.ToLower(is.Classification)
	switch {
	case before != after:
		s.changed(before != "" || was.PII != is.PII, line, "classification", before, after)
	case was.PII && !is.PII:
		s.breaking(line, "no longer PII")
	case is.PII && !was.PII:
		s.breaking(line, "now PII")
	}
}
