-- The bills to charge: the regions' own, but for the sources that a closed period holds or leaves outside.
-- lake: group
-- store: view
select period, source, amount, is_estimate
from aggregates.bills as live
where not exists (
    select 1 from gold.closed_sources as closed where closed.period = live.period and closed.source = live.source and standing <> 'live'
)
union all
select bills.period, bills.source, bills.amount, bills.is_estimate and late.source is null
from held.bills as bills
left join gold.late_bills as late on bills.period = late.period and bills.source = late.source
union all
select period, source, amount, false from gold.late_bills;
