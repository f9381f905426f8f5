-- The money that no statement took: idle and overhead.
-- store: periods since gold.scope
-- not null: source, kind, item, amount
select
    period,
    source,
    case when kind = 'overhead' then 'overhead' else 'idle' end as kind,
    pool,
    pool_name,
    item,
    labelled_brand,
    money(sum(amount)) as amount
from silver.charges as charges
where period >= (select since from gold.scope) and (kind <> 'pooled' or not exists (
    select 1 from gold.slots as slots
    where slots.period = charges.period and slots.source = charges.source
        and slots.pool = charges.pool and slots.window_start = charges.window_start
))
group by 1, 2, 3, 4, 5, 6, 7;

-- check matches_bill: statements, idle and overhead add up to every source's bill
with entries as (
    select period, source, amount from aggregates.costs
    union all
    select period, source, amount from aggregates.residue
    union all
    select period, source, -amount from aggregates.bills
)
select period, source, sum(amount) as gap from entries group by period, source having abs(sum(amount)) > 0.001;
