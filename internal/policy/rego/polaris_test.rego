package polaris.authz_test

import data.polaris.authz
import data.tributary.access_test.holding

catalog := {"type": "CATALOG", "name": "prod"}

space(name) := {"type": "NAMESPACE", "name": name, "parents": [catalog]}

table(namespace, name) := {
	"type": "TABLE_LIKE", "name": name,
	"parents": [{"type": "ROOT", "name": "root_container"}, catalog, {"type": "NAMESPACE", "name": namespace}],
}

orders := table("north", "orders")

asks(who, action, resource) if {
	authz.allow with data.contracts as holding with input as {"actor": {"principal": who}, "action": action, "resource": resource}
}

allows(who, action, target) if asks(who, action, {"targets": [target]})

test_only_the_writer_commits if {
	every action in ["ADD_TABLE_SNAPSHOT", "SET_TABLE_SNAPSHOT_REF", "ADD_TABLE_SCHEMA", "UPDATE_TABLE", "LOAD_TABLE_WITH_WRITE_DELEGATION"] {
		allows("north_etl", action, orders)
		not allows("north_bi", action, orders)
	}
}

test_the_documented_shape_works_too if {
	allows("north_etl", "UPDATE_TABLE", {"type": "TABLE", "name": "orders", "parents": [catalog, {"type": "NAMESPACE", "name": "north"}]})
}

test_the_verifier_sets_refs_and_adds_nothing if {
	allows("verifier", "SET_TABLE_SNAPSHOT_REF", orders)
	not allows("verifier", "ADD_TABLE_SNAPSHOT", orders)
}

test_every_table_of_a_transaction_counts if {
	asks("north_etl", "COMMIT_TRANSACTION", {"targets": [orders, table("totals", "sales")]})
	not asks("north_etl", "COMMIT_TRANSACTION", {"targets": [orders, table("north", "returns")]})
	not asks("north_etl", "COMMIT_TRANSACTION", {"targets": []})
}

test_a_rename_needs_both_names if {
	asks("north_etl", "RENAME_TABLE", {"targets": [table("scratch", "t")], "secondaries": [space("totals")]})
	not asks("north_etl", "RENAME_TABLE", {"targets": [orders], "secondaries": [table("north", "returns")]})
	not asks("north_etl", "RENAME_TABLE", {"targets": [orders]})
}

test_nobody_creates_where_another_writers_name_could_be_taken if {
	allows("north_etl", "CREATE_TABLE_STAGED", space("totals"))
	not allows("north_etl", "CREATE_TABLE_STAGED", space("north"))
	not allows("north_bi", "CREATE_TABLE_STAGED", space("totals"))
}

test_the_group_lists_only_namespaces_of_open_tables if {
	allows("finance", "LIST_TABLES", space("totals"))
	allows("finance", "LIST_NAMESPACES", catalog)
	not allows("finance", "LIST_TABLES", space("north"))
	not allows("finance", "LOAD_TABLE", orders)
}

test_administrators_get_no_table if {
	asks("root", "CREATE_PRINCIPAL", {})
	not allows("root", "LOAD_TABLE", orders)
	not asks("north_etl", "CREATE_PRINCIPAL", {})
}

test_the_unknown_is_denied if {
	not allows("north_etl", "SOMETHING_NEW", orders)
	not allows("north_etl", "LOAD_TABLE", {"type": "TABLE_LIKE", "name": "north.orders", "parents": [catalog]})
	not authz.allow with data.contracts as holding with input as {}
}
