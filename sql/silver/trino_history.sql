-- Trino's new events, in the shape of silver.history_rows.
-- store: view
with events as (
    select
        *,
        -- CREATE VIEW has an output too, but writes no rows.
        coalesce(upper(update_type) in (
            'INSERT', 'UPDATE', 'DELETE', 'MERGE', 'CREATE TABLE', 'REFRESH MATERIALIZED VIEW'
        ), true) as moves_data
    from typed.trino_events
)
select
    source, load_id, line, position, problem,
    query_id as statement_id,
    case when upper(query_state) in ('QUEUED', 'PLANNING', 'STARTING', 'RUNNING') then 'unfinished' else 'statement' end as part,
    end_time as ended_at,
    cast(null as bigint) as sequence_number,
    quotient(units(cpu_time), 1000) as weight,
    cast(null as bigint) as busy_ms,
    source as pool,
    cast(null as varchar) as pool_name,
    user_name,
    cast(null as varchar) as session_id,
    cast(null as varchar) as parent_id,
    catalog_name as database_name,
    schema_name,
    upper(query_state) = 'FINISHED' as succeeded,
    client_tags as tags,
    coalesce(prepared_query, query) as sql_text,
    case when moves_data then inputs end as recorded_reads,
    case when moves_data then output end as recorded_writes
from events;
