-- Each statement's weight, spread evenly over the clock hours in which it worked.
-- store: view
with spans as not materialized (
    select
        period, source, statement_id, cast(ended_at as date) as day, shape_id, user_name, tags, runner, writes, lineage_status, weight,
        coalesce(pool, '') as pool,
        coalesce(pool_name, '') as pool_name,
        micros(ended_at) - busy_ms * 1000 as start_us,
        micros(ended_at) as end_us,
        hour_number(micros(ended_at) - busy_ms * 1000) as first_hour
    from silver.statements
    where ended_at >= (select read_from from gold.scope)
)
select period, source, statement_id, day, shape_id, user_name, tags, runner, writes, lineage_status, pool, pool_name, first_hour as hour_number, weight, true as is_whole
from spans
where hour_number(end_us - 1) <= first_hour
union all
select
    period, source, statement_id, day, shape_id, user_name, tags, runner, writes, lineage_status, pool, pool_name, listed.hour_number,
    cast(quotient(
        whole(weight) * (least(end_us, (listed.hour_number + 1) * 3600000000) - greatest(start_us, listed.hour_number * 3600000000)),
        end_us - start_us
    ) as bigint),
    false
from (select * from spans where hour_number(end_us - 1) > first_hour) as long_spans
cross join unnest(numbers(first_hour, hour_number(end_us - 1))) as listed (hour_number);
