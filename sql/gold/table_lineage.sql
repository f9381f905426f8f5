-- Which tables and views are built from which. An edge ages out once its target
-- has gone on being built without it for `lineage_days`.
-- lake: group
-- store: whole
-- grain: from_table, to_table
-- not null: from_table, to_table
with edges as (
    select
        *,
        max(last_seen) over (partition by from_table, to_table) as edge_seen,
        max(last_seen) over (partition by to_table) as target_seen
    from aggregates.table_edges
)
select
    from_table,
    to_table,
    min(first_seen) as first_seen,
    max(last_seen) as last_seen,
    cast(sum(statements) as bigint) as statements,
    bool_or(in_sql) as in_sql, -- The SQL shows it.
    bool_or(in_record) as in_record -- The engine reported it.
from edges
where plus_days(edge_seen, (select lineage_days from settings.run)) >= target_seen
group by from_table, to_table;

-- check no_loops: no table leads to itself
select from_table from gold.table_lineage where from_table = to_table;
