-- Which tables and views are built from which.
-- lake: group
-- store: whole
-- grain: from_table, to_table
-- not null: from_table, to_table
select
    from_table,
    to_table,
    min(first_seen) as first_seen,
    max(last_seen) as last_seen,
    cast(sum(statements) as bigint) as statements,
    bool_or(in_sql) as in_sql, -- The SQL shows it.
    bool_or(in_record) as in_record -- The engine reported it.
from aggregates.table_edges
group by from_table, to_table;

-- check no_loops: no table leads to itself
select from_table from gold.table_lineage where from_table = to_table;
