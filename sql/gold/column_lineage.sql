-- Which columns are built from which. An indirect edge shapes whole rows, so it leads to *.
-- Edges age out as those of gold.table_lineage do.
-- lake: group
-- store: whole
-- grain: from_table, from_column, to_table, to_column, kind
-- not null: from_table, from_column, to_table, to_column, kind
with by_role as (
    select
        from_table, from_column, to_table, to_column, kind, role,
        min(first_seen) as first_seen, max(last_seen) as last_seen, bool_or(in_sql) as in_sql, bool_or(in_record) as in_record,
        max(max(last_seen)) over (partition by to_table) as target_seen
    from aggregates.column_edges
    group by from_table, from_column, to_table, to_column, kind, role
)
select
    from_table,
    from_column,
    to_table,
    to_column,
    kind, -- direct or indirect.
    joined(array_agg(role order by role), ', ') as roles, -- copy, transformation, aggregation; join, filter, grouping, sort.
    min(first_seen) as first_seen,
    max(last_seen) as last_seen,
    bool_or(in_sql) as in_sql,
    bool_or(in_record) as in_record
from by_role
where plus_days(last_seen, (select lineage_days from settings.run)) >= target_seen and exists (
    select 1 from gold.table_lineage as tables where tables.from_table = by_role.from_table and tables.to_table = by_role.to_table
)
group by from_table, from_column, to_table, to_column, kind;
