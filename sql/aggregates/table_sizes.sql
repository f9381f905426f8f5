-- Each Iceberg table's size at its last commit in a period; nothing once it is dropped.
-- store: whole
with sizes as (
    select table_name, committed_at, size_bytes
    from silver.commits
    where kind = 'snapshot' and size_bytes is not null
),
drops as (
    -- A drop is noticed late, and by then another table may have taken the name.
    select table_name, max(case when kind = 'drop' then committed_at end) as committed_at
    from silver.commits
    group by table_name
    having count(distinct table_uuid) = count(distinct case when kind = 'drop' then table_uuid end)
)
select period_of(committed_at) as period, table_name, max_by(size_bytes, committed_at) as size_bytes
from (
    select * from sizes
    union all
    select table_name, committed_at, 0 from drops where table_name in (select table_name from sizes)
) as changes
group by 1, 2;
