// Package openlineage describes files of OpenLineage events.
package openlineage

import (
	"strings"

	"github.com/tidwall/gjson"

	"tributary/ingest"
	"tributary/ingest/export"
	"tributary/ingest/value"
	"tributary/lineage"
	"tributary/lineage/history"
)

// Engine stands for whatever sent the events.
type Engine struct{}

// Dialect implements ingest.Engine. No SQL is read; this dialect keeps names as they are.
func (Engine) Dialect() *lineage.Dialect { return lineage.BigQuery }

// Feeds implements ingest.Engine.
func (Engine) Feeds() []ingest.Feed { return []ingest.Feed{events} }

// Subtypes gives each role its name in the column lineage facet.
var Subtypes = map[lineage.Role]string{
	lineage.Copy: "IDENTITY", lineage.Transformation: "TRANSFORMATION", lineage.Aggregation: "AGGREGATION",
	lineage.Join: "JOIN", lineage.Filter: "FILTER", lineage.Grouping: "GROUP_BY", lineage.Sort: "SORT",
}

// Record reads an event's datasets. A name is a namespace and the name in it,
// followed by the same pair for the table that the dataset stands for, if any.
func (Engine) Record(inputs, outputs string) (record history.Record) {
	for _, input := range gjson.Parse(inputs).Array() {
		record.Reads = append(record.Reads, nameOf(input))
	}
	for _, output := range gjson.Parse(outputs).Array() {
		record.Writes = append(record.Writes, nameOf(output))
		add := func(fields gjson.Result, column string, fallback lineage.Role) {
			for _, field := range fields.Array() {
				for _, role := range rolesOf(field, fallback) {
					record.Edges = append(record.Edges, history.RecordedEdge{
						From: nameOf(field), FromColumn: field.Get("field").Str, To: nameOf(output), ToColumn: column, Role: role,
					})
				}
			}
		}
		facet := output.Get("facets.columnLineage")
		facet.Get("fields").ForEach(func(column, sources gjson.Result) bool {
			add(sources.Get("inputFields"), column.Str, lineage.Transformation)
			return true
		})
		add(facet.Get("dataset"), "*", lineage.Filter)
	}
	return record
}

func nameOf(dataset gjson.Result) lineage.Name {
	name := lineage.Name{dataset.Get("namespace").Str, dataset.Get("name").Str}
	if link := dataset.Get(`facets.symlinks.identifiers.#(type=="TABLE")`); link.Exists() {
		return append(name, nameOf(link)...)
	}
	return name
}

// rolesOf counts a condition or a window's key as direct, as lineage from SQL does.
func rolesOf(field gjson.Result, fallback lineage.Role) (roles []lineage.Role) {
	for _, transformation := range field.Get("transformations").Array() {
		role := fallback
		for known, subtype := range Subtypes {
			if strings.EqualFold(subtype, transformation.Get("subtype").Str) {
				role = known
			}
		}
		roles = append(roles, role)
	}
	if roles == nil {
		return []lineage.Role{fallback}
	}
	return roles
}

var events = ingest.Feed{Name: "openlineage_events", Key: "events", History: true, Layout: export.Layout{
	Columns: []export.Column{
		{Name: "event_type", Kind: value.Text, Paths: []string{"eventType"}},
		{Name: "event_time", Kind: value.Time, Need: export.Filled, Paths: []string{"eventTime"}},
		{Name: "run_id", Kind: value.Text, Paths: []string{"run.runId"}},
		{Name: "job_name", Kind: value.Text, Paths: []string{"job.name"}},
		{Name: "inputs", Kind: value.Prose},
		{Name: "outputs", Kind: value.Prose},
	},
	Statement: `
-- There is nothing to query. Give the producer OpenLineage's file transport; in Spark:
--   spark.openlineage.transport.type=file
--   spark.openlineage.transport.location=exports/openlineage/YYYY-MM-DD.ndjson`,
}}
