-- Each source's bill per period, unrounded.
-- store: whole
-- grain: period, source, billed_currency
-- not null: period, source, amount
with totals as (
    select period, source, currency, sum(amount) as amount, bool_or(is_estimate) as is_estimate
    from silver.billed
    group by period, source, currency
)
select
    totals.period,
    totals.source,
    totals.currency as billed_currency,
    money(totals.amount) as billed_amount,
    share(totals.amount, rates.numerator, rates.denominator) as amount, -- In the reporting currency.
    share(1, rates.numerator, rates.denominator) as rate,
    totals.is_estimate,
    run.currency,
    run.as_of
from totals
join silver.rates as rates on totals.period = rates.period and totals.currency = rates.currency
cross join settings.run as run;

-- check matches_charges: every source's charges add up to its bill
with entries as (
    select period, source, amount from aggregates.bills
    union all
    select period, source, -amount from silver.charges
)
select period, source, sum(amount) as gap from entries group by period, source having abs(sum(amount)) > 0.0001;

-- warn present: every source has a cost
select source || ' has no bill line, nor a price and statements, so it charges nothing' as problem
from settings.sources
where engine <> 'openlineage' and source not in (select source from aggregates.bills);
