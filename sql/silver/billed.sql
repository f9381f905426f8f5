-- What each source was billed, in the bill's currency: its counted lines, or its monthly cost.
-- store: memory
with spans as (
    select source, min(period) as first_period, max(period) as last_period from aggregates.days group by source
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
    case when follows_metering then day end as metered_day,
    pool, window_start, window_end
from silver.bill_lines as bill_lines
left join settings.labels as labels on lower(bill_lines.tag) = labels.label
where standing = 'counted'
group by source, period, item, labels.brand, currency, case when follows_metering then day end, pool, window_start, window_end
union all
select
    source, period, 'monthly cost', null, monthly_currency,
    case
        when period = period_of(as_of) then share(monthly_amount, day(as_of), day(plus_days(period_end(period), -1)))
        else monthly_amount
    end,
    null, source, period_start(period), period_end(period)
from monthly;
