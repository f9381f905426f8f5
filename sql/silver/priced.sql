-- Money that the configuration sets, in the shape of silver.billed: monthly costs, and usage at unit prices.
-- store: view
with spans as (
    select source, min(period) as first_period, max(period) as last_period from aggregates.days group by source
),
monthly as (
    -- A closed month keeps the days that it was charged for.
    select rules.*, greatest(run.as_of, coalesce(closed.as_of, run.as_of)) as as_of
    from settings.period_rules as rules
    join spans on rules.source = spans.source and rules.period between spans.first_period and spans.last_period
    cross join settings.run as run
    left join settings.closed as closed on rules.period = closed.period
    where rules.monthly_amount is not null
),
job_days as (
    select source, pool, pacific_day(hour_start) as day, sum(weight) as weight
    from (
        select source, pool, date_trunc('hour', ended_at) as hour_start, sum(weight) as weight
        from silver.statements
        where source in (select source from settings.source_rules where coalesce(tib_price, slot_hour_price) is not null)
        group by 1, 2, 3
    ) as hours
    group by 1, 2, 3
    having sum(weight) > 0
)
select
    source, period, 'monthly cost' as item, monthly_currency as currency,
    case
        when period = period_of(as_of) then share(monthly_amount, day(as_of), day(plus_days(period_end(period), -1)))
        else monthly_amount
    end as amount,
    cast(null as date) as metered_day,
    source as pool,
    period_start(period) as window_start,
    period_end(period) as window_end,
    false as is_estimate
from monthly
union all
select
    rules.source, rules.period, 'credits', credit_currency, times(sum(credits), credit_price), cast(hour_start as date), null, null, null, true
from silver.metering as hours
join settings.period_rules as rules on hours.source = rules.source and period_of(hours.hour_start) = rules.period
where credit_price is not null
group by rules.source, rules.period, credit_currency, credit_price, cast(hour_start as date)
union all
select
    rules.source, rules.period,
    case when pool = 'reservations' then 'slot hours' else 'bytes billed' end,
    case when pool = 'reservations' then slot_hour_currency else tib_currency end,
    case when pool = 'reservations' then share(slot_hour_price, weight, 3600000) else share(tib_price, weight, 1099511627776) end,
    null, pool, pacific_midnight(day), pacific_midnight(plus_days(day, 1)), true
from job_days
join settings.period_rules as rules on job_days.source = rules.source and period_of(job_days.day) = rules.period
where coalesce(tib_price, slot_hour_price) is not null;
