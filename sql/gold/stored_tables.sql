-- The tables of known size that each source had written by the end of a billed period.
-- lake: group
-- store: view
with accesses as (
    select period, source, runner, writes, last_at from aggregates.accesses
    union all
    select period, source, runner, writes, last_at from held.accesses
),
sizes as (
    select period, table_name, size_bytes from aggregates.table_sizes
    union all
    select period, table_name, size_bytes from held.table_sizes
),
writes as (
    select period, source, table_name, max(last_at) as last_at, max_by(runner, last_at) as writer
    from accesses
    cross join unnest(writes) as listed (table_name)
    where table_name in (select table_name from sizes)
    group by period, source, table_name
)
select
    billed.period, billed.source, writes.table_name,
    max_by(sizes.size_bytes, sizes.period) as size_bytes,
    max_by(writes.writer, writes.last_at) as writer
from (select distinct period, source from gold.measured_bills) as billed
join writes on billed.source = writes.source and writes.period <= billed.period
join sizes on writes.table_name = sizes.table_name and sizes.period <= billed.period
group by billed.period, billed.source, writes.table_name;
