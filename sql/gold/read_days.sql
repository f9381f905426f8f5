-- A table's reads: the days on which a runner read it while writing a table, or none.
-- lake: group
-- store: view
with measured as (
    select period, day, table_name, runner, is_view, writes from gold.table_reads
    where period not in (select period from gold.closed_sources where standing <> 'live')
    union all
    select period, day, table_name, runner, is_view, writes from gold.measured_reads
),
distinct_reads as (
    select period, day, table_name, runner, cast(null as varchar) as written
    from measured
    where not is_view and size_of(writes) = 0
    union
    select period, day, table_name, runner, written
    from measured
    cross join unnest(writes) as listed (written)
    where not is_view
)
select period, table_name, runner, written, count(*) as days
from distinct_reads
group by period, table_name, runner, written;
