-- One row per statement that this run works through, with what other exports say of it.
-- store: memory
with credits as (
    select source, statement_id, weight
    from silver.usable_rows as usable
    where part = 'attribution' and not exists (
        select 1 from silver.repeats as repeats where repeats.load_id = usable.load_id and repeats.position = usable.position
    )
),
records as (
    select source, statement_id, joined_rows(cast(record_id as varchar), chr(10)) as record_ids
    from (select distinct source, statement_id, record_id from silver.usable_rows where part in ('lineage', 'run')) as pieces
    group by source, statement_id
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
    own.calls,
    own.pool,
    own.pool_name,
    own.user_name,
    own.session_id,
    own.database_name,
    own.schema_name,
    own.succeeded,
    coalesce(own.tags, scripts.tags) as tags,
    own.shape_id,
    coalesce(cast(own.record_id as varchar), records.record_ids) as record_ids -- One per line.
from silver.recent_rows as own
join settings.days as days on cast(own.ended_at as date) = days.day
join settings.source_rules as sources on own.source = sources.source and days.rule_set = sources.rule_set
left join scripts on own.source = scripts.source and own.parent_id = scripts.statement_id
left join credits on own.source = credits.source and own.statement_id = credits.statement_id
left join records on own.source = records.source and own.statement_id = records.statement_id
where own.feed <> 'postgres_log'
union all
select
    load_id * 4294967296 + position, source, load_id, line, statement_id, false, ended_at, sequence_number,
    coalesce(weight, 0), 0, 1, source, null, user_name, session_id, database_name, null, succeeded, tags, shape_id, null
from silver.postgres_statements
union all
select
    execution_id, runs.source, load_id, line, runs.statement_id, false, ended_at, null,
    1, 0, 1, pool, null, user_name, null, null, null, succeeded, job_tags.tags, null, records.record_ids
from silver.job_runs as runs
left join records on runs.source = records.source and runs.statement_id = records.statement_id
left join silver.job_tags as job_tags on runs.source = job_tags.source and runs.statement_id = job_tags.statement_id;

-- check weight_kept: PostgreSQL's statements take as long as their log lines say
with entries as (
    select source, weight from silver.recent_rows where feed = 'postgres_log'
    union all
    select source, -weight from silver.postgres_statements
)
select source, sum(weight) as lost_nanoseconds from entries group by source having sum(weight) <> 0;
