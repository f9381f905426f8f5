-- Each source's bill beside what was charged.
-- lake: group
-- store: whole
-- grain: period, source
with bills as (
    select
        period, source, region, currency, as_of,
        cast(round(sum(amount), 2) as decimal(20, 2)) as bill,
        case when count(*) = 1 then min(billed_currency) end as billed_currency,
        case when count(*) = 1 then min(billed_amount) end as billed_amount,
        case when count(*) = 1 then min(rate) end as rate
    from aggregates.bills
    group by period, source, region, currency, as_of
),
charged as (
    select period, source, sum(amount) as amount, sum(case when brand = 'unallocated' then amount else 0 end) as unallocated
    from gold.chargeback
    group by period, source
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
    select period, source, count(*) as days from aggregates.gaps group by period, source
)
select
    bills.period,
    bills.source,
    bills.region,
    bills.bill, -- In the reporting currency.
    cast(coalesce(charged.amount, 0) as decimal(20, 2)) as charged,
    cast(bills.bill - coalesce(charged.amount, 0) as decimal(20, 2)) as difference,
    cast(coalesce(charged.unallocated, 0) as decimal(20, 2)) as unallocated,
    bills.currency,
    bills.billed_amount, -- Null when the bill has several currencies.
    bills.billed_currency,
    bills.rate,
    cast(coalesce(others.left_out, 0) as decimal(20, 2)) as left_out, -- Other services on the bill, in its currency.
    cast(coalesce(others.unclaimed, 0) as decimal(20, 2)) as unclaimed, -- Accounts of no source, in the bill's currency.
    coalesce(gaps.days, 0) as days_without_history,
    bills.as_of
from bills
left join charged on bills.period = charged.period and bills.source = charged.source
left join others on bills.period = others.period and bills.source = others.source
left join gaps on bills.period = gaps.period and bills.source = gaps.source;

-- check to_the_cent: every source's lines equal its bill
select period, source, bill, charged from gold.reconciliation where difference <> 0;

-- check billed: every line comes from a bill
select distinct period, source
from gold.chargeback as chargeback
where not exists (
    select 1 from gold.reconciliation as bills where bills.period = chargeback.period and bills.source = chargeback.source
);
