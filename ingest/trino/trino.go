// Package trino describes Trino's completed-query events.
package trino

import (
	"github.com/tidwall/gjson"

	"tributary/ingest"
	"tributary/ingest/export"
	"tributary/ingest/value"
	"tributary/lineage"
	"tributary/lineage/history"
)

// Engine is Trino.
type Engine struct{}

// Dialect implements ingest.Engine.
func (Engine) Dialect() *lineage.Dialect { return lineage.Trino }

// Feeds implements ingest.Engine.
func (Engine) Feeds() []ingest.Feed { return []ingest.Feed{events} }

// Record reads an event's ioMetadata.
func (Engine) Record(inputs, output string) (record history.Record) {
	for _, input := range gjson.Parse(inputs).Array() {
		if name := tableName(input, "catalogName"); name != nil {
			record.Reads = append(record.Reads, name)
		}
	}
	written := gjson.Parse(output)
	target := tableName(written, "catalogName")
	if target == nil {
		return record
	}
	record.Writes = []lineage.Name{target}
	for _, column := range ingest.Member(written, "columns").Array() {
		for _, source := range ingest.Member(column, "sourceColumns").Array() {
			if from := tableName(source, "catalog"); from != nil {
				record.Edges = append(record.Edges, history.RecordedEdge{
					From: from, FromColumn: ingest.Member(source, "columnName").Str,
					To: target, ToColumn: ingest.Member(column, "columnName").Str, Role: lineage.Transformation,
				})
			}
		}
	}
	return record
}

func tableName(object gjson.Result, catalogKey string) lineage.Name {
	table := ingest.Member(object, "table").Str
	if table == "" {
		return nil
	}
	return lineage.Name{ingest.Member(object, catalogKey).Str, ingest.Member(object, "schema").Str, table}
}

func at(path, name string, kind value.Kind, need export.Need) export.Column {
	return export.Column{Name: name, Kind: kind, Need: need, Paths: []string{path}}
}

var events = ingest.Feed{Name: "trino_events", Key: "queries", History: true, Layout: export.Layout{
	Columns: []export.Column{
		at("metadata.queryId", "query_id", value.Text, export.Filled),
		at("metadata.query", "query", value.Prose, export.Optional),
		at("metadata.preparedQuery", "prepared_query", value.Prose, export.Optional),
		at("metadata.queryState", "query_state", value.Text, export.Filled),
		at("metadata.updateType", "update_type", value.Text, export.Optional),
		at("context.user", "user_name", value.Text, export.Present),
		at("context.clientTags", "client_tags", value.Prose, export.Optional),
		at("context.catalog", "catalog_name", value.Text, export.Optional),
		at("context.schema", "schema_name", value.Text, export.Optional),
		at("statistics.cpuTime", "cpu_time", value.Seconds, export.Present),
		at("ioMetadata.inputs", "inputs", value.Prose, export.Optional),
		at("ioMetadata.output", "output", value.Prose, export.Optional),
		at("endTime", "end_time", value.Time, export.Present),
	},
	// These make up nearly all of an event that may be half a megabyte.
	Discard: []string{
		"metadata.payload", "metadata.plan", "metadata.jsonPlan",
		"statistics.operatorSummaries", "statistics.planNodeStatsAndCosts", "statistics.optimizerRulesSummaries",
		"statistics.outputBufferUtilization", "statistics.cpuTimeDistribution", "statistics.stageGcStatistics",
		"failureInfo.failuresJson",
	},
	Statement: `
-- Trino keeps no history to query. Name a folder in queries, keep "tributary receive"
-- running, and put this in Trino's etc/event-listener.properties:
--   event-listener.name=http
--   http-event-listener.log-completed=true
--   http-event-listener.connect-ingest-uri=http://127.0.0.1:8090/
--   http-event-listener.connect-retry-count=60`,
}}
