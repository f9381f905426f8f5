// Package snowflake describes Snowflake's views, and reads them live.
package snowflake

import (
	"fmt"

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
	return []ingest.Feed{queries, metering, bill, attribution, accessHistory, columns}
}

// viewed gives a feed its view, and the statement that exports it. That writes into
// a dated folder, since of two files the later path wins.
func viewed(folder string, feed ingest.Feed, view ingest.View) ingest.Feed {
	from := fmt.Sprintf("dateadd(day, -%d, current_date)", view.LookBack)
	if view.Restated {
		from = "dateadd(month, -1, date_trunc(month, current_date))"
	}
	feed.View, feed.Statement = &view, "copy into @tributary/"+folder+"/YYYY-MM-DD/ from (\n"+view.Since(from)+`
) file_format = (type = csv field_optionally_enclosed_by = '"') header = true overwrite = true;`
	return feed
}

var queries = viewed("query_history", ingest.Feed{Name: "snowflake_queries", Key: "queries", History: true, Layout: export.Layout{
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
}}, ingest.View{
	Select: `select query_id, query_text, query_type, database_name, schema_name, session_id, user_name,
  warehouse_id, warehouse_name, warehouse_size, query_tag, execution_status, end_time, execution_time
from snowflake.account_usage.query_history`,
	By: "end_time", LookBack: 3,
})

var metering = viewed("metering", ingest.Feed{Name: "snowflake_metering", Key: "metering", Layout: export.Layout{
	Columns: []export.Column{
		{Name: "start_time", Kind: value.Time, Need: export.Filled},
		{Name: "warehouse_id", Kind: value.Integer},
		{Name: "warehouse_name", Kind: value.Text},
		{Name: "credits_used_compute", Kind: value.Number, Need: export.Filled},
		{Name: "credits_attributed_compute_queries", Kind: value.Number},
	},
}}, ingest.View{
	Select: `select start_time, warehouse_id, warehouse_name, credits_used_compute, credits_attributed_compute_queries
from snowflake.account_usage.warehouse_metering_history`,
	By: "start_time", LookBack: 8,
})

var bill = viewed("bill", ingest.Feed{Name: "snowflake_bill", Key: "bill", Layout: export.Layout{
	Columns: []export.Column{
		{Name: "account_name", Kind: value.Text},
		{Name: "account_locator", Kind: value.Text},
		{Name: "usage_date", Kind: value.Date, Need: export.Filled},
		{Name: "usage_type", Kind: value.Text, Need: export.Filled},
		{Name: "usage", Kind: value.Text},
		{Name: "currency", Kind: value.Text, Need: export.Filled},
		{Name: "usage_in_currency", Kind: value.Number, Need: export.Filled},
	},
}}, ingest.View{
	Select: "select *\nfrom snowflake.organization_usage.usage_in_currency_daily",
	By:     "usage_date", Restated: true,
})

var attribution = viewed("attribution", ingest.Feed{Name: "snowflake_attribution", Key: "attribution", History: true, Layout: export.Layout{
	Columns: []export.Column{
		{Name: "query_id", Kind: value.Text, Need: export.Filled},
		{Name: "credits_attributed_compute", Kind: value.Number, Need: export.Present},
	},
}}, ingest.View{
	Select: "select query_id, end_time, credits_attributed_compute\nfrom snowflake.account_usage.query_attribution_history",
	By:     "end_time", LookBack: 3,
})

var accessHistory = viewed("access_history", ingest.Feed{Name: "snowflake_access_history", Key: "access_history", History: true, Layout: export.Layout{
	Columns: []export.Column{
		{Name: "query_id", Kind: value.Text, Need: export.Filled},
		{Name: "direct_objects_accessed", Kind: value.Prose},
		{Name: "base_objects_accessed", Kind: value.Prose},
		{Name: "objects_modified", Kind: value.Prose},
	},
}}, ingest.View{
	Select: `select query_id, query_start_time, direct_objects_accessed, base_objects_accessed, objects_modified
from snowflake.account_usage.access_history`,
	By: "query_start_time", LookBack: 3,
})

var columns = ingest.ColumnsFeed(ingest.View{
	Select: "select table_catalog, table_schema, table_name, column_name, ordinal_position\nfrom snowflake.account_usage.columns",
	Where:  "deleted is null",
})
