-- Table lineage per period.
-- store: periods since silver.scope
select
    period, from_table, to_table,
    min(first_seen) as first_seen,
    max(last_seen) as last_seen,
    cast(sum(statements) as bigint) as statements,
    bool_or(in_sql) as in_sql,
    bool_or(in_record) as in_record
from silver.effect_links as links
join silver.effect_spans as spans on links.effect_id = spans.effect_id
group by period, from_table, to_table;
