-- Statements' cost by runner and by the table it went into.
-- store: periods since gold.scope
-- not null: source, runner, amount
with totals as (
    select period, source, pool, runner, lineage_status, writes, sum(amount) as amount
    from gold.statement_cost
    where period >= (select since from gold.scope)
    group by period, source, pool, runner, lineage_status, writes
),
parts as (
    select period, source, pool, runner, lineage_status, cast(null as varchar) as table_name, amount
    from totals
    where size_of(writes) = 0
    union all
    select period, source, pool, runner, lineage_status, table_name, share(amount, 1, size_of(writes))
    from totals
    cross join unnest(writes) as listed (table_name)
)
select
    period,
    source,
    pool,
    runner,
    lineage_status,
    table_name, -- Null for statements that write nothing.
    money(sum(amount)) as amount
from parts
group by period, source, pool, runner, lineage_status, table_name;
