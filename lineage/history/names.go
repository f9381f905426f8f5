package history

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"tributary/lineage"
)

// habits are the ways in which engines differ in finding a table.
type habits struct {
	defaultSchema string // For sessions that name none.
	homeSchema    string // Where a change of database, or db..t, leads.
	tempSchema    string // Empty when temporary tables live in ordinary schemas.
	// renamesIntoSession is set when a rename's new name is completed from the
	// session, and not from the old name.
	renamesIntoSession bool
}

func habitsOf(d *lineage.Dialect) habits {
	switch d {
	case lineage.Postgres:
		return habits{defaultSchema: "public", tempSchema: "pg_temp"}
	case lineage.Snowflake:
		return habits{homeSchema: "public", renamesIntoSession: true}
	case lineage.Databricks:
		return habits{defaultSchema: "default", homeSchema: "default", tempSchema: "session"}
	case lineage.BigQuery:
		return habits{tempSchema: "_SESSION"}
	case lineage.DuckDB:
		return habits{tempSchema: "temp"}
	}
	return habits{}
}

// TableName returns the one name of a table, given its canonical parts:
// <source>.<database>.<schema>.<table>, completed from the source's defaults and
// passed through its mounts. A part that nothing supplies is left out.
func (s *Source) TableName(name lineage.Name) string {
	schema := cmp.Or(s.configured(s.Schema), habitsOf(s.Dialect).defaultSchema)
	return s.join(s.complete(name, s.configured(s.Database), schema))
}

// configured reads a default as people write it: Snowflake's DW is also dw.
func (s *Source) configured(part string) string {
	if part != "" && part == strings.ToUpper(part) {
		return s.Dialect.Stored(part)
	}
	return part
}

// complete returns at least three parts, of which the unknown ones are empty.
func (s *Source) complete(name lineage.Name, database, schema string) lineage.Name {
	var parts lineage.Name
	switch {
	case len(name) == 0:
		return nil
	case len(name) == 1:
		parts = lineage.Name{database, schema, name[0]}
	case len(name) == 2:
		parts = lineage.Name{database, name[0], name[1]}
	case len(name) == 3 && name[1] == "":
		parts = lineage.Name{name[0], cmp.Or(habitsOf(s.Dialect).homeSchema, schema), name[2]}
	case len(name) == 3 && s.Dialect == lineage.BigQuery && strings.EqualFold(name[1], "information_schema"):
		parts = slices.Concat(lineage.Name{database}, name) // It lies inside a dataset or a region.
	default:
		parts = slices.Clone(name)
	}
	if s.Dialect == lineage.BigQuery {
		parts[0] = strings.ToLower(parts[0])
		parts[len(parts)-1] = foldShard(parts[len(parts)-1])
	}
	return parts
}

// foldShard gives events_* for events_20260101 and events_2026*. BigQuery's date
// shards are one table to its users, and would otherwise be a new one each day.
func foldShard(table string) string {
	const dateLayout = "20060102"
	name, isWildcard := strings.CutSuffix(table, "*")
	stem := strings.TrimRight(name, "0123456789")
	if stem == "" || stem == name {
		return table
	}
	if _, err := time.Parse(dateLayout, name[len(stem):]); err != nil && !isWildcard {
		return table
	}
	return stem + "*"
}

func isSharded(table string) bool { return strings.HasSuffix(table, "*") }

// join spells completed parts as one name.
func (s *Source) join(parts lineage.Name) string {
	if slices.Contains(parts, "") {
		parts = slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" })
	}
	if mounted, ok := s.mount(parts); ok {
		return mounted
	}
	if s.Name == "" {
		return strings.Join(parts, ".")
	}
	return s.Name + "." + strings.Join(parts, ".")
}

func (s *Source) mount(parts lineage.Name) (string, bool) {
	if len(s.Mounts) == 0 {
		return "", false
	}
	plain := make([]string, len(parts))
	for i, part := range parts {
		plain[i] = strings.ToLower(unquote(part))
	}
	for n := len(plain); n > 0; n-- {
		lead, best := strings.Join(plain[:n], "."), ""
		for key := range s.Mounts {
			if strings.EqualFold(key, lead) && (best == "" || key < best) {
				best = key
			}
		}
		if best != "" {
			plain[n-1] = s.Mounts[best]
			return strings.Join(plain[n-1:], "."), true
		}
	}
	return "", false
}

// stored returns the canonical parts of a name that the engine reported.
func (s *Source) stored(name lineage.Name) lineage.Name {
	parts := make(lineage.Name, len(name))
	for i, part := range name {
		parts[i] = s.storedPart(part)
	}
	return parts
}

func (s *Source) storedPart(part string) string {
	if part == "" {
		return ""
	}
	return s.Dialect.Stored(part)
}

func unquote(part string) string {
	if len(part) >= 2 && part[0] == '"' && part[len(part)-1] == '"' {
		return part[1 : len(part)-1]
	}
	return part
}

// tempMark follows the name of a temporary table, and the session's tag follows
// the mark. Unlike the # that replaces it in results, no table's name holds it.
const tempMark = "\x00"

func isTemporary(table string) bool { return strings.Contains(table, tempMark) }

// isScratch reports whether a lasting table is one of dbt's, which an
// incremental model fills, merges from and drops.
func isScratch(table string) bool {
	const suffix = "__dbt_tmp"
	table = strings.TrimSuffix(table, `"`)
	return len(table) >= len(suffix) && strings.EqualFold(table[len(table)-len(suffix):], suffix)
}

// isPassing reports whether lineage passes through the table.
func isPassing(table string) bool { return isTemporary(table) || isScratch(table) }
