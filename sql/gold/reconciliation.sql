-- Each source's bill beside what was charged.
-- lake: group
-- store: open periods
-- grain: period, source
with bills as (
    select
        period, source, region, currency, as_of,
        bool_or(is_estimate) as is_estimate,
        cast(round(sum(amount), 2) as decimal(20, 2)) as bill,
        case when count(*) = 1 then min(billed_currency) end as billed_currency,
        case when count(*) = 1 then min(billed_amount) end as billed_amount,
        case when count(*) = 1 then min(rate) end as rate
    from aggregates.bills
    group by period, source, region, currency, as_of
),
charged as (
    select
        period, source, currency,
        sum(amount) as amount,
        sum(case when category = 'true_up' then amount else 0 end) as true_ups,
        sum(case when brand = 'unallocated' then amount else 0 end) as unallocated
    from gold.chargeback
    group by period, source, currency
),
others as (
    select
        period, source,
        sum(case when standing = 'left out' then amount else 0 end) as left_out,
        sum(case when standing = 'unclaimed' and claimants = 0 then amount else 0 end) as unclaimed
    from gold.claims
    group by period, source
),
gaps as (
    select period, source, count(*) as days from aggregates.gaps where looks_idle group by period, source
)
select
    coalesce(bills.period, charged.period) as period,
    coalesce(bills.source, charged.source) as source,
    coalesce(sources.region, closed.region) as region,
    cast(coalesce(bills.bill, 0) as decimal(20, 2)) as bill, -- In the reporting currency.
    cast(coalesce(charged.true_ups, 0) as decimal(20, 2)) as true_ups, -- For closed periods.
    cast(coalesce(charged.amount, 0) as decimal(20, 2)) as charged,
    cast(coalesce(bills.bill, 0) + coalesce(charged.true_ups - charged.amount, 0) as decimal(20, 2)) as difference,
    cast(coalesce(charged.unallocated, 0) as decimal(20, 2)) as unallocated,
    coalesce(bills.currency, charged.currency) as currency,
    coalesce(bills.is_estimate, false) as is_estimate,
    bills.billed_amount, -- Null when the bill has several currencies.
    bills.billed_currency,
    bills.rate,
    cast(coalesce(others.left_out, 0) as decimal(20, 2)) as left_out, -- Other services on the bill, in its currency.
    cast(coalesce(others.unclaimed, 0) as decimal(20, 2)) as unclaimed, -- Accounts of no source, in the bill's currency.
    coalesce(gaps.days, 0) as days_without_history,
    bills.as_of -- Null when there are only true-ups.
from bills
full join charged on bills.period = charged.period and bills.source = charged.source
left join settings.sources as sources on coalesce(bills.source, charged.source) = sources.source
left join (select source, max_by(region, period) as region from gold.closed_sources group by source) as closed on charged.source = closed.source
left join others on bills.period = others.period and bills.source = others.source
left join gaps on bills.period = gaps.period and bills.source = gaps.source;

-- check to_the_cent: every source's lines equal its bill
select period, source, bill, charged from gold.reconciliation where difference <> 0;

-- check charged_once: every bill, as it stands today, is charged exactly once
with entries as (
    select period, source, round(sum(amount), 2) as amount from gold.measured_bills group by period, source
    union all
    select coalesce(corrects, period), source, -amount from gold.chargeback
)
select period, source, sum(amount) as uncharged
from entries
group by period, source
having sum(amount) <> 0;
