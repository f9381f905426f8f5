-- The hours of each charge's window in which its pool did work, with the window's money and weight.
-- store: memory
with windows as (
    select period, source, pool, min(pool_name) as pool_name, window_start, window_end, sum(amount) as amount
    from silver.charges
    where kind = 'pooled' and period >= (select since from gold.scope)
    group by period, source, pool, window_start, window_end
),
window_hours as (
    select windows.*, listed.hour_number
    from windows
    cross join unnest(numbers(hour_number(micros(window_start)), hour_number(micros(window_end) - 1))) as listed (hour_number)
),
work as (
    select source, pool, pool_name, hour_number, sum(weight) as weight
    from gold.slices
    group by source, pool, pool_name, hour_number
    having sum(weight) > 0
),
matched as (
    select hours.*, work.pool as statement_pool, work.pool_name as statement_pool_name, work.weight
    from window_hours as hours
    join work on hours.source = work.source and hours.hour_number = work.hour_number and hours.pool = work.pool
    union all
    -- Warehouses can be renamed, so names match only where one side has no id.
    select hours.*, work.pool, work.pool_name, work.weight
    from window_hours as hours
    join work on hours.source = work.source and hours.hour_number = work.hour_number and hours.pool_name = work.pool_name
    where hours.pool <> work.pool and (hours.pool = hours.pool_name or work.pool = work.pool_name)
)
select
    period, source, pool, window_start, hour_number, statement_pool, statement_pool_name,
    units(amount) as window_units,
    sum(weight) over (partition by period, source, pool, window_start) as window_weight
from matched;
