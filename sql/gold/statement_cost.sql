-- What each statement cost, in the period of the charge it came from. Idle and overhead are not in it.
-- store: periods since gold.scope
-- not null: source, statement_id, runner, amount
with crossing as (
    select rules.period, runners.source, runners.user_name, runners.tags, runners.runner
    from settings.period_rules as rules
    join silver.runners as runners on rules.rule_set = runners.rule_set and rules.source = runners.source
    where rules.period in (select period from gold.slots)
),
costs as (
    select
        coalesce(slots.period, slices.period) as period,
        slices.source, slices.statement_id, slices.day, slices.shape_id, coalesce(crossing.runner, slices.runner) as runner,
        slices.writes, slices.lineage_status,
        coalesce(slots.pool, nullif(slices.pool, '')) as pool,
        coalesce(share(slots.window_amount, slices.weight, slots.window_weight), 0) as amount
    from gold.slices as slices
    left join gold.slots as slots
        on slices.source = slots.source and slices.hour_number = slots.hour_number
        and slices.pool = slots.statement_pool and slices.pool_name = slots.statement_pool_name
    -- A statement that another period pays for is judged by that period's rules.
    left join crossing
        on case when slots.period <> slices.period then slots.period end = crossing.period and slices.source = crossing.source
        and coalesce(slices.user_name, '') = crossing.user_name and coalesce(slices.tags, '') = crossing.tags
)
select
    period,
    source,
    statement_id,
    max(day) as day, -- Of its end, which may lie just outside the period.
    max(shape_id) as shape_id,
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
