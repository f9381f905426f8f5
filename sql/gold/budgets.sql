-- Each brand's charges, budget and month-end forecast, in its own currency.
-- lake: group
-- store: whole
with paces as (
    -- In the running month each source goes on at the pace of the days that its bill covers.
    select
        freshness.source,
        period_of(run.as_of) as period,
        extract(day from plus_days(period_end(period_of(run.as_of)), -1)) as all_days,
        extract(day from case
            when period_of(freshness.last_billed_day) = period_of(run.as_of) then freshness.last_billed_day else run.as_of
        end) as billed_days
    from gold.source_freshness as freshness
    cross join settings.run as run
),
by_source as (
    select period, source, brand, corrects, sum(amount) as amount from gold.chargeback group by period, source, brand, corrects
),
by_rate as (
    select
        by_source.period,
        by_source.brand,
        by_source.corrects,
        sum(by_source.amount) as charged,
        sum(share(by_source.amount, coalesce(paces.all_days, 1), coalesce(paces.billed_days, 1))) as forecast
    from by_source
    left join paces on by_source.period = paces.period and by_source.source = paces.source and by_source.corrects is null
    group by 1, 2, 3
)
select
    periods.period,
    brands.brand,
    brands.currency,
    brands.budget, -- Null when it has none.
    cast(coalesce(sum(round(times(by_rate.charged, coalesce(corrected.rate, rates.rate)), 2)), 0) as decimal(20, 2)) as charged,
    cast(
        coalesce(sum(round(times(by_rate.forecast, coalesce(corrected.rate, rates.rate)), 2)), 0) as decimal(20, 2)
    ) as forecast -- The same as charged, once the month is over.
from (select distinct period from gold.reconciliation) as periods
cross join gold.brands as brands
left join by_rate on periods.period = by_rate.period and brands.brand = by_rate.brand
left join gold.rates as rates on periods.period = rates.period and brands.currency = rates.currency
-- A period closed before the brand had this currency has no rate for it.
left join gold.rates as corrected on by_rate.corrects = corrected.period and brands.currency = corrected.currency
group by periods.period, brands.brand, brands.currency, brands.budget;
