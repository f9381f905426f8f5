-- One row per statement that this run works through, with what other exports say of it.
-- store: memory
with beside as (
    select source, statement_id, part, weight, record_id
    from silver.usable_rows as usable
    where part in ('attribution', 'access') and not exists (
        select 1 from silver.repeats as repeats where repeats.load_id = usable.load_id and repeats.position = usable.position
    )
),
scripts as (
    select source, statement_id, tags from silver.recent_rows where part = 'script' and tags is not null
)
select
    own.load_id * 4294967296 + own.position as execution_id,
    own.source,
    own.load_id,
    own.line,
    own.statement_id,
    own.part = 'script' as is_script,
    own.ended_at,
    own.sequence_number,
    coalesce(case when sources.has_attribution then credits.weight else own.weight end, 0) as weight,
    coalesce(own.busy_ms, 0) as busy_ms,
    own.pool,
    own.pool_name,
    own.user_name,
    own.session_id,
    own.database_name,
    own.schema_name,
    own.succeeded,
    coalesce(own.tags, scripts.tags) as tags,
    own.shape_id,
    coalesce(own.record_id, accesses.record_id) as record_id
from silver.recent_rows as own
join settings.sources as sources on own.source = sources.source
left join scripts on own.source = scripts.source and own.parent_id = scripts.statement_id
left join (select * from beside where part = 'attribution') as credits
    on own.source = credits.source and own.statement_id = credits.statement_id
left join (select * from beside where part = 'access') as accesses
    on own.source = accesses.source and own.statement_id = accesses.statement_id
where own.feed <> 'postgres_log'
union all
select
    load_id * 4294967296 + position, source, load_id, line, statement_id, false, ended_at, sequence_number,
    coalesce(weight, 0), 0, source, null, user_name, session_id, database_name, null, succeeded, tags, shape_id, null
from silver.postgres_statements;

-- check weight_kept: PostgreSQL's statements take as long as their log lines say
with entries as (
    select source, weight from silver.recent_rows where feed = 'postgres_log'
    union all
    select source, -weight from silver.postgres_statements
)
select source, sum(weight) as lost_nanoseconds from entries group by source having sum(weight) <> 0;
