-- What each statement cost, in the period of the charge it came from. Idle and overhead are not in it.
-- store: periods since gold.scope
-- not null: source, statement_id, runner, amount
with crossing as (
    select rules.period, runners.source, runners.user_name, runners.tags, runners.runner
    from settings.period_rules as rules
    join silver.runners as runners on rules.rule_set = runners.rule_set and rules.source = runners.source
    where rules.period in (select period from gold.slots)
),
costs as not materialized (
    select
        coalesce(slots.period, slices.period) as period,
        slices.source, slices.statement_id, slices.day, slices.shape_id, coalesce(crossing.runner, slices.runner) as runner,
        slices.writes, slices.lineage_status,
        coalesce(slots.pool, nullif(slices.pool, '')) as pool,
        slices.is_whole,
        coalesce(share_of_units(slots.window_units, slices.weight, slots.window_weight), 0) as units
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
    day, -- Of its end, which may lie just outside the period.
    shape_id,
    pool,
    runner,
    writes, -- The tables that take its cost, in equal parts.
    lineage_status,
    from_units(units) as amount, -- Unrounded.
    (select currency from settings.run) as currency
from (
    select period, source, statement_id, day, shape_id, pool, runner, writes, lineage_status, units from costs where is_whole
    union all
    -- Few statements span hours, and only they need adding up.
    select period, source, statement_id, max(day), max(shape_id), max(pool), max(runner), any_value(writes), max(lineage_status), sum(units)
    from costs
    where not is_whole
    group by period, source, statement_id
) as statements
where period >= (select since from gold.scope);

-- check none_lost: every statement has a cost, even if it is zero
select statements.source, statements.statement_id
from silver.statements as statements
left join gold.statement_cost as costs on statements.source = costs.source and statements.statement_id = costs.statement_id
where statements.period >= (select since from gold.scope) and costs.source is null;
