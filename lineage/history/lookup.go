package history

import (
	"cmp"
	"slices"
	"strings"

	"tributary/lineage"
)

// find returns the table that a name means in the running statement.
func (r *run) find(name lineage.Name) string {
	if len(name) == 0 {
		return ""
	}
	if key, ok := r.tempKey(name); ok {
		if t := r.session.temps[key]; t != nil {
			r.isPrivate = true
			return t.id
		}
		r.unshadowed = append(r.unshadowed, key)
	}
	if r.namesTempSchema(name) {
		return r.tempID(name)
	}
	return r.place(r.search(name))
}

// search qualifies a bare name with the first schema on the path that is known
// to hold it.
func (r *run) search(name lineage.Name) lineage.Name {
	if len(name) > 1 {
		return name
	}
	isSystem := r.source.Dialect == lineage.Postgres && !r.asWritten && strings.HasPrefix(name[0], "pg_")
	if !isSystem && !strings.Contains(r.defaults.path, pathSeparator) {
		return name
	}
	for schema := range strings.SplitSeq(cmp.Or(r.defaults.path, r.habits.defaultSchema), pathSeparator) {
		qualified := lineage.Name{schema, name[0]}
		if r.knowledgeOf(r.source.join(r.complete(qualified))) != nil {
			return qualified
		}
	}
	if isSystem {
		return lineage.Name{"pg_catalog", name[0]}
	}
	return name
}

// place returns the lasting table that creating the name would make.
func (r *run) place(name lineage.Name) string {
	parts := r.complete(name)
	if r.asWritten || !slices.Contains(parts, "") {
		return r.source.join(parts)
	}
	if table, ok := r.recordedWithSuffix(parts); ok {
		return table
	}
	table := r.source.join(parts)
	r.incomplete = append(r.incomplete, table)
	return table
}

func (r *run) complete(name lineage.Name) lineage.Name {
	schema := cmp.Or(r.defaults.firstSchema(), r.habits.defaultSchema)
	return r.source.complete(name, r.defaults.database, schema)
}

// tempKey returns the key of the temporary table that would shadow the name.
func (r *run) tempKey(name lineage.Name) (string, bool) {
	if r.habits.tempSchema == "" {
		return strings.Join(r.complete(name), "."), true
	}
	return name[len(name)-1], len(name) == 1 || r.namesTempSchema(name)
}

func (r *run) tempID(name lineage.Name) string {
	r.isPrivate = true
	if r.habits.tempSchema != "" && !r.asWritten {
		name = lineage.Name{r.habits.tempSchema, name[len(name)-1]}
	}
	parts := r.complete(name)
	parts[len(parts)-1] = name[len(name)-1] // It is no shard, whatever its name.
	return r.source.join(parts) + tempMark
}

// globalTempSchema holds the views that Spark's sessions share. A replay keeps them
// like lasting ones, while a script that stands alone passes through them.
const globalTempSchema = "global_temp"

// namesTempSchema reports whether the name can only mean a temporary table.
func (r *run) namesTempSchema(name lineage.Name) bool {
	return len(name) > 1 && r.isTempSchema(name[len(name)-2])
}

func (r *run) isTempSchema(schema string) bool {
	switch r.source.Dialect {
	case lineage.Postgres:
		return schema == "pg_temp" || strings.HasPrefix(schema, "pg_temp_")
	case lineage.BigQuery:
		return strings.EqualFold(schema, "_SESSION") || isHiddenDataset(schema)
	case lineage.Databricks:
		return schema == globalTempSchema && r.asWritten
	}
	return false
}

// isHiddenDataset recognises the datasets that BigQuery makes for a script or a
// session. People may start a dataset's name with an underscore too.
func isHiddenDataset(dataset string) bool {
	const shortestDigest = 32
	digest, ok := strings.CutPrefix(dataset, "_")
	if !ok {
		return false
	}
	digest, ok = strings.CutPrefix(digest, "script")
	return (ok || len(digest) >= shortestDigest) && strings.Trim(digest, "0123456789abcdef_") == ""
}

// knowledgeOf returns what is known of a table, and notes that the run's result
// depends on it.
func (r *run) knowledgeOf(table string) *knowledge {
	if isTemporary(table) {
		if t := r.session.byID[table]; t != nil {
			return t.known
		}
		return nil
	}
	if r.asWritten {
		return r.givenKnowledge(table)
	}
	s := r.schemas.slot(table)
	if s.lastRun != r.number {
		s.lastRun = r.number
		r.premises = append(r.premises, premise{s, s.known, s.declared})
	}
	return s.known
}

// learn sets what is known of a lasting table.
func (r *run) learn(table string, k knowledge) {
	k.declared = false
	k.reads = slices.DeleteFunc(slices.Clone(k.reads), isTemporary)
	r.knowledgeOf(table)
	l := lesson{r.schemas.slot(table), r.schemas.intern(k)}
	r.lessons = append(r.lessons, l)
	r.schemas.learn(l.slot, l.known, r.event.At)
}
