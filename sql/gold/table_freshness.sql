-- When each table last changed, by its catalog or else by the statements that wrote it.
-- lake: group
-- store: whole
-- grain: table_name
with writes as (
    select table_name, max(last_at) as written_at
    from (select writes, max(last_at) as last_at from aggregates.accesses where size_of(writes) > 0 group by writes) as written
    cross join unnest(writes) as listed (table_name)
    where strpos(table_name, '#') = 0
    group by table_name
),
states as (
    -- A namespace that moved region is known to both.
    select *, row_number() over (partition by table_name order by changed_at desc, region) as age from aggregates.table_states
)
select
    coalesce(states.table_name, writes.table_name) as table_name,
    coalesce(states.changed_at, writes.written_at) as changed_at,
    writes.written_at as last_statement_at,
    states.snapshot_id,
    states.row_count, -- Null when delete files make it unknown.
    states.size_bytes
from (select * from states where age = 1) as states
full join writes on states.table_name = writes.table_name;
