# For Trino's access control: `allow` for single requests and `batch` for filters.
package trino

import data.tributary.access

who := input.context.identity.user

operation := input.action.operation

reads := {"SelectFromColumns", "ShowColumns", "ShowCreateTable", "FilterTables", "FilterColumns"}

writes := {
	"InsertIntoTable", "DeleteFromTable", "UpdateTableColumns", "TruncateTable", "CreateTable", "DropTable",
	"AddColumn", "AlterColumn", "DropColumn", "RenameColumn", "SetTableProperties", "SetTableComment", "SetColumnComment",
	"CreateView", "DropView", "SetViewComment", "CreateMaterializedView", "RefreshMaterializedView",
	"DropMaterializedView", "SetMaterializedViewProperties",
}

# Those that adopt files from elsewhere are left out.
procedures := {
	"optimize": "maintain", "optimize_manifests": "maintain", "expire_snapshots": "maintain",
	"remove_orphan_files": "maintain", "drop_extended_stats": "maintain", "rollback_to_snapshot": "write",
}

mounts := data.contracts.trino_mounts

# A name's longest leading part that has a mount is replaced.
mounted(parts) := concat(".", array.concat([mounts[lead]], array.slice(parts, length, count(parts)))) if {
	length := max({n | some n in numbers.range(1, count(parts)); mounts[concat(".", array.slice(parts, 0, n))]})
	lead := concat(".", array.slice(parts, 0, length))
}

schema_name(schema) := mounted([lower(schema.catalogName), lower(schema.schemaName)])

table_name(table) := base_of(mounted([lower(table.catalogName), lower(table.schemaName), lower(table.tableName)])) if {
	not contains(table.tableName, ".")
}

# orders$files and its kind show the values of orders.
base_of(name) := name if {
	data.contracts.tables[name]
} else := regex.replace(name, `\$[^.$]*$`, "")

default allow := false

allow if permits(object.get(input.action, "resource", {}))

allow if {
	operation in {"RenameTable", "RenameView", "RenameMaterializedView"}
	access.may(who, "write", table_name(input.action.resource.table))
	access.may(who, "write", table_name(input.action.targetResource.table))
}

batch contains index if {
	operation != "FilterColumns"
	some index, resource in input.action.filterResources
	permits(resource)
}

batch contains index if {
	operation == "FilterColumns"
	[resource] := input.action.filterResources
	permits(resource)
	some index, _ in resource.table.columns
}

permits(_) if {
	operation in {"ExecuteQuery", "SetSystemSessionProperty", "SetCatalogSessionProperty", "ShowFunctions"}
	access.is_known(who)
}

permits(resource) if {
	operation in {"AccessCatalog", "FilterCatalogs", "ShowSchemas"}
	sees_catalog(resource.catalog.name)
}

permits(resource) if {
	operation in {"FilterSchemas", "ShowTables", "ShowCreateSchema"}
	sees_schema(resource.schema)
}

permits(resource) if {
	operation == "CreateSchema"
	access.may_within(who, "write", schema_name(resource.schema))
}

permits(resource) if {
	operation in reads
	lists_metadata(resource.table)
}

permits(resource) if {
	operation in reads
	access.may(who, "read", table_name(resource.table))
}

permits(resource) if {
	operation in writes
	access.may(who, "write", table_name(resource.table))
}

permits(resource) if {
	operation == "ExecuteTableProcedure"
	access.may(who, procedures[lower(resource.function.functionName)], table_name(resource.table))
}

# A view passes its owner's rights on to others, so a mere reader may lend only what the group could see.
permits(resource) if {
	operation == "CreateViewWithSelectFromColumns"
	may_lend(table_name(resource.table))
}

# A connector's own functions, such as query and table_changes, read tables without naming them here.
permits(resource) if {
	operation in {"ExecuteFunction", "FilterFunctions", "CreateViewWithExecuteFunction"}
	resource.function.catalogName == "system"
	resource.function.schemaName == "builtin"
}

may_lend(name) if access.may(who, "write", name)

may_lend(name) if {
	access.is_open(data.contracts.tables[name])
	access.may(who, "read", name)
}

sees_catalog("system") if access.is_known(who)

sees_catalog(catalog) if access.may_within(who, "read", mounted([lower(catalog)]))

sees_catalog(catalog) if {
	some lead, space in mounts
	startswith(lead, concat("", [lower(catalog), "."]))
	access.may_within(who, "read", space)
}

sees_schema(schema) if lists_metadata(schema)

sees_schema(schema) if access.may_within(who, "read", schema_name(schema))

# Trino filters the rows of these through this policy.
lists_metadata(place) if {
	place.schemaName == "information_schema"
	sees_catalog(place.catalogName)
}

lists_metadata(place) if {
	place.catalogName == "system"
	place.schemaName in {"jdbc", "metadata"}
	access.is_known(who)
}
