-- The first period whose costs this run can have changed.
-- store: memory
with entries as (
    select *, 1 as entry from silver.charges
    union all
    select *, -1 from previous.charges
),
changed_charges as (
    select period
    from entries
    group by period, source, kind, item, labelled_brand, pool, pool_name, window_start, window_end, amount, currency
    having sum(entry) <> 0
),
first_work as (
    select least(min(scope.starts_at), coalesce(min(minus_millis(ended_at, busy_ms)), min(scope.starts_at))) as moment
    from silver.scope as scope
    left join silver.statements as statements on statements.period >= scope.since
),
touched as (
    select since as period from silver.scope
    union all
    select period from changed_charges
    union all
    select period from silver.charges where window_end > (select moment from first_work)
),
first_period as (
    select min(period) as since from touched
)
select
    since,
    least(period_start(since), coalesce(min(charges.window_start), period_start(since))) as read_from
from first_period
left join silver.charges as charges on charges.period >= first_period.since
group by since;
