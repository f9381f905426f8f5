// Package bigquery describes BigQuery's jobs and the Cloud Billing export, and reads them live.
package bigquery

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"tributary/ingest"
	"tributary/ingest/export"
	"tributary/ingest/value"
	"tributary/lineage"
	"tributary/lineage/history"
)

// Engine is BigQuery.
type Engine struct{}

// Dialect implements ingest.Engine.
func (Engine) Dialect() *lineage.Dialect { return lineage.BigQuery }

// Feeds implements ingest.Engine.
func (Engine) Feeds() []ingest.Feed { return []ingest.Feed{jobs, bill, columns} }

// Record reads a job's referenced_tables and destination_table.
func (Engine) Record(referenced, destination string) history.Record {
	return history.Record{Reads: tableNames(referenced), Writes: tableNames(destination)}
}

// tableNames leaves out the hidden datasets that hold results and scripts' temporary tables.
func tableNames(tables string) (names []lineage.Name) {
	for _, table := range gjson.Parse(tables).Array() {
		dataset := ingest.Member(table, "dataset_id").Str
		name, _, _ := strings.Cut(ingest.Member(table, "table_id").Str, "$")
		if dataset != "" && dataset[0] != '_' && name != "" {
			names = append(names, lineage.Name{ingest.Member(table, "project_id").Str, dataset, name})
		}
	}
	return names
}

// An export's statement has these, for the reader to fill in. A connection fills them in itself.
const (
	anyRegion       = "`region-eu`"
	anyBillingTable = "`PROJECT.DATASET.gcp_billing_export_v1_ACCOUNT`"
)

var jobsView = ingest.View{
	Select: `select job_id, parent_job_id, project_id, session_info, user_email, statement_type, state, query,
  reservation_id, creation_time, start_time, end_time, total_bytes_billed, total_slot_ms, error_result, labels,
  referenced_tables, destination_table
from ` + anyRegion + ".INFORMATION_SCHEMA.JOBS",
	By: "creation_time", LookBack: 3,
}

// Rows are added to a month for weeks. Divided by the day of their export, only the new ones are stored.
var billView = ingest.View{Select: "select *\nfrom " + anyBillingTable, By: "invoice.month", Within: "export_time", Restated: true}

var columns = ingest.ColumnsFeed(ingest.View{
	Select: "select table_catalog, table_schema, table_name, column_name, ordinal_position\nfrom " + anyRegion + ".INFORMATION_SCHEMA.COLUMNS",
	Where:  "ordinal_position is not null", // Pseudocolumns have none.
})

var jobs = ingest.Feed{Name: "bigquery_jobs", Key: "queries", History: true, View: &jobsView, Layout: export.Layout{
	Columns: []export.Column{
		{Name: "job_id", Kind: value.Text, Need: export.Filled},
		{Name: "parent_job_id", Kind: value.Text},
		{Name: "project_id", Kind: value.Text, Need: export.Filled},
		{Name: "session_id", Kind: value.Text, Paths: []string{"session_info.session_id"}},
		{Name: "user_email", Kind: value.Text, Need: export.Present},
		{Name: "statement_type", Kind: value.Text},
		{Name: "state", Kind: value.Text},
		{Name: "query", Kind: value.Prose},
		{Name: "default_dataset", Kind: value.Text, Paths: []string{"default_dataset.dataset_id"}},
		{Name: "default_project", Kind: value.Text, Paths: []string{"default_dataset.project_id"}},
		{Name: "reservation_id", Kind: value.Text},
		{Name: "start_time", Kind: value.Time},
		{Name: "end_time", Kind: value.Time, Need: export.Present},
		{Name: "total_bytes_billed", Kind: value.Integer, Need: export.Present},
		{Name: "total_slot_ms", Kind: value.Integer},
		{Name: "error_reason", Kind: value.Text, Paths: []string{"error_result.reason"}},
		{Name: "error_message", Kind: value.Prose, Paths: []string{"error_result.message"}},
		{Name: "labels", Kind: value.Prose},
		{Name: "referenced_tables", Kind: value.Prose},
		{Name: "destination_table", Kind: value.Prose},
	},
	Statement: `
-- EXPORT DATA can't read INFORMATION_SCHEMA, so copy first. Repeat per project and region.
create temp table jobs as
` + jobsView.Since(fmt.Sprintf("timestamp_sub(current_timestamp(), interval %d day)", jobsView.LookBack)) + `;

export data options (uri = 'gs://BUCKET/jobs/YYYY-MM-DD/*.json.gz', format = 'JSON', compression = 'GZIP', overwrite = true)
as select * from jobs;`,
}}

var bill = ingest.Feed{Name: "bigquery_bill", Key: "bill", View: &billView, Layout: export.Layout{
	Columns: []export.Column{
		{Name: "invoice_month", Kind: value.Month, Need: export.Filled, Paths: []string{"invoice.month"}},
		{Name: "billing_account_id", Kind: value.Text},
		{Name: "cost_type", Kind: value.Text},
		{Name: "service", Kind: value.Text, Need: export.Present, Paths: []string{"service.description"}},
		{Name: "sku", Kind: value.Text, Need: export.Present, Paths: []string{"sku.description"}},
		{Name: "usage_start_time", Kind: value.Time, Need: export.Present},
		{Name: "project_id", Kind: value.Text, Paths: []string{"project.id"}},
		{Name: "labels", Kind: value.Prose},
		{Name: "cost", Kind: value.Number, Need: export.Filled},
		{Name: "credits", Kind: value.Prose},
		{Name: "credits_amount", Kind: value.Text},
		{Name: "currency", Kind: value.Text, Need: export.Filled},
	},
	Statement: `
-- Export whole invoice months, each time into a new folder.
export data options (uri = 'gs://BUCKET/billing/YYYY-MM-DD/*.json.gz', format = 'JSON', compression = 'GZIP', overwrite = true)
as ` + billView.Since("format_date('%Y%m', date_sub(current_date(), interval 1 month))") + ";",
}}
