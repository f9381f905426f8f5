-- Snowflake's compute credits per warehouse and hour.
-- store: memory
with hours as (
    select
        source, path_rank, position,
        coalesce(cast(warehouse_id as varchar), upper(warehouse_name)) as pool,
        upper(warehouse_name) as pool_name,
        date_trunc('hour', start_time) as hour_start,
        credits_used_compute as credits,
        credits_attributed_compute_queries as attributed
    from typed.snowflake_metering
    where problem is null
),
ranked as (
    select *, row_number() over (partition by source, pool, hour_start order by path_rank desc, position desc) as age
    from hours
)
select
    source, pool, pool_name, hour_start, credits,
    credits - greatest(least(coalesce(attributed, credits), credits), 0) as idle_credits,
    sum(credits) over (partition by source, cast(hour_start as date)) as day_credits
from ranked
where age = 1 and credits > 0;
