-- Each period's rate from a bill's currency to the reporting one, as an exact fraction.
-- store: whole
-- grain: period, currency
with pairs as (
    select distinct billed.period, billed.currency, run.currency as reporting
    from silver.billed as billed
    cross join settings.run as run
),
needed as (
    select period, currency from pairs
    union
    select period, reporting from pairs
),
published as (
    select day, currency, cast(rate * 100000000 as bigint) as rate from silver.daily_rates where age = 1
),
means as (
    select period_of(day) as period, currency, sum(rate) as total, count(*) as days, false as stands_in
    from published
    group by period_of(day), currency
    union all
    -- Until a month has its first rate, the last from the week before stands in.
    select needed.period, needed.currency, max_by(published.rate, published.day), 1, true
    from needed
    join published
        on needed.currency = published.currency and published.day >= plus_days(period_start(needed.period), -7)
    where period_start(needed.period) > (select max(day) from typed.ecb_rates)
    group by needed.period, needed.currency
    union all
    select period, currency, 100000000, 1, false from needed where currency = 'EUR'
)
select
    pairs.period,
    pairs.currency,
    cast(case when pairs.currency = pairs.reporting then 1 else target.total * origin.days end as bigint) as numerator,
    cast(case when pairs.currency = pairs.reporting then 1 else origin.total * target.days end as bigint) as denominator,
    pairs.currency <> pairs.reporting and (origin.stands_in or target.stands_in) as stands_in -- The month has no rate yet.
from pairs
left join means as origin on pairs.period = origin.period and pairs.currency = origin.currency
left join means as target on pairs.period = target.period and pairs.reporting = target.currency;

-- check complete: every currency on a bill has a rate for its month
select
    'no rate from ' || rates.currency || ' to ' || run.currency || ' for ' || rates.period
    || ' in ' || coalesce((select max(file) from bronze.loads where counts and feed = 'ecb_rates'), '`rates`, which is not set') as problem
from silver.rates as rates
cross join settings.run as run
where rates.numerator is null or rates.denominator is null
order by rates.period, rates.currency;

-- warn current: every month has rates of its own
select period || ' has no ' || currency || ' rate yet; the last one before it stands in' as problem
from silver.rates
where stands_in
order by period, currency;
