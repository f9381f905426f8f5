package openmetadata

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Naming turns Tributary's names into the server's service, database, schema and table.
type Naming struct {
	// Engines holds each source's engine, and Iceberg for each catalog.
	Engines map[string]string
	// Services replaces the start of a name, as mounts do. Its keys are in lower case.
	Services map[string]string
}

// Iceberg is the engine of a catalog, whose names have no database.
const Iceberg = "iceberg"

// unnamed fills a level that a name lacks, as the server's own connectors do.
const unnamed = "default"

var serviceTypes = map[string]string{
	"bigquery": "BigQuery", "databricks": "Databricks", "postgres": "Postgres", "snowflake": "Snowflake", "trino": "Trino",
}

// place returns a table's four parts, and the type of its service.
func (n Naming) place(table string) (place [4]string, serviceType string) {
	written := splitName(table)
	engine := n.Engines[written[0]]
	lead, replaced := n.lead(written)
	parts := slices.Clone(lead)
	if engine == Iceberg && len(parts) == 1 {
		parts = append(parts, unnamed)
	}
	for _, part := range written[replaced:] {
		// Snowflake's connector would create ORDERS beside our orders.
		if engine == "snowflake" && part == unquote(part) && part == strings.ToLower(part) {
			part = strings.ToUpper(part)
		}
		parts = append(parts, unquote(part))
	}
	for len(parts) < len(place) {
		parts = slices.Insert(parts, 1, unnamed)
	}
	last := len(parts) - 1
	return [4]string{parts[0], parts[1], strings.Join(parts[2:last], "."), parts[last]}, cmp.Or(serviceTypes[engine], "CustomDatabase")
}

// lead returns what the longest mapping puts in place of a name's first parts.
func (n Naming) lead(written []string) (lead []string, replaced int) {
	for length := len(written); length > 0; length-- {
		if mapped, ok := n.Services[strings.ToLower(strings.Join(written[:length], "."))]; ok {
			for _, part := range splitName(mapped) {
				lead = append(lead, unquote(part))
			}
			return lead, length
		}
	}
	return written[:1], 1
}

// splitName cuts at dots outside double quotes, and keeps the quotes.
func splitName(name string) (parts []string) {
	start, quoted := 0, false
	for i, letter := range name {
		switch {
		case letter == '"' && (quoted || i == start):
			quoted = !quoted
		case letter == '.' && !quoted:
			parts, start = append(parts, name[start:i]), i+1
		}
	}
	return append(parts, name[start:])
}

func unquote(part string) string {
	if len(part) > 2 && part[0] == '"' && part[len(part)-1] == '"' {
		return part[1 : len(part)-1]
	}
	return part
}

// quote spells a name as one part of a fully qualified name.
func quote(name string) string {
	if strings.ContainsAny(name, `."`) {
		return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
	}
	return name
}

func qualify(parent, name string) string {
	if parent == "" {
		return quote(name)
	}
	return parent + "." + quote(name)
}

const longestName = 256

// allowed applies the rule of 2.0 to every version, so that an upgrade strands nothing.
func allowed(name string) bool {
	return name != "" && utf8.RuneCountInString(name) <= longestName &&
		!strings.Contains(name, "::") && !strings.ContainsAny(name, `>"`) && !strings.ContainsFunc(name, unicode.IsControl)
}

var errAmbiguous = errors.New("several names differ from it only in case")

// spellings finds things by name: the exact one, else the only one that differs in case.
type spellings[T any] map[string]map[string]T

func (s spellings[T]) add(name string, value T) {
	folded := strings.ToLower(name)
	if s[folded] == nil {
		s[folded] = map[string]T{}
	}
	s[folded][name] = value
}

func (s spellings[T]) like(name string) map[string]T { return s[strings.ToLower(name)] }

func (s spellings[T]) find(name string) (found T, ok bool) {
	alike := s.like(name)
	if found, ok = alike[name]; ok || len(alike) != 1 {
		return found, ok
	}
	for _, found = range alike {
		break
	}
	return found, true
}
