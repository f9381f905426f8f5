// Package snowflake describes Snowflake's exports.
package snowflake

import (
	"tributary/ingest"
	"tributary/ingest/export"
	"tributary/ingest/value"
	"tributary/lineage"
)

// Engine is Snowflake.
type Engine struct{}

// Dialect implements ingest.Engine.
func (Engine) Dialect() *lineage.Dialect { return lineage.Snowflake }

// Feeds implements ingest.Engine.
func (Engine) Feeds() []ingest.Feed {
	return []ingest.Feed{queries, metering, bill, attribution, accessHistory}
}

// unload writes into a dated folder, since of two files the later path wins.
func unload(folder, query string) string {
	return "copy into @tributary/" + folder + "/YYYY-MM-DD/ from (" + query + `
) file_format = (type = csv field_optionally_enclosed_by = '"') header = true overwrite = true;`
}

var queries = ingest.Feed{Name: "snowflake_queries", Key: "queries", History: true, Layout: export.Layout{
	Columns: []export.Column{
		{Name: "query_id", Kind: value.Text, Need: export.Filled},
		{Name: "query_text", Kind: value.Prose},
		{Name: "query_type", Kind: value.Text},
		{Name: "database_name", Kind: value.Text},
		{Name: "schema_name", Kind: value.Text},
		{Name: "session_id", Kind: value.Text},
		{Name: "user_name", Kind: value.Text, Need: export.Present},
		{Name: "warehouse_id", Kind: value.Integer},
		{Name: "warehouse_name", Kind: value.Text},
		{Name: "warehouse_size", Kind: value.Text, Need: export.Present},
		{Name: "query_tag", Kind: value.Prose},
		{Name: "execution_status", Kind: value.Text, Need: export.Filled},
		{Name: "end_time", Kind: value.Time, Need: export.Present},
		{Name: "execution_time", Kind: value.Integer, Need: export.Present},
	},
	Statement: unload("query_history", `
  select query_id, query_text, query_type, database_name, schema_name, session_id, user_name,
    warehouse_id, warehouse_name, warehouse_size, query_tag, execution_status, end_time, execution_time
  from snowflake.account_usage.query_history
  where end_time >= dateadd(day, -3, current_date)`),
}}

var metering = ingest.Feed{Name: "snowflake_metering", Key: "metering", Layout: export.Layout{
	Columns: []export.Column{
		{Name: "start_time", Kind: value.Time, Need: export.Filled},
		{Name: "warehouse_id", Kind: value.Integer},
		{Name: "warehouse_name", Kind: value.Text},
		{Name: "credits_used_compute", Kind: value.Number, Need: export.Filled},
		{Name: "credits_attributed_compute_queries", Kind: value.Number},
	},
	Statement: unload("metering", `
  select start_time, warehouse_id, warehouse_name, credits_used_compute, credits_attributed_compute_queries
  from snowflake.account_usage.warehouse_metering_history
  where start_time >= dateadd(day, -8, current_date)`),
}}

var bill = ingest.Feed{Name: "snowflake_bill", Key: "bill", Layout: export.Layout{
	Columns: []export.Column{
		{Name: "account_name", Kind: value.Text},
		{Name: "account_locator", Kind: value.Text},
		{Name: "usage_date", Kind: value.Date, Need: export.Filled},
		{Name: "usage_type", Kind: value.Text, Need: export.Filled},
		{Name: "usage", Kind: value.Text},
		{Name: "currency", Kind: value.Text, Need: export.Filled},
		{Name: "usage_in_currency", Kind: value.Number, Need: export.Filled},
	},
	Statement: unload("bill", `
  select *
  from snowflake.organization_usage.usage_in_currency_daily
  where usage_date >= dateadd(month, -1, date_trunc(month, current_date))`),
}}

var attribution = ingest.Feed{Name: "snowflake_attribution", Key: "attribution", History: true, Layout: export.Layout{
	Columns: []export.Column{
		{Name: "query_id", Kind: value.Text, Need: export.Filled},
		{Name: "credits_attributed_compute", Kind: value.Number, Need: export.Present},
	},
	Statement: unload("attribution", `
  select query_id, credits_attributed_compute
  from snowflake.account_usage.query_attribution_history
  where end_time >= dateadd(day, -3, current_date)`),
}}

var accessHistory = ingest.Feed{Name: "snowflake_access_history", Key: "access_history", History: true, Layout: export.Layout{
	Columns: []export.Column{
		{Name: "query_id", Kind: value.Text, Need: export.Filled},
		{Name: "direct_objects_accessed", Kind: value.Prose},
		{Name: "base_objects_accessed", Kind: value.Prose},
		{Name: "objects_modified", Kind: value.Prose},
	},
	Statement: unload("access_history", `
  select query_id, direct_objects_accessed, base_objects_accessed, objects_modified
  from snowflake.account_usage.access_history
  where query_start_time >= dateadd(day, -3, current_date)`),
}}
