-- Snowflake's new history rows, in the shape of silver.history_rows.
-- store: view
select
    source, load_id, line, position, problem,
    query_id as statement_id,
    case
        when upper(execution_status) in ('RUNNING', 'QUEUED', 'BLOCKED', 'RESUMING_WAREHOUSE') then 'unfinished'
        else 'statement'
    end as part,
    end_time as ended_at,
    cast(null as bigint) as sequence_number,
    -- Without a size, no warehouse did the work.
    case when warehouse_size is not null or execution_time < 0 then whole(execution_time) * 1000000 else 0 end as weight,
    execution_time as busy_ms,
    coalesce(cast(warehouse_id as varchar), upper(warehouse_name)) as pool,
    upper(warehouse_name) as pool_name,
    user_name,
    session_id,
    cast(null as varchar) as parent_id,
    database_name,
    schema_name,
    upper(execution_status) = 'SUCCESS' as succeeded,
    query_tag as tags,
    query_text as sql_text,
    cast(null as varchar) as recorded_reads,
    cast(null as varchar) as recorded_writes
from typed.snowflake_queries
union all
select
    source, load_id, line, position, problem, query_id, 'attribution', null, null,
    units(credits_attributed_compute),
    null, null, null, null, null, null, null, null, null, null, null, null, null
from typed.snowflake_attribution
union all
select
    source, load_id, line, position, problem, query_id, 'lineage',
    null, null, null, null, null, null, null, null, null, null, null, null, null, null,
    coalesce(base_objects_accessed, direct_objects_accessed),
    objects_modified
from typed.snowflake_access_history;
