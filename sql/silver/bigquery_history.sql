-- BigQuery's new jobs, in the shape of silver.history_rows.
-- store: view
with jobs as (
    select
        *,
        -- These two stand where a job has no reservation of the customer's.
        coalesce(reservation_id not in ('unreserved', 'default-pipeline'), false) as is_reserved,
        -- DDL has a destination too, but writes no rows. Loads and copies have no type.
        coalesce(upper(statement_type) in (
            'SELECT', 'INSERT', 'UPDATE', 'DELETE', 'MERGE', 'CREATE_TABLE_AS_SELECT',
            'CREATE_MATERIALIZED_VIEW', 'CREATE_MODEL', 'EXPORT_DATA', 'LOAD_DATA'
        ), true) as moves_data
    from typed.bigquery_jobs
)
select
    source, load_id, line, position, problem,
    lower(project_id) || ':' || job_id as statement_id,
    case
        when upper(state) in ('PENDING', 'RUNNING') then 'unfinished'
        when upper(statement_type) = 'SCRIPT' then 'script'
        else 'statement'
    end as part,
    end_time as ended_at,
    micros(start_time) as sequence_number,
    case
        when upper(statement_type) = 'SCRIPT' then 0
        when is_reserved then whole(total_slot_ms)
        else whole(total_bytes_billed)
    end as weight,
    cast(null as bigint) as busy_ms,
    case when is_reserved then 'reservations' else 'on demand in ' || lower(project_id) end as pool,
    cast(null as varchar) as pool_name,
    user_email as user_name,
    coalesce(session_id, parent_job_id) as session_id,
    lower(project_id) || ':' || parent_job_id as parent_id,
    coalesce(default_project, project_id) as database_name,
    default_dataset as schema_name,
    error_reason is null and error_message is null as succeeded,
    labels as tags,
    query as sql_text,
    case when moves_data then referenced_tables end as recorded_reads,
    case when moves_data then destination_table end as recorded_writes
from jobs;
