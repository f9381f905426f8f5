-- Every snapshot, schema change, move of a branch or tag, and drop that a catalog has shown.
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
),
movers as (
    select catalog_name, table_uuid, action, snapshot_id, ref_name, min(principal) as principal
    from silver.catalog_requests
    where outcome = 'done' and action in ('ref', 'drop')
    group by 1, 2, 3, 4, 5
    having count(distinct coalesce(principal, '')) = 1
)
select
    events.source as catalog_name,
    table_name,
    events.table_uuid,
    kind, -- snapshot, schema, ref or drop.
    committed_at, -- For a schema or ref, the first time it is known to have been there; for a drop, when a run missed the table.
    events.snapshot_id,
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
    makers.source as statement_source, -- Set when silver.statements has that statement.
    coalesce(committers.principal, movers.principal) as principal, -- Who committed, by the catalog's events.
    case
        when movers.principal is not null then 'commit'
        else committers.basis
    end as principal_basis -- What the event was matched by: commit, current snapshot or time.
from events
left join makers on events.query_id = makers.statement_id
left join silver.committers as committers
    on events.source = committers.source and events.table_uuid = committers.table_uuid
    and events.snapshot_id = committers.snapshot_id and events.kind = 'snapshot'
left join movers
    on events.source = movers.catalog_name and events.table_uuid = movers.table_uuid and events.kind = movers.action
    and coalesce(events.snapshot_id, 0) = coalesce(movers.snapshot_id, 0)
    and coalesce(json_text(detail, '$.name'), '') = coalesce(movers.ref_name, '');
