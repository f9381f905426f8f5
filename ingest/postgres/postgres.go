// Package postgres describes PostgreSQL's csvlog and jsonlog, and reads pg_stat_statements live.
package postgres

import (
	"tributary/ingest"
	"tributary/ingest/export"
	"tributary/ingest/value"
	"tributary/lineage"
	"tributary/lineage/history"
)

// Engine is PostgreSQL.
type Engine struct{}

// Dialect implements ingest.Engine.
func (Engine) Dialect() *lineage.Dialect { return lineage.Postgres }

// Feeds implements ingest.Engine.
func (Engine) Feeds() []ingest.Feed { return []ingest.Feed{log, statistics, columns} }

// Record implements ingest.Engine. The log names no tables.
func (Engine) Record(_, _ string) history.Record { return history.Record{} }

// column is known by its csvlog name, which CloudNativePG nests under "record", and its jsonlog name.
func column(name, jsonlog string, kind value.Kind, need export.Need) export.Column {
	return export.Column{Name: name, Kind: kind, Need: need, Paths: []string{name, jsonlog, "record." + name}}
}

var log = ingest.Feed{Name: "postgres_log", Key: "queries", History: true, Layout: export.Layout{
	Columns: []export.Column{
		column("log_time", "timestamp", value.Time, export.Present),
		column("user_name", "user", value.Text, export.Optional),
		column("database_name", "dbname", value.Text, export.Optional),
		column("session_id", "session_id", value.Text, export.Present),
		column("session_line_num", "line_num", value.Integer, export.Present),
		column("command_tag", "ps", value.Text, export.Optional),
		column("error_severity", "error_severity", value.Text, export.Optional),
		column("message", "message", value.Prose, export.Present),
		column("detail", "detail", value.Prose, export.Optional),
		column("query", "statement", value.Prose, export.Optional),
		{Name: "logger", Kind: value.Text},
	},
	Positional: []string{
		"log_time", "user_name", "database_name", "process_id", "connection_from", "session_id", "session_line_num",
		"command_tag", "session_start_time", "virtual_transaction_id", "transaction_id", "error_severity",
		"sql_state_code", "message", "detail", "hint", "internal_query", "internal_query_pos", "context", "query",
		"query_pos", "location", "application_name", "backend_type", "leader_pid", "query_id",
	},
	Fewest: 23,
	Statement: `
-- Restart the server afterwards. A threshold above 0 would hide short statements.
alter system set logging_collector = on;
alter system set log_destination = 'csvlog';
alter system set log_filename = 'postgresql-%Y-%m-%d.log';
alter system set log_min_duration_statement = 0;
alter system set lc_messages = 'C';`,
}}

// The information schema would show only the tables that the role may use.
var columns = ingest.ColumnsFeed(ingest.View{
	Select: `select current_database() as table_catalog, nspname as table_schema, relname as table_name,
  attname as column_name, attnum as ordinal_position
from pg_attribute
join pg_class on attrelid = pg_class.oid
join pg_namespace on relnamespace = pg_namespace.oid`,
	Where: "attnum > 0 and not attisdropped and relkind in ('r', 'p', 'v', 'm', 'f') and nspname !~ '^pg_' and nspname <> 'information_schema'",
})
