-- The reads and writes that the money of gold.measured_bills follows.
-- lake: group
-- store: view
select period, day, source, runner, reads, writes, beneath, through, first_at, last_at, statements
from aggregates.accesses as live
where not exists (
    select 1 from gold.closed_sources as closed where closed.period = live.period and closed.source = live.source and standing <> 'live'
)
union all
select period, day, source, runner, reads, writes, beneath, through, first_at, last_at, statements from held.accesses;
