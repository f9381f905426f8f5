-- What each source was billed, in the bill's currency: its counted lines, or for a month without any, what the configuration sets.
-- store: memory
with job_hours as (
    select source, pool, date_trunc('hour', ended_at) as hour_start from silver.statements where starts_with(pool, 'job run ')
),
-- All of a job run's usage goes to the hour in which it ended. Without lineage rows it is overhead.
counted as (
    select
        bill_lines.source, period, item, tag, currency, amount,
        case when follows_metering then day end as metered_day,
        case when coalesce(window_start, hour_start) is not null then bill_lines.pool end as pool,
        coalesce(window_start, hour_start) as window_start,
        coalesce(window_end, hour_start + interval '1' hour) as window_end
    from silver.bill_lines as bill_lines
    left join job_hours on bill_lines.source = job_hours.source and bill_lines.pool = job_hours.pool
    where standing = 'counted'
)
select
    counted.source, counted.period, item, labels.brand as labelled_brand, currency, money(sum(amount)) as amount,
    metered_day, pool, window_start, window_end, false as is_estimate
from counted
join settings.period_rules as rules on counted.source = rules.source and counted.period = rules.period
left join settings.labels as labels on rules.rule_set = labels.rule_set and lower(counted.tag) = labels.label
group by counted.source, counted.period, item, labels.brand, currency, metered_day, pool, window_start, window_end
union all
select source, period, item, null, currency, amount, metered_day, pool, window_start, window_end, is_estimate
from silver.priced as priced
where not exists (select 1 from counted where counted.source = priced.source and counted.period = priced.period);

-- check priced: a source with unit prices has one for all its jobs
select distinct source || ' has ' || item || ' and no `' || case when pool = 'reservations' then 'price_per_slot_hour' else 'price_per_tib' end || '`' as problem
from silver.billed
where amount is null and is_estimate;
