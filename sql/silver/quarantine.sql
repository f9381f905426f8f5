-- History rows that can't be used, and why. Bronze has them whole.
-- store: whole
select bad.source, bad.load_id, loads.file, bad.line, bad.position, bad.problem as reason
from silver.history_rows as bad
join bronze.loads as loads on bad.load_id = loads.load_id
where loads.counts and bad.problem is not null;

-- check rare: at most 0.1% of a source's history rows are bad
with brought as (
    select source, sum(row_count) as row_count from bronze.loads where counts and is_history group by source
),
bad as (
    select source, count(*) as row_count from silver.quarantine group by source
)
select
    quarantine.load_id,
    place(quarantine.file, quarantine.line, quarantine.position) || ': ' || quarantine.reason
    || ' (' || cast(bad.row_count as varchar) || ' of ' || cast(brought.row_count as varchar) || ' rows are bad)' as problem
from silver.quarantine as quarantine
join bad on quarantine.source = bad.source
join brought on quarantine.source = brought.source
where bad.row_count * 1000 > brought.row_count
order by quarantine.file, quarantine.position;

-- warn empty: no history row is in quarantine
select place(file, line, position) || ': ' || reason as problem
from silver.quarantine
order by file, position;
