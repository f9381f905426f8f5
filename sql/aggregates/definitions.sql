-- When a name became a view, over which tables, or a table again. Repeats within a period are left out.
-- store: periods since silver.scope
with defined as (
    select period_of(own.ended_at) as period, defines.table_name, own.ended_at, done.sequence_number, defines.is_view, defines.reads
    from silver.effect_definitions as defines
    join silver.execution_effects as done on defines.effect_id = done.effect_id
    join silver.executions as own on done.execution_id = own.execution_id
    where own.ended_at >= (select starts_at from silver.scope)
),
compared as (
    select
        *,
        row_number() over in_order as position,
        is_view = lag(is_view) over in_order and reads is not distinct from lag(reads) over in_order as repeats
    from defined
    window in_order as (partition by period, table_name order by sequence_number, is_view)
)
select period, table_name, ended_at as defined_at, position, is_view, reads
from compared
where not coalesce(repeats, false);
