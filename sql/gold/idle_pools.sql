-- What each pool cost while it ran nothing, beside what its statements cost.
-- lake: group
-- store: whole
with entries as (
    select period, source, pool, pool_name, amount as idle, money(0) as busy from aggregates.residue where kind = 'idle'
    union all
    select period, source, pool, null, money(0), amount from aggregates.costs
)
select
    period,
    source,
    pool,
    coalesce(min(pool_name), pool) as pool_name,
    money(sum(idle)) as idle_amount, -- Charged as overhead if the pool ran nothing all period.
    money(sum(busy)) as busy_amount
from entries
group by period, source, pool
having sum(idle) <> 0;
