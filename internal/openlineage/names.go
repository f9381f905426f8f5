// Package openlineage translates between Tributary's lineage and OpenLineage's.
package openlineage

import (
	"encoding/csv"
	"maps"
	"slices"
	"strings"

	"tributary/internal/config"
	"tributary/lineage"
	"tributary/lineage/history"
)

// schemes are how OpenLineage's namespaces start for each engine.
var schemes = map[string]string{
	config.BigQuery: "bigquery", config.Databricks: "unitycatalog", config.Postgres: "postgres",
	config.Snowflake: "snowflake", config.Trino: "trino",
}

// ownScheme is for tables of no source, such as those of a catalog.
const ownScheme = "tributary"

// Names maps datasets to tables and back.
type Names struct {
	Workspace *config.Config
	Sources   map[string]*history.Source
}

// owner returns the source or catalog of a namespace: the configured one, else
// the one that it names, else the only source of its engine.
func (n Names) owner(namespace string) string {
	if owner, ok := n.Workspace.Namespaces[namespace]; ok {
		return owner
	}
	scheme, authority, _ := strings.Cut(namespace, "://")
	if scheme == ownScheme {
		return authority
	}
	var fitting []string
	for _, source := range n.Workspace.Sources {
		if schemes[source.Engine] != scheme {
			continue
		}
		if source.Name == authority {
			return source.Name
		}
		fitting = append(fitting, source.Name)
	}
	if len(fitting) == 1 {
		return fitting[0]
	}
	return ""
}

// Table names a dataset. One with no owner belongs to the source whose events tell of it.
func (n Names) Table(namespace, name, teller string) string {
	reader := csv.NewReader(strings.NewReader(name))
	reader.Comma, reader.LazyQuotes = '.', true
	parts, _ := reader.Read()
	owner := n.owner(namespace)
	source := n.Sources[owner]
	if owner == "" {
		source = n.Sources[teller]
	}
	// Producers disagree on letter case, so it counts only where the engine's always does.
	if source == nil || source.Dialect != lineage.BigQuery || owner == "" {
		for i, part := range parts {
			parts[i] = strings.ToLower(part)
		}
	}
	if source == nil {
		return owner + "." + strings.Join(parts, ".")
	}
	return source.TableName(parts)
}

// Translate gives every dataset of a run its table's whole name, as one part. A
// path that stands for no table gets none: it may name a person.
func (n Names) Translate(record *history.Record, teller string) {
	links := map[[2]string]lineage.Name{}
	for _, name := range slices.Concat(record.Reads, record.Writes) {
		if len(name) > 2 {
			links[[2]string(name)] = name[2:]
		}
	}
	translate := func(name *lineage.Name) {
		dataset := *name
		if link, ok := links[[2]string(dataset)]; ok {
			dataset = link
		}
		if *name = nil; dataset[1] != "" && !strings.Contains(dataset[1], "/") {
			*name = lineage.Name{n.Table(dataset[0], dataset[1], teller)}
		}
	}
	for _, names := range [][]lineage.Name{record.Reads, record.Writes} {
		for i := range names {
			translate(&names[i])
		}
	}
	for i := range record.Edges {
		edge := &record.Edges[i]
		translate(&edge.From)
		translate(&edge.To)
		edge.FromColumn, edge.ToColumn = strings.ToLower(edge.FromColumn), strings.ToLower(edge.ToColumn)
	}
}

// Dataset is the reverse of Table.
func (n Names) Dataset(table string) (namespace, name string) {
	owner, name, _ := strings.Cut(table, ".")
	namespace = ownScheme + "://" + owner
	for _, source := range n.Workspace.Sources {
		if source.Name != owner || schemes[source.Engine] == "" {
			continue
		}
		namespace = schemes[source.Engine] + "://" + owner
		if source.Engine == config.BigQuery && n.owner("bigquery") == owner {
			namespace = "bigquery"
		}
		if source.Engine == config.Snowflake {
			name = strings.ToUpper(name) // As OpenLineage's naming rules have it.
		}
	}
	for _, configured := range slices.Sorted(maps.Keys(n.Workspace.Namespaces)) {
		if n.Workspace.Namespaces[configured] == owner {
			return configured, name
		}
	}
	return namespace, name
}
