-- How often each brand's statements mentioned a column, per period. * stands for all columns of a table whose schema is unknown.
-- lake: group
-- store: whole
-- grain: period, table_name, column_name, brand
select
    period,
    table_name,
    column_name,
    runner as brand,
    cast(sum(statements) as bigint) as statements,
    max(last_at) as last_read_at
from aggregates.column_reads
group by period, table_name, column_name, runner;
