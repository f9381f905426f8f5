-- The columns that contracts call personal, and all that their values reach along direct edges.
-- lake: group
-- store: whole
-- grain: table_name, column_name, origin_table, origin_column
with recursive reached (table_name, column_name, origin_table, origin_column) as (
    select table_name, column_name, table_name, column_name
    from silver.contracts
    cross join unnest(personal_columns) as listed (column_name)
    where table_name is not null
    union
    select
        edges.to_table,
        -- A star over unknown columns carries each under its own name.
        case when edges.to_column = '*' then reached.column_name else edges.to_column end,
        reached.origin_table,
        reached.origin_column
    from reached
    join gold.column_lineage as edges on reached.table_name = edges.from_table
    where edges.kind = 'direct' and lower(edges.from_column) in (lower(reached.column_name), '*')
)
select
    reached.table_name,
    reached.column_name,
    reached.origin_table,
    reached.origin_column,
    has(contracts.personal_columns, lower(reached.column_name)) as is_declared -- Its own contract calls it personal.
from reached
left join silver.contracts as contracts on reached.table_name = contracts.table_name;
