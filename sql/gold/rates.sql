-- Each period's exchange rates.
-- lake: group
-- store: open periods
-- grain: period, currency
select
    period,
    currency,
    share(1, denominator, numerator) as rate, -- Units of the currency per unit of the reporting one.
    method -- reporting, average, closing, fixed, or stand-in while the month has no rate yet.
from (
    -- Regions that ran on different days may differ in an open month.
    select *, row_number() over (partition by period, currency order by as_of desc, region) as age from aggregates.rates
) as by_region
where age = 1;
