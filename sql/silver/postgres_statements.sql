-- PostgreSQL's log lines joined into statements: parse, bind and execute are one,
-- and so are a statement and the duration or error that follows it.
-- store: memory
with steps as (
    select
        *,
        lead(part) over session_order as next_part,
        coalesce(shape_id = lead(shape_id) over session_order, true) as next_agrees
    from silver.recent_rows
    where feed = 'postgres_log'
    window session_order as (partition by source, session_id order by sequence_number)
),
ends as (
    select
        *,
        case
            when not next_agrees then 1
            when part = 'parse' and next_part = 'bind' then 0
            when part in ('parse', 'bind') and next_part in ('execute', 'duration', 'error') then 0
            when part in ('statement', 'execute', 'fetch') and weight is null and next_part in ('duration', 'error') then 0
            when part in ('execute', 'fetch', 'duration') and next_part = 'fetch' then 0
            else 1
        end as is_last
    from steps
),
numbered as (
    select *, sum(is_last) over (partition by source, session_id order by sequence_number rows unbounded preceding) - is_last as number
    from ends
)
select
    source,
    min_by(load_id, sequence_number) as load_id,
    min_by(line, sequence_number) as line,
    min_by(position, sequence_number) as position,
    session_id || ':' || cast(min(sequence_number) as varchar) as statement_id,
    max(ended_at) as ended_at,
    max(sequence_number) as sequence_number,
    cast(sum(weight) as bigint) as weight,
    max(user_name) as user_name,
    session_id,
    max(database_name) as database_name,
    bool_and(succeeded) as succeeded,
    max(tags) as tags,
    -- What was only prepared has read nothing.
    max(case when part not in ('parse', 'bind') then shape_id end) as shape_id
from numbered
group by source, session_id, number;
