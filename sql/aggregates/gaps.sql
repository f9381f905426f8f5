-- Days that were billed for statements and have none. They look idle, but an export may be lost.
-- store: whole
-- grain: period, source, day
with spans as (
    select source, min(day) as first_day, max(day) as last_day from aggregates.days group by source
),
windows as (
    select distinct period, source, window_start, window_end, plus_days(window_start, 2) < window_end as is_month
    from silver.charges
    where window_start is not null and amount <> 0
),
billed_days as (
    select period, source, cast(window_start as date) as day, cast(minus_millis(window_end, 1) as date) as last_day, true as looks_idle
    from windows
    where not is_month
    union
    -- Before the first statement and after the last, a month's history is merely not there yet.
    select windows.period, windows.source, listed.day, listed.day, false
    from windows
    join spans on windows.source = spans.source
    cross join unnest(days(period_start(windows.period), plus_days(period_end(windows.period), -1))) as listed (day)
    where windows.is_month and listed.day between spans.first_day and spans.last_day
)
select
    period,
    source,
    day,
    -- A month's cost goes to its other days, so there only an empty month looks idle.
    bool_or(looks_idle) or source || period not in (select source || period from aggregates.days) as looks_idle
from billed_days
where not exists (
    select 1 from aggregates.days as active
    where active.source = billed_days.source and active.day between billed_days.day and billed_days.last_day
)
group by period, source, day;

-- warn none: every billed day has history
select source || ' has no statements on ' || cast(day as varchar) as problem
from aggregates.gaps
order by day desc, source;
