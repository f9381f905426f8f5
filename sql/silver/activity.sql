-- Successful statements in scope, counted per effect, runner and day.
-- store: memory
select
    period_of(cast(own.ended_at as date)) as period,
    cast(own.ended_at as date) as day,
    own.source,
    own.runner,
    done.effect_id,
    done.view_epoch,
    min(own.ended_at) as first_at,
    max(own.ended_at) as last_at,
    cast(sum(own.calls) as bigint) as statements
from silver.attributed as own
join silver.execution_effects as done on own.execution_id = done.execution_id
where own.ended_at >= (select starts_at from silver.scope)
group by cast(own.ended_at as date), own.source, own.runner, done.effect_id, done.view_epoch;
