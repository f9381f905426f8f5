-- One row per statement. It holds user names, so it stays in its region.
-- store: periods since silver.scope
-- grain: source, statement_id
-- not null: source, statement_id, ended_at, runner, weight
select
    period_of(own.ended_at) as period,
    own.source,
    own.statement_id,
    own.ended_at,
    own.user_name,
    own.tags, -- Its chargeback tags, one per line.
    own.session_id,
    own.runner, -- The brand that ran it.
    own.runner_rule, -- Why: principal, tag, source or none.
    own.succeeded,
    own.pool,
    own.pool_name,
    own.weight, -- Nanoseconds; bytes or slot milliseconds in BigQuery; 1e-12 credits with attribution.
    own.busy_ms, -- The time before its end over which the weight is spread.
    own.calls, -- 1, or a day's calls of one entry of pg_stat_statements.
    own.shape_id, -- Its masked SQL, in silver.shapes.
    case when own.is_script then 'script' else coalesce(effects.status, 'failed') end as lineage_status,
    effects.reason as lineage_problem,
    effects.reads, -- Views are as written; a temporary table is NAME#SESSION.
    effects.writes,
    loads.file,
    own.line
from silver.attributed as own
join bronze.loads as loads on own.load_id = loads.load_id
left join silver.execution_effects as done on own.execution_id = done.execution_id
left join silver.effects as effects on done.effect_id = effects.effect_id
where own.ended_at >= (select starts_at from silver.scope);

-- check none_lost: every counted history row is a statement
with entries as (
    select source, ended_at, 1 as entry from silver.recent_rows where feed <> 'postgres_log'
    union all
    select source, ended_at, 1 from silver.postgres_statements
    union all
    select source, ended_at, 1 from silver.job_runs
    union all
    select source, ended_at, -1 from silver.statements
)
select source, sum(entry) as lost
from entries
where ended_at >= (select starts_at from silver.scope)
group by source
having sum(entry) <> 0;

-- check in_range: weights are not negative
select source, statement_id
from silver.statements
where period >= (select since from silver.scope) and (weight < 0 or busy_ms < 0);
