-- What pg_stat_statements' entries grew by each day: their calls, then the shape of silver.history_rows.
-- store: view
select
    calls,
    source, load_id, line, position, problem,
    entry || ' until ' || cast("until" as varchar) as statement_id,
    'total' as part,
    "until" as ended_at,
    -- Totals have no order. This is the usual one of a rebuild.
    case
        when matches(query, '(?is)\s*drop\s.*') then 0
        when matches(query, '(?is)\s*create\s.*') then 1
        when matches(query, '(?is)\s*(insert|update|delete|merge|copy|truncate)\s.*') then 2
        when matches(query, '(?is)\s*alter\s.*') then 3
        else 4
    end as sequence_number,
    whole(nanoseconds) as weight,
    cast(null as bigint) as busy_ms,
    source as pool,
    cast(null as varchar) as pool_name,
    user_name,
    cast(null as varchar) as session_id,
    cast(null as varchar) as parent_id,
    database_name,
    cast(null as varchar) as schema_name,
    true as succeeded,
    cast(null as varchar) as tags,
    query as sql_text,
    cast(null as varchar) as recorded_reads,
    cast(null as varchar) as recorded_writes
from typed.postgres_statistics;
