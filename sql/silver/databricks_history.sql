-- Databricks' new history rows, in the shape of silver.history_rows.
-- store: view
with lineage_rows as (
    select *, coalesce(job_run_id, case when upper(entity_type) = 'JOB' then entity_run_id end) as job_run
    from (
        select * from typed.databricks_table_lineage
        union all
        select * from typed.databricks_column_lineage
    ) as both_tables
)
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
from typed.databricks_queries
union all
-- A lineage row tells of a warehouse's statement, or else of a run that the query history doesn't have.
select
    source, load_id, line, position, problem,
    coalesce(statement_id, 'job run ' || job_run, concat_ws(' ', lower(entity_type), 'run', coalesce(entity_run_id, cast(event_time as varchar)), created_by)),
    case when upper(target_type) = 'VIEW' then 'other' when statement_id is null then 'run' else 'lineage' end,
    case when statement_id is null then event_time end,
    null, null, null,
    'job run ' || job_run,
    null,
    created_by,
    null, null, null, null, true, null, null,
    source_table_full_name || chr(10) || coalesce(source_column_name, ''),
    target_table_full_name || chr(10) || coalesce(target_column_name, '')
from lineage_rows;
