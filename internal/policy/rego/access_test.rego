package tributary.access_test

import data.tributary.access

plain := {
	"writer": "north_etl", "previous_writer": "", "previous_writer_until": 0, "readers": [], "maintainers": [],
	"region": "eu", "aggregate": false, "personal": [],
}

spaces := {
	"lake": ["lake.north.orders", "lake.north.by_customer", "lake.north.returns", "lake.totals.sales", "lake.south.orders"],
	"lake.north": ["lake.north.orders", "lake.north.by_customer", "lake.north.returns"],
	"lake.totals": ["lake.totals.sales"],
	"lake.south": ["lake.south.orders"],
}

holding := {
	"tables": {
		"lake.north.orders": object.union(plain, {
			"readers": ["north_*", "finance"], "maintainers": ["compactor"], "personal": ["email"],
			"previous_writer": "old_etl", "previous_writer_until": 1000,
		}),
		"lake.north.by_customer": object.union(plain, {"aggregate": true, "personal": ["email"]}),
		"lake.north.returns": object.union(plain, {"writer": "returns_etl"}),
		"lake.totals.sales": object.union(plain, {"aggregate": true}),
		"lake.south.orders": object.union(plain, {"writer": "", "region": "tr"}),
	},
	"spaces": spaces,
	"samples": spaces,
	"catalogs": {"prod": "lake"},
	"trino_mounts": {"iceberg": "lake", "hive.shared": "lake.totals"},
	"settings": {
		"group": ["finance"], "admins": ["root"], "verifiers": {"eu": ["verifier"]}, "engines": {"tr": ["pool"]},
		"ungoverned": {"lake.scratch": {"principals": ["*"], "region": "eu"}, "lake.south": {"principals": ["south_etl"], "region": "tr"}},
	},
}

rights(who, name) := granted if {
	granted := {action | some action in ["read", "write", "maintain", "verify"]; access.may(who, action, name)} with data.contracts as holding
}

test_the_writer_does_all_but_verify if rights("north_etl", "lake.north.orders") == {"read", "write", "maintain"}

test_a_reader_only_reads if rights("north_bi", "lake.north.orders") == {"read"}

test_a_maintainer_does_not_write if rights("compactor", "lake.north.orders") == {"read", "maintain"}

test_a_stranger_has_nothing if rights("south_etl", "lake.north.orders") == set()

test_no_name_is_not_the_missing_writer if {
	rights("", "lake.south.orders") == set()
	rights("", "lake.scratch.t") == set()
}

test_verifiers_and_engines_stay_in_their_region if {
	rights("verifier", "lake.north.orders") == {"read", "verify"}
	rights("verifier", "lake.south.orders") == set()
	rights("pool", "lake.south.orders") == {"read", "write", "maintain"}
	rights("pool", "lake.north.orders") == set()
}

test_the_overlap_ends if {
	"write" in rights("old_etl", "lake.north.orders") with time.now_ns as 999999999999
	rights("old_etl", "lake.north.orders") == set() with time.now_ns as 1000000000000
}

test_the_group_sees_only_aggregates_without_personal_columns if {
	rights("finance", "lake.totals.sales") == {"read"}
	every name in ["lake.north.orders", "lake.north.by_customer", "lake.north.returns", "lake.scratch.t"] {
		rights("finance", name) == set()
	}
}

test_a_table_without_a_contract_is_closed_unless_ungoverned if {
	rights("north_etl", "lake.north.other") == set()
	rights("north_etl", "lake.scratchy.t") == set()
	rights("south_etl", "lake.south.other") == {"read", "write", "maintain"}
	rights("south_etl", "lake.south.orders") == set()
}

totals(who, columns) := answer if {
	answer := access.decision with data.contracts as holding
		with input as {"principal": who, "action": "aggregate", "table": "lake.north.orders", "columns": columns}
}

test_totals_show_the_group_no_personal_column if {
	totals("finance", ["country"]).allow
	totals("finance", ["country", "EMAIL.domain"]) == {"allow": false, "reason": "email is personal"}
	not totals("finance", ["*"]).allow
	not totals("south_etl", ["country"]).allow
	totals("north_bi", ["email"]).allow
}
