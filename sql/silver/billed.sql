-- What each source was billed, in the bill's currency: its counted lines, or its monthly cost.
-- store: memory
with spans as (
    select source, min(period) as first_period, max(period) as last_period from aggregates.days group by source
),
job_hours as (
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
),
monthly as (
    select sources.*, period_of(month_start) as period, run.as_of
    from settings.sources as sources
    join spans on sources.source = spans.source
    cross join unnest(months(spans.first_period, spans.last_period)) as listed (month_start)
    cross join settings.run as run
    where sources.monthly_amount is not null
)
select
    source, period, item, labels.brand as labelled_brand, currency, money(sum(amount)) as amount,
    metered_day, pool, window_start, window_end
from counted
left join settings.labels as labels on lower(counted.tag) = labels.label
group by source, period, item, labels.brand, currency, metered_day, pool, window_start, window_end
union all
select
    source, period, 'monthly cost', null, monthly_currency,
    case
        when period = period_of(as_of) then share(monthly_amount, day(as_of), day(plus_days(period_end(period), -1)))
        else monthly_amount
    end,
    null, source, period_start(period), period_end(period)
from monthly;
