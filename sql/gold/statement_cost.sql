-- What each statement cost, in the period of the charge it came from. Idle and overhead are not in it.
-- store: periods since gold.scope
-- not null: source, statement_id, runner, amount
with costs as (
    select
        coalesce(slots.period, slices.period) as period,
        slices.source, slices.statement_id, slices.runner, slices.writes, slices.lineage_status,
        coalesce(slots.pool, nullif(slices.pool, '')) as pool,
        coalesce(share(slots.window_amount, slices.weight, slots.window_weight), 0) as amount
    from gold.slices as slices
    left join gold.slots as slots
        on slices.source = slots.source and slices.hour_number = slots.hour_number
        and slices.pool = slots.statement_pool and slices.pool_name = slots.statement_pool_name
)
select
    period,
    source,
    statement_id,
    max(pool) as pool,
    max(runner) as runner,
    any_value(writes) as writes, -- The tables that take its cost, in equal parts.
    max(lineage_status) as lineage_status,
    money(sum(amount)) as amount, -- Unrounded.
    (select currency from settings.run) as currency
from costs
where period >= (select since from gold.scope)
group by period, source, statement_id;

-- check none_lost: every statement has a cost, even if it is zero
select source, statement_id
from silver.statements as statements
where period >= (select since from gold.scope) and not exists (
    select 1 from gold.statement_cost as costs
    where costs.source = statements.source and costs.statement_id = statements.statement_id
);
