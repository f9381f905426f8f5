# For Polaris's authorizer, which reads `allow` of this package.
package polaris.authz

import data.tributary.access

who := input.actor.principal

targets := input.resource.targets

secondaries := object.get(input.resource, "secondaries", [])

# Polaris sends no ref name, so whoever may set one ref may set any.
table_actions := object.union_n([
	{action: ["read"] | some action in {
		"LOAD_TABLE", "LOAD_TABLE_WITH_READ_DELEGATION", "TABLE_EXISTS", "REPORT_READ_METRICS",
		"LOAD_VIEW", "VIEW_EXISTS",
	}},
	{action: ["maintain"] | some action in {
		"ADD_TABLE_SNAPSHOT", "REMOVE_TABLE_SNAPSHOTS", "SET_TABLE_STATISTICS", "REMOVE_TABLE_STATISTICS",
		"LOAD_TABLE_WITH_WRITE_DELEGATION", "REPORT_WRITE_METRICS",
	}},
	{action: ["write"] | some action in {
		"UPDATE_TABLE", "COMMIT_TRANSACTION", "REMOVE_TABLE_SNAPSHOT_REF", "ADD_TABLE_SCHEMA", "SET_TABLE_CURRENT_SCHEMA",
		"ADD_TABLE_PARTITION_SPEC", "REMOVE_TABLE_PARTITION_SPECS", "ADD_TABLE_SORT_ORDER", "SET_TABLE_DEFAULT_SORT_ORDER",
		"SET_TABLE_LOCATION", "SET_TABLE_PROPERTIES", "REMOVE_TABLE_PROPERTIES", "ASSIGN_TABLE_UUID",
		"UPGRADE_TABLE_FORMAT_VERSION", "DROP_TABLE_WITH_PURGE", "DROP_TABLE_WITHOUT_PURGE", "REPLACE_VIEW", "DROP_VIEW",
	}},
	{"SET_TABLE_SNAPSHOT_REF": ["maintain", "verify"]},
])

# These name a namespace and not the new table.
creations := {
	"CREATE_TABLE_DIRECT", "CREATE_TABLE_DIRECT_WITH_WRITE_DELEGATION", "CREATE_TABLE_STAGED",
	"CREATE_TABLE_STAGED_WITH_WRITE_DELEGATION", "UPDATE_TABLE_FOR_STAGED_CREATE", "CREATE_VIEW", "CREATE_NAMESPACE",
}

# The documentation says TABLE, and the code sends TABLE_LIKE.
is_table(target) if target.type in {"TABLE_LIKE", "TABLE"}

name_of(target) := lower(concat(".", array.concat([catalog], parts))) if {
	path := array.concat(object.get(target, "parents", []), [target])
	[theirs] := [lower(step.name) | some step in path; step.type == "CATALOG"]
	catalog := object.get(data.contracts.catalogs, theirs, theirs)
	parts := [step.name | some step in path; step.type in {"NAMESPACE", "TABLE_LIKE", "TABLE"}]

	# With a dot in a part, two tables could share a name.
	not contains(concat("", parts), ".")
}

default allow := false

allow if {
	count(targets) > 0
	count(secondaries) == 0
	every target in targets {
		permits(target)
	}
}

allow if {
	input.action in {"RENAME_TABLE", "RENAME_VIEW"}
	count(targets) > 0
	count(secondaries) > 0
	every target in targets {
		is_table(target)
		access.may(who, "write", name_of(target))
	}
	every destination in secondaries {
		may_place(destination)
	}
}

# Catalogs, principals and roles are the administrators', which gives them no table.
allow if {
	access.listed(who, access.settings.admins)
	not regex.match(`TABLE|VIEW|TRANSACTION|NOTIFICATION`, input.action)
}

may_place(destination) if {
	is_table(destination)
	access.may(who, "write", name_of(destination))
}

may_place(destination) if {
	destination.type == "NAMESPACE"
	may_create_in(name_of(destination))
}

permits(target) if {
	is_table(target)
	some action in table_actions[input.action]
	access.may(who, action, name_of(target))
}

permits(target) if {
	input.action in creations
	target.type == "NAMESPACE"
	may_create_in(name_of(target))
}

permits(target) if {
	input.action == "CREATE_NAMESPACE"
	target.type == "CATALOG"
	access.may_within(who, "write", name_of(target))
}

permits(target) if {
	input.action in {"LIST_NAMESPACES", "LOAD_NAMESPACE_METADATA", "NAMESPACE_EXISTS"}
	not is_table(target)
	access.may_within(who, "read", name_of(target))
}

permits(target) if {
	input.action in {"LIST_TABLES", "LIST_VIEWS"}
	target.type == "NAMESPACE"
	space := name_of(target)
	access.may_within(who, "read", space)
	not hides_tables(space)
}

# The new table's name is unknown, so the principal must be the writer of every name that it could take.
may_create_in(space) if {
	access.may_within(who, "write", space)
	every name in tables_in(space) {
		access.may(who, "write", name)
	}
}

tables_in(space) := [name |
	some name in data.contracts.spaces[space]
	not contains(trim_prefix(name, concat("", [space, "."])), ".")
]

# A listing is all or nothing.
hides_tables(space) if {
	access.is_group(who)
	some name in tables_in(space)
	not access.may(who, "read", name)
}

hides_tables(space) if {
	access.is_group(who)
	some prefix, _ in access.settings.ungoverned
	access.within(space, prefix)
}
