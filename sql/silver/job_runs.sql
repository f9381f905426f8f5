-- Runs that are known only by their lineage, such as Spark jobs. Each counts as one statement.
-- store: memory
select
    source,
    statement_id,
    min(load_id * 4294967296 + position) as execution_id,
    min_by(load_id, load_id * 4294967296 + position) as load_id,
    min_by(line, load_id * 4294967296 + position) as line,
    max(ended_at) as ended_at,
    max(pool) as pool,
    max(user_name) as user_name,
    bool_and(succeeded) as succeeded
from silver.usable_rows
where part = 'run'
group by source, statement_id
having count(succeeded) > 0 and max(ended_at) >= (select read_from from silver.scope);
