package trino_test

import data.tributary.access_test.holding
import data.trino

table(schema, name) := {"table": {"catalogName": "iceberg", "schemaName": schema, "tableName": name, "columns": ["id", "net"]}}

orders := table("north", "orders")

asks(who, action) if {
	trino.allow with data.contracts as holding with input as {"context": {"identity": {"user": who}}, "action": action}
}

allows(who, operation, resource) if asks(who, {"operation": operation, "resource": resource})

filtered(who, operation, resources) := indices if {
	indices := trino.batch with data.contracts as holding
		with input as {"context": {"identity": {"user": who}}, "action": {"operation": operation, "filterResources": resources}}
}

test_only_the_writer_writes if {
	every operation in trino.writes {
		allows("north_etl", operation, orders)
		not allows("north_bi", operation, orders)
	}
}

test_metadata_tables_get_the_base_tables_decision if {
	every suffix in ["$files", "$partitions", "$snapshots", "$FILES"] {
		allows("north_bi", "SelectFromColumns", table("north", concat("", ["orders", suffix])))
		allows("finance", "SelectFromColumns", table("totals", concat("", ["sales", suffix])))
		not allows("finance", "SelectFromColumns", table("north", concat("", ["orders", suffix])))
		not allows("south_etl", "SelectFromColumns", table("south", concat("", ["orders", suffix])))
	}
}

test_the_group_is_shown_only_open_tables if {
	filtered("finance", "FilterTables", [orders, table("totals", "sales"), table("north", "by_customer")]) == {1}
	filtered("finance", "FilterSchemas", [{"schema": {"catalogName": "iceberg", "schemaName": name}} |
		some name in ["north", "totals", "information_schema", "scratch"]
	]) == {1, 2}
	filtered("finance", "FilterCatalogs", [{"catalog": {"name": name}} | some name in ["pg", "iceberg", "hive", "system"]]) == {1, 2, 3}
}

test_column_indices_refer_to_the_columns if {
	filtered("north_bi", "FilterColumns", [orders]) == {0, 1}
	filtered("finance", "FilterColumns", [orders]) == set()
}

test_browsing_works if {
	asks("finance", {"operation": "ExecuteQuery"})
	allows("finance", "SelectFromColumns", table("information_schema", "tables"))
	not allows("finance", "SelectFromColumns", {"table": {"catalogName": "system", "schemaName": "runtime", "tableName": "queries"}})
}

test_a_rename_needs_both_names if {
	asks("north_etl", {"operation": "RenameTable", "resource": table("scratch", "t"), "targetResource": orders})
	not asks("north_bi", {"operation": "RenameTable", "resource": table("scratch", "t"), "targetResource": orders})
	not asks("north_bi", {"operation": "RenameTable", "resource": orders, "targetResource": table("scratch", "t")})
}

test_a_maintainer_compacts_and_does_not_roll_back if {
	allows("compactor", "ExecuteTableProcedure", object.union(orders, {"function": {"functionName": "OPTIMIZE"}}))
	not allows("compactor", "ExecuteTableProcedure", object.union(orders, {"function": {"functionName": "ROLLBACK_TO_SNAPSHOT"}}))
}

test_a_reader_cannot_lend_rows_through_a_view if {
	not allows("north_bi", "CreateViewWithSelectFromColumns", orders)
	allows("finance", "CreateViewWithSelectFromColumns", table("totals", "sales"))
}

test_what_names_no_table_is_denied if {
	every operation in ["ExecuteProcedure", "ExecuteFunction", "ImpersonateUser", "SomethingNew"] {
		not allows("north_etl", operation, {"function": {"catalogName": "iceberg", "schemaName": "system", "functionName": "table_changes"}})
	}
}
