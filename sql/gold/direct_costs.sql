-- What each runner's statements put into each table. A write that cost nothing,
-- or was paid for in another period, still makes its runner a possible builder.
-- lake: group
-- store: view
select period, source, pool, runner, table_name, amount
from gold.measured_costs
where amount <> 0
union all
select distinct period, source, null, runner, table_name, money(0)
from gold.measured_accesses
cross join unnest(writes) as listed (table_name);
