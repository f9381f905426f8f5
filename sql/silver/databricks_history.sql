-- Databricks' new history rows, in the shape of silver.history_rows.
-- store: view
select
    source, load_id, line, position, problem,
    statement_id,
    case when upper(execution_status) in ('RUNNING', 'QUEUED', 'STARTED', 'COMPILING') then 'unfinished' else 'statement' end as part,
    end_time as ended_at,
    cast(null as bigint) as sequence_number,
    whole(total_task_duration_ms) * 1000000 as weight,
    execution_duration_ms as busy_ms,
    lower(warehouse_id) as pool,
    cast(null as varchar) as pool_name,
    executed_by as user_name,
    session_id,
    cast(null as varchar) as parent_id,
    cast(null as varchar) as database_name,
    cast(null as varchar) as schema_name,
    upper(execution_status) = 'FINISHED' as succeeded,
    query_tags as tags,
    statement_text as sql_text,
    cast(null as varchar) as recorded_reads,
    cast(null as varchar) as recorded_writes
from typed.databricks_queries;
