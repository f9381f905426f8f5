-- PostgreSQL's new log lines, in the shape of silver.history_rows. A statement
-- may take several; silver.postgres_statements puts them together.
-- store: view
with timed as (
    select
        *,
        case when starts_with(message, 'duration: ') then split_part(substr(message, 11, 30), ' ', 1) end as duration
    from typed.postgres_log
),
bodies as (
    -- "duration: N ms" and two spaces may stand before "VERB [NAME]: SQL".
    select *, case when duration is null then message else substr(message, length(duration) + 16) end as body
    from timed
),
parts as (
    select
        *,
        try_cast(duration as decimal(18, 6)) as millis,
        case
            when upper(error_severity) in ('ERROR', 'FATAL', 'PANIC') then case when query is null then 'other' else 'error' end
            when upper(error_severity) <> 'LOG' then 'other'
            when starts_with(body, 'statement: ') then 'statement'
            when starts_with(body, 'execute fetch from ') then 'fetch'
            when starts_with(body, 'execute ') and strpos(body, ': ') > 0 then 'execute'
            when duration is null then 'other'
            when starts_with(body, 'parse ') or body = '' and upper(command_tag) = 'PARSE' then 'parse'
            when starts_with(body, 'bind ') or body = '' and upper(command_tag) = 'BIND' then 'bind'
            when body = '' or starts_with(body, 'fastpath function call') then 'duration'
            else 'other' -- Such as auto_explain, which repeats the time.
        end as part
    from bodies
)
select
    source, load_id, line, position,
    case
        when problem is not null then problem
        when message is null and logger is null then 'message is empty'
        when part <> 'other' and duration is not null and millis is null then 'the duration is not a number'
    end as problem,
    session_id || ':' || cast(session_line_num as varchar) as statement_id,
    part,
    log_time as ended_at,
    session_line_num as sequence_number,
    case when part <> 'other' then whole(cast(millis as decimal(38, 6)) * 1000000) end as weight,
    cast(null as bigint) as busy_ms,
    source as pool,
    cast(null as varchar) as pool_name,
    user_name,
    session_id,
    cast(null as varchar) as parent_id,
    database_name,
    cast(null as varchar) as schema_name,
    part <> 'error' as succeeded,
    cast(null as varchar) as tags,
    case
        when part = 'error' then query
        when part in ('other', 'duration') or body = '' then null
        -- For EXECUTE, the detail holds what was prepared.
        when starts_with(detail, 'prepare: ') then without(detail, '(?is)^prepare: (.*?prepare\s.*?[\s)]as\s)?')
        else substr(body, strpos(body, ': ') + 2)
    end as sql_text,
    cast(null as varchar) as recorded_reads,
    cast(null as varchar) as recorded_writes
from parts;
