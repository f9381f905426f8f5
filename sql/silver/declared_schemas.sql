-- Tables' columns as contracts, live engines and Iceberg catalogs give them.
-- store: whole
select table_name, timestamp '1900-01-01 00:00:00' as known_from, cast(0 as bigint) as version, column_names
from silver.contract_schemas
union all
select table_name, known_from, version, column_names
from silver.engine_schemas
union all
select table_name, committed_at, schema_id, json_texts(detail, '$.fields[*].name')
from silver.catalog_events
where kind = 'schema';
