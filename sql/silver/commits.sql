-- Every snapshot, schema change and move of a branch or tag that a catalog has shown.
-- store: whole
-- not null: table_name, table_uuid, kind, committed_at
with events as (
    select *, json_text(detail, '$.summary.trino_query_id') as query_id from silver.catalog_events
),
makers as (
    select statement_id, min(source) as source
    from silver.statements
    where statement_id in (select query_id from events where query_id is not null)
    group by statement_id
)
select
    events.source as catalog_name,
    table_name,
    table_uuid,
    kind, -- snapshot, schema or ref.
    committed_at, -- For a schema or ref, the first time it is known to have been there.
    snapshot_id,
    cast(json_text(detail, '$.parent_id') as bigint) as parent_snapshot_id,
    schema_id,
    json_text(detail, '$.summary.operation') as operation,
    try_cast(json_text(detail, '$.summary."added-records"') as bigint) as added_rows,
    try_cast(json_text(detail, '$.summary."deleted-records"') as bigint) as deleted_rows,
    case
        when coalesce(json_text(detail, '$.summary."total-delete-files"'), '0') = '0'
            then try_cast(json_text(detail, '$.summary."total-records"') as bigint)
    end as row_count, -- Null once delete files make it unknown.
    try_cast(json_text(detail, '$.summary."total-files-size"') as bigint) as size_bytes,
    json_text(detail, '$.name') as ref_name,
    json_text(detail, '$.type') as ref_type,
    json_text(detail, '$.fields') as fields, -- A schema's columns, as JSON.
    json_text(detail, '$.summary') as summary, -- JSON.
    query_id as statement_id, -- The statement that made it, by the summary.
    makers.source as statement_source -- Set when silver.statements has that statement.
from events
left join makers on events.query_id = makers.statement_id;
