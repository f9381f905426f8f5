-- The snapshots, schema changes, moves of refs and drops in the catalogs' logs, under each table's latest name.
-- store: memory
with namings as (
    select
        source, table_uuid, table_name, kind, recorded_at, loaded_at,
        row_number() over (
            partition by source, table_uuid, json_text(content, '$.name') order by loaded_at desc, recorded_at desc
        ) as age
    from bronze.iceberg_log
    where kind in ('state', 'gone')
),
names as (
    -- A table is dropped once all its names are gone.
    select source, table_uuid, table_name, case when kind = 'gone' then recorded_at end as dropped_at
    from (
        select
            *,
            row_number() over (partition by source, table_uuid order by kind desc, recorded_at desc, loaded_at desc, table_name) as place
        from namings
        where age = 1
    ) as latest
    where place = 1
),
snapshots as (
    select source, table_uuid, id, recorded_at, content, cast(json_text(content, '$.schema_id') as bigint) as schema_id
    from bronze.iceberg_log
    where kind = 'snapshot'
),
first_uses as (
    select source, table_uuid, schema_id, min(recorded_at) as used_at from snapshots group by source, table_uuid, schema_id
),
sightings as (
    select
        source, table_uuid, id, recorded_at, content,
        lag(id) over (partition by source, table_uuid, content order by recorded_at, loaded_at, id) as earlier_id
    from bronze.iceberg_log
    where kind = 'ref'
),
events as (
    select source, table_uuid, 'snapshot' as kind, recorded_at as committed_at, id as snapshot_id, schema_id, content as detail
    from snapshots
    union all
    -- A schema change has no time of its own: it came by its first snapshot, or by the file that first had it.
    select log.source, log.table_uuid, 'schema', coalesce(first_uses.used_at, log.recorded_at), null, log.id, log.content
    from bronze.iceberg_log as log
    left join first_uses
        on log.source = first_uses.source and log.table_uuid = first_uses.table_uuid and log.id = first_uses.schema_id
    where log.kind = 'schema'
    union all
    select source, table_uuid, 'ref', recorded_at, id, null, content
    from sightings
    where earlier_id is distinct from id
    union all
    select source, table_uuid, 'drop', dropped_at, null, null, null
    from names
    where dropped_at is not null
)
select names.table_name, events.*
from events
join names on events.source = names.source and events.table_uuid = names.table_uuid;
