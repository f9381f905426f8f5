-- The current snapshot of each Iceberg table that has not been dropped.
-- store: whole
-- grain: table_name
with heads as (
    select *, row_number() over (partition by table_name order by committed_at desc, table_uuid, snapshot_id) as age
    from silver.commits as moves
    where ref_name = 'main' and not exists (
        select 1
        from silver.commits as drops
        where drops.kind = 'drop' and drops.catalog_name = moves.catalog_name and drops.table_uuid = moves.table_uuid
    )
),
snapshots as (
    select * from silver.commits where kind = 'snapshot'
)
select
    heads.table_name,
    heads.snapshot_id,
    head.row_count,
    head.size_bytes,
    -- Compaction commits without changing the data.
    max(case when coalesce(earlier.operation, '') <> 'replace' then earlier.committed_at end) as changed_at,
    count(*) as snapshots
from heads
join snapshots as head
    on heads.catalog_name = head.catalog_name and heads.table_uuid = head.table_uuid and heads.snapshot_id = head.snapshot_id
join snapshots as earlier
    on heads.catalog_name = earlier.catalog_name and heads.table_uuid = earlier.table_uuid and earlier.committed_at <= head.committed_at
where heads.age = 1
group by 1, 2, 3, 4;
