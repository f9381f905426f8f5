-- Every history row that was exported, typed and without its SQL text. Repeats
-- and replaced versions of a file are here too: a file is worked through once.
-- store: append
with all_rows as (
    select 'snowflake' as engine, 1 as calls, * from silver.snowflake_history
    union all
    select 'bigquery', 1, * from silver.bigquery_history
    union all
    select 'databricks', 1, * from silver.databricks_history
    union all
    select 'openlineage', 1, * from silver.openlineage_history
    union all
    select 'postgres', 1, * from silver.postgres_history
    union all
    select 'postgres', * from silver.postgres_totals
    union all
    select 'trino', 1, * from silver.trino_history
)
select
    source,
    load_id,
    line,
    position,
    case
        when problem is not null then problem
        when part in ('unfinished', 'other') then null
        when statement_id is null then 'the row has no id'
        when weight < 0 or busy_ms < 0 then 'a duration or size is negative'
        when weight > 9000000000000000000 or busy_ms > 7 * 86400000 then 'a duration or size is out of range'
        when part in ('attribution', 'lineage') then null
        when ended_at is null then 'the end time is empty'
        when year(ended_at) not between 2000 and 2099 then 'the end time is out of range'
    end as problem, -- Why the row is in quarantine.
    statement_id,
    part, -- statement or script; attribution or lineage beside one; a piece of a run; a PostgreSQL step or total; unfinished; other.
    ended_at,
    sequence_number, -- Orders statements that end at the same time.
    try_cast(weight as bigint) as weight,
    busy_ms,
    cast(calls as bigint) as calls, -- How many statements the row stands for.
    pool,
    pool_name,
    user_name,
    session_id,
    parent_id,
    database_name,
    schema_name,
    succeeded,
    -- A total has the comments of its first caller alone.
    chargeback_tags(tags, engine, case when part <> 'total' then sql_text end) as tags, -- One per line, the engine's before the comments'.
    cast(shape_id(engine, sql_text) as bigint) as shape_id,
    cast(record_id(engine, recorded_reads, recorded_writes) as bigint) as record_id
from all_rows;

-- check none_lost: every history row in bronze is in silver
select loads.file, loads.row_count, count(typed_rows.load_id) as in_silver
from bronze.loads as loads
left join silver.history_rows as typed_rows on loads.load_id = typed_rows.load_id
where loads.is_new and loads.is_history
group by loads.load_id, loads.file, loads.row_count
having count(typed_rows.load_id) <> loads.row_count;
