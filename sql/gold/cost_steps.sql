-- Every step of the money's way from bill to brand, unrounded. `tributary explain` reads it.
-- lake: group
-- store: open periods
with pools as (
    select period, source, pool, min(pool_name) as pool_name from aggregates.bill_items group by period, source, pool
),
steps as (
    select
        period, source, 'bill' as step, item, pool, labelled_brand as brand, cast(null as varchar) as from_table,
        cast(null as varchar) as to_table, cast(null as bigint) as parts, cast(null as bigint) as of_parts, amount
    from aggregates.bill_items
    union all
    select period, source, 'statements', null, pool, runner, null, split_part(table_name, '#', 1), null, null, amount
    from aggregates.costs
    where amount <> 0
    union all
    select period, source, kind, item, pool, labelled_brand, null, null, null, null, amount from aggregates.residue
    union all
    select period, source, case when from_table is null then 'storage' else 'flow' end, null, null, brand, from_table, to_table, parts, of_parts, amount
    from gold.flows
)
select
    steps.period,
    steps.source,
    step, -- bill: item to pool. statements: pool to to_table, or to their runner. idle, overhead, storage. flow: from_table onward.
    item,
    coalesce(pools.pool_name, steps.pool) as pool,
    brand, -- The label's, the runner, or the one that a flow ends with.
    from_table,
    to_table,
    cast(sum(parts) as bigint) as parts, -- Reads that take this way.
    cast(sum(of_parts) as bigint) as of_parts,
    money(sum(amount)) as amount
from steps
left join pools on steps.period = pools.period and steps.source = pools.source and steps.pool = pools.pool
group by 1, 2, 3, 4, 5, 6, 7, 8;
