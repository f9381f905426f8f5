-- New OpenLineage events, in the shape of silver.history_rows.
-- store: view
select
    source, load_id, line, position, problem,
    coalesce(run_id, job_name || ' ' || cast(event_time as varchar)) as statement_id,
    case when run_id is null and job_name is null then 'other' else 'run' end as part,
    event_time as ended_at,
    cast(null as bigint) as sequence_number,
    whole(null) as weight,
    cast(null as bigint) as busy_ms,
    cast(null as varchar) as pool,
    cast(null as varchar) as pool_name,
    cast(null as varchar) as user_name,
    cast(null as varchar) as session_id,
    cast(null as varchar) as parent_id,
    cast(null as varchar) as database_name,
    cast(null as varchar) as schema_name,
    -- A stream never completes, and a job event has no run.
    case
        when upper(event_type) in ('FAIL', 'ABORT') then false
        when upper(event_type) in ('COMPLETE', 'RUNNING') or run_id is null then true
    end as succeeded,
    cast(null as varchar) as tags,
    cast(null as varchar) as sql_text,
    inputs as recorded_reads,
    outputs as recorded_writes
from typed.openlineage_events;
