-- The statements' part of gold.measured_bills.
-- lake: group
-- store: view
select period, source, pool, runner, table_name, amount
from aggregates.costs as live
where not exists (
    select 1 from gold.closed_sources as closed where closed.period = live.period and closed.source = live.source and standing <> 'live'
)
union all
select period, source, pool, runner, table_name, amount from held.costs;
