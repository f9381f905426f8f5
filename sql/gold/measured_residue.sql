-- The idle and overhead of gold.measured_bills. A held source's late bill has no statements to follow, so it is overhead.
-- lake: group
-- store: view
select period, source, kind, pool, pool_name, item, labelled_brand, amount
from aggregates.residue as live
where not exists (
    select 1 from gold.closed_sources as closed where closed.period = live.period and closed.source = live.source and standing <> 'live'
)
union all
select period, source, kind, pool, pool_name, item, labelled_brand, amount from held.residue
union all
select period, source, 'overhead', null, null, 'late bill', null, amount from gold.late_bills;
