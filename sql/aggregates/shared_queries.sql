-- Masked SQL that leaves the region. It is empty unless the region opted in, and never names a statement's user.
-- store: whole
with shared as (
    select source, statement_id, shape_id, ended_at, cast(ended_at as date) as day, reads, writes
    from silver.statements
    where source in (select source from gold.sql_sources) and succeeded and size_of(reads) > 0
),
recent as (
    select shared.source, shared.shape_id, shared.day, shared.reads, shared.writes,
        count(distinct shared.statement_id) as statements, money(sum(costs.amount)) as amount
    from shared
    join gold.statement_cost as costs on shared.source = costs.source and shared.statement_id = costs.statement_id
    where plus_days(shared.day, 30) > (select max(day) from shared)
    group by shared.source, shared.shape_id, shared.day, shared.reads, shared.writes
),
ranked as (
    select source, shape_id, row_number() over (partition by source order by sum(amount) desc, shape_id) as position
    from recent
    group by source, shape_id
),
builds as (
    select source, shape_id, day, from_table, to_table,
        row_number() over (partition by from_table, to_table order by ended_at desc, source, shape_id) as age
    from shared
    cross join unnest(reads) as sources (from_table)
    cross join unnest(writes) as targets (to_table)
    where strpos(from_table || to_table, '#') = 0 and from_table <> to_table
),
chosen as (
    select 'top' as reason, recent.source, recent.shape_id, day, reads, writes, statements, amount
    from recent
    join ranked on recent.source = ranked.source and recent.shape_id = ranked.shape_id
    where position <= 25
    union all
    select 'edge', source, shape_id, day, array[from_table], array[to_table], null, null from builds where age = 1
)
select reason, source, sql_text, day, reads, writes, statements, amount
from chosen
join silver.shapes as shapes on chosen.shape_id = shapes.shape_id;
