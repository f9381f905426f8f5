-- The money to divide, in the reporting currency. A charge with a window goes to
-- the statements of its pool in that window.
-- store: whole
-- not null: period, source, kind, item, amount
with converted as (
    select billed.*, share(billed.amount, rates.numerator, rates.denominator) as reported
    from silver.billed as billed
    join silver.rates as rates on billed.period = rates.period and billed.currency = rates.currency
),
-- A day's compute is divided over that day's warehouse hours.
hourly as (
    select
        converted.period, converted.source, converted.item, converted.labelled_brand,
        coalesce(hours.pool, converted.pool) as pool,
        hours.pool_name,
        coalesce(hours.hour_start, converted.window_start) as window_start,
        coalesce(hours.hour_start + interval '1' hour, converted.window_end) as window_end,
        coalesce(share(reported, units(hours.credits), units(hours.day_credits)), reported) as amount,
        coalesce(share(reported, units(hours.idle_credits), units(hours.day_credits)), 0) as idle_amount
    from converted
    left join silver.metering as hours
        on converted.source = hours.source and converted.metered_day = cast(hours.hour_start as date)
),
split as (
    select *, case when pool is null then 'overhead' else 'pooled' end as kind, amount - idle_amount as part from hourly
    union all
    select *, 'idle', idle_amount from hourly where idle_amount <> 0
)
select
    period,
    source,
    kind, -- pooled, overhead, or idle by the engine's own account.
    item, -- What the bill calls it.
    labelled_brand, -- From the bill line's chargeback label.
    pool,
    pool_name,
    window_start,
    window_end,
    money(part) as amount,
    (select currency from settings.run) as currency
from split;
