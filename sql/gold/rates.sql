-- Each period's exchange rates.
-- lake: group
-- store: open periods
-- grain: period, currency
with needed as (
    select period, currency from aggregates.rates
    union
    -- A month with only true-ups has no rates of its own, and a stale region may lack a brand's new currency.
    select periods.period, brands.currency from (select distinct period from gold.chargeback) as periods cross join gold.brands as brands
),
candidates as (
    select
        needed.period, needed.currency, known.period as rate_period, numerator, denominator, method,
        -- Regions that ran on different days may differ in an open month.
        row_number() over (
            partition by needed.period, needed.currency order by known.period > needed.period, known.period desc, as_of desc, region
        ) as age
    from needed
    join aggregates.rates as known on needed.currency = known.currency
)
select
    period,
    currency,
    share(1, denominator, numerator) as rate, -- Units of the currency per unit of the reporting one.
    method, -- reporting, average, closing, fixed, or stand-in while the month has no rate yet.
    rate_period -- The month that it is the rate of: this one, or for lack of a bill the last that has one.
from candidates
where age = 1;
