-- Column lineage per period.
-- store: periods since silver.scope
select
    period, from_table, from_column, to_table, to_column, kind, role,
    min(first_seen) as first_seen,
    max(last_seen) as last_seen,
    bool_or(in_sql) as in_sql,
    bool_or(in_record) as in_record
from silver.effect_edges as edges
join silver.effect_spans as spans on edges.effect_id = spans.effect_id
group by period, from_table, from_column, to_table, to_column, kind, role;
