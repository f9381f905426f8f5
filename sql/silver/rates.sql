-- Each period's rate from a bill's or a brand's currency to the reporting one, as an exact fraction.
-- store: whole
-- grain: period, currency
with pairs as (
    select period, currencies.currency, run.currency as reporting, run.exchange
    from (
        select period, currency from silver.billed
        union
        select period, own.currency from (select distinct period from silver.billed) as periods cross join settings.currencies as own
    ) as currencies
    cross join settings.run as run
),
set_rates as (
    select
        pairs.period, pairs.currency, min_by(numerator, precedence) as numerator, min_by(denominator, precedence) as denominator,
        min_by(method, precedence) as method
    from pairs
    join settings.set_rates as given on pairs.currency = given.currency and coalesce(given.period, pairs.period) = pairs.period
    group by pairs.period, pairs.currency
),
needed as (
    select period, currency from pairs
    union
    select period, reporting from pairs
),
published as (
    select day, currency, cast(money(rate) * 100000000 as bigint) as rate from silver.daily_rates where age = 1
),
means as (
    select
        period_of(day) as period, published.currency,
        case when run.exchange = 'closing' then max_by(rate, day) else sum(rate) end as total,
        case when run.exchange = 'closing' then 1 else count(*) end as days,
        false as stands_in
    from published
    cross join settings.run as run
    group by period_of(day), published.currency, run.exchange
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
    cast(case when pairs.currency = pairs.reporting then 1 else coalesce(set_rates.numerator, target.total * origin.days) end as bigint) as numerator,
    cast(case when pairs.currency = pairs.reporting then 1 else coalesce(set_rates.denominator, origin.total * target.days) end as bigint) as denominator,
    case
        when pairs.currency = pairs.reporting then 'reporting'
        when set_rates.method is not null then set_rates.method
        when origin.stands_in or target.stands_in then 'stand-in'
        else pairs.exchange
    end as method -- reporting, average, closing, fixed, or stand-in while the month has no rate yet.
from pairs
left join set_rates on pairs.period = set_rates.period and pairs.currency = set_rates.currency
left join means as origin on pairs.period = origin.period and pairs.currency = origin.currency
left join means as target on pairs.period = target.period and pairs.reporting = target.currency;

-- check complete: every currency of a bill or a brand has a rate for its month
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
where method = 'stand-in' and period not in (select period from settings.closed)
order by period, currency;
