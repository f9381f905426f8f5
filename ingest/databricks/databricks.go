// Package databricks describes Databricks' system tables, and reads them live.
package databricks

import (
	"fmt"
	"strings"

	"tributary/ingest"
	"tributary/ingest/export"
	"tributary/ingest/value"
	"tributary/lineage"
	"tributary/lineage/history"
)

// Engine is Databricks.
type Engine struct{}

// Dialect implements ingest.Engine.
func (Engine) Dialect() *lineage.Dialect { return lineage.Databricks }

// Feeds implements ingest.Engine.
func (Engine) Feeds() []ingest.Feed {
	return []ingest.Feed{queries, usage, prices, tableLineage, columnLineage, columns}
}

// Record reads one row of the lineage tables. Each side is a table's full name,
// then its column on a second line.
func (Engine) Record(source, target string) history.Record {
	record, edge := history.Record{Linked: true}, history.RecordedEdge{Role: lineage.Transformation}
	if edge.From, edge.FromColumn = split(source); edge.From != nil {
		record.Reads = []lineage.Name{edge.From}
	}
	if edge.To, edge.ToColumn = split(target); edge.To != nil {
		record.Writes = []lineage.Name{edge.To}
	}
	if edge.From != nil && edge.To != nil {
		record.Edges = []history.RecordedEdge{edge}
	}
	return record
}

// split returns no name for a path, which has none.
func split(side string) (table lineage.Name, column string) {
	name, column, _ := strings.Cut(side, "\n")
	if name == "" {
		return nil, ""
	}
	return strings.Split(strings.ReplaceAll(name, "`", ""), "."), column
}

// viewed gives a feed its view, and the statement that exports it.
func viewed(folder, remark string, feed ingest.Feed, view ingest.View) ingest.Feed {
	feed.View = &view
	feed.Statement = remark + "insert overwrite directory '/Volumes/CATALOG/SCHEMA/tributary/" + folder + "/YYYY-MM-DD' using json\n" +
		view.Since(fmt.Sprintf("current_date() - interval %d days", view.LookBack)) + ";"
	return feed
}

var queries = viewed("query_history", "-- Run as a user who may see statement_text, or it reads <REDACTED>.\n", ingest.Feed{Name: "databricks_queries", Key: "queries", History: true, Layout: export.Layout{
	Columns: []export.Column{
		{Name: "statement_id", Kind: value.Text, Need: export.Filled},
		{Name: "session_id", Kind: value.Text},
		{Name: "executed_by", Kind: value.Text, Need: export.Present},
		{Name: "statement_text", Kind: value.Prose},
		{Name: "execution_status", Kind: value.Text, Need: export.Filled},
		{Name: "warehouse_id", Kind: value.Text, Need: export.Present, Paths: []string{"compute.warehouse_id"}},
		{Name: "query_tags", Kind: value.Prose},
		{Name: "end_time", Kind: value.Time, Need: export.Present},
		{Name: "execution_duration_ms", Kind: value.Integer, Need: export.Present},
		{Name: "total_task_duration_ms", Kind: value.Integer, Need: export.Present},
	},
}}, ingest.View{
	Select: "select * from system.query.history", By: "end_time", LookBack: 3,
})

var usage = viewed("usage", "-- Corrections keep their usage time, so filter on ingestion_date.\n", ingest.Feed{Name: "databricks_usage", Key: "usage", Layout: export.Layout{
	Columns: []export.Column{
		{Name: "record_id", Kind: value.Text, Need: export.Filled},
		{Name: "workspace_id", Kind: value.Text},
		{Name: "sku_name", Kind: value.Text, Need: export.Filled},
		{Name: "cloud", Kind: value.Text},
		{Name: "usage_unit", Kind: value.Text},
		{Name: "usage_start_time", Kind: value.Time, Need: export.Filled},
		{Name: "usage_quantity", Kind: value.Number, Need: export.Filled},
		{Name: "warehouse_id", Kind: value.Text, Paths: []string{"usage_metadata.warehouse_id"}},
		{Name: "job_run_id", Kind: value.Text, Paths: []string{"usage_metadata.job_run_id"}},
		{Name: "custom_tags", Kind: value.Prose},
	},
}}, ingest.View{
	Select: "select * from system.billing.usage", By: "ingestion_date", LookBack: 3, Concerns: "usage_date",
})

var prices = viewed("list_prices", "", ingest.Feed{Name: "databricks_prices", Key: "prices", Layout: export.Layout{
	Columns: []export.Column{
		{Name: "sku_name", Kind: value.Text, Need: export.Filled},
		{Name: "cloud", Kind: value.Text},
		{Name: "usage_unit", Kind: value.Text},
		{Name: "currency_code", Kind: value.Text, Need: export.Filled},
		{Name: "price_start_time", Kind: value.Time, Need: export.Filled},
		{Name: "price_end_time", Kind: value.Time},
		{Name: "effective_price", Kind: value.Number, Paths: []string{"pricing.effective_list.default"}},
		{Name: "list_price", Kind: value.Number, Paths: []string{"pricing.default"}},
	},
}}, ingest.View{
	Select: "select * from system.billing.list_prices", Where: "currency_code = 'USD'",
})

var (
	tableLineage  = lineageFeed("table_lineage")
	columnLineage = lineageFeed("column_lineage")
)

func lineageFeed(table string) ingest.Feed {
	return viewed(table, "", ingest.Feed{Name: "databricks_" + table, Key: table, History: true, Layout: export.Layout{
		Columns: []export.Column{
			{Name: "statement_id", Kind: value.Text},
			{Name: "entity_type", Kind: value.Text},
			{Name: "entity_run_id", Kind: value.Text},
			{Name: "job_run_id", Kind: value.Text, Paths: []string{"entity_metadata.job_info.job_run_id"}},
			{Name: "created_by", Kind: value.Text},
			{Name: "event_time", Kind: value.Time, Need: export.Present},
			{Name: "source_table_full_name", Kind: value.Text, Need: export.Present},
			{Name: "source_column_name", Kind: value.Text},
			{Name: "target_table_full_name", Kind: value.Text},
			{Name: "target_column_name", Kind: value.Text},
			{Name: "target_type", Kind: value.Text},
		},
	}}, ingest.View{Select: "select * from system.access." + table, By: "event_date", LookBack: 3})
}

var columns = ingest.ColumnsFeed(ingest.View{
	Select: "select table_catalog, table_schema, table_name, column_name, ordinal_position\nfrom system.information_schema.columns",
	Where:  "table_schema <> 'information_schema'",
})
