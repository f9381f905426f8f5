-- Statements' cost per day and runner. Only the costliest shapes of a period, and of
-- each of its days, are named, so the table stays small when no two statements are alike.
-- store: periods since gold.scope
-- not null: day, source, runner, amount
with daily as (
    select
        period, source, runner, shape_id,
        -- A statement may end just outside the period that pays for it.
        greatest(least(day, cast(plus_days(period_end(period), -1) as date)), cast(period_start(period) as date)) as day,
        count(*) as statements,
        sum(amount) as amount,
        min(statement_id) as statement_id
    from gold.statement_cost
    where period >= (select since from gold.scope)
    group by 1, 2, 3, 4, 5
),
ranked as (
    select
        *,
        row_number() over (partition by period, source, runner, day order by amount desc, shape_id) as rank_in_day,
        case when count(*) over whole_period >= 3 then sum(amount) over whole_period end as recurring_amount
    from daily
    window whole_period as (partition by period, source, runner, shape_id)
),
named as (
    select
        *,
        shape_id is not null and (
            min(rank_in_day) over (partition by period, source, runner, shape_id) = 1
            or recurring_amount is not null
            and dense_rank() over (partition by period, source, runner order by recurring_amount desc nulls last, shape_id) <= 20
        ) as is_named
    from ranked
),
folded as (
    select
        period, day, source, runner,
        case when is_named then shape_id end as shape_id,
        min(case when is_named then statement_id end) as statement_id,
        sum(statements) as statements,
        sum(amount) as amount
    from named
    group by 1, 2, 3, 4, 5
)
select
    folded.period,
    folded.day,
    folded.source,
    folded.runner,
    folded.shape_id, -- Null for all the others together.
    examples.reads, -- Of one of its statements.
    examples.writes,
    cast(folded.statements as bigint) as statements,
    money(folded.amount) as amount
from folded
left join silver.statements as examples
    on folded.source = examples.source and folded.statement_id = examples.statement_id
    and examples.ended_at >= (select read_from from gold.scope);
