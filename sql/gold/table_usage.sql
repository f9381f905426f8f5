-- How often each brand read a table or view, per day and engine. A read of a view also counts for the tables beneath it.
-- lake: group
-- store: whole
-- grain: day, table_name, brand, source
select
    period,
    day,
    table_name,
    runner as brand,
    source, -- Where the statements ran.
    cast(sum(statements) as bigint) as statements,
    max(last_at) as last_read_at
from gold.table_reads
where strpos(table_name, '#') = 0
group by period, day, table_name, runner, source;
