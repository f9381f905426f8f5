-- Who made each snapshot, where a catalog's events show it.
-- store: memory
with snapshots as (
    select source, table_name, table_uuid, snapshot_id, micros(committed_at) as committed_us
    from silver.catalog_events
    where kind = 'snapshot'
),
requests as (
    select *, micros(requested_at) as requested_us from silver.catalog_requests where outcome = 'done'
),
updates as (
    select * from requests where action = 'update' and origin = 'polaris'
),
claims as (
    select catalog_name as source, table_uuid, snapshot_id, principal, 'commit' as basis, 1 as doubt, requested_us
    from requests
    where action = 'snapshot'
    union all
    -- Later commits repeat the current id, so only the first counts, and only if it came with the snapshot.
    select snapshots.source, snapshots.table_uuid, snapshots.snapshot_id, principal, 'current snapshot', 2, requested_us
    from snapshots
    join updates
        on snapshots.source = updates.catalog_name and snapshots.table_uuid = updates.table_uuid and snapshots.snapshot_id = updates.snapshot_id
    where requested_us - committed_us between -60000000 and 60000000
    union all
    -- With no id, everything done to the table around that time must be one principal's.
    select snapshots.source, snapshots.table_uuid, snapshots.snapshot_id, min(principal), 'time', 3, min(requested_us)
    from snapshots
    join (
        select *, quotient(requested_us, 60000000) + shift as near_minute
        from updates
        cross join unnest(numbers(-1, 1)) as shifts (shift)
        where table_uuid is null and snapshot_id is null
    ) as nearby
        on snapshots.source = nearby.catalog_name and snapshots.table_name = nearby.table_name and quotient(committed_us, 60000000) = near_minute
    where requested_us - committed_us between -5000000 and 60000000
    group by 1, 2, 3
    having count(distinct coalesce(principal, '')) = 1
)
select source, table_uuid, snapshot_id, principal, basis
from (
    select *, row_number() over (partition by source, table_uuid, snapshot_id order by doubt, requested_us, principal) as place
    from claims
) as ranked
where place = 1 and principal is not null;
