-- Each contracted table's full cost, and its cost per brand that reads it.
-- lake: group
-- store: whole
with consumers as (
    select period, table_name, runner, cast(sum(days) as bigint) as read_count
    from gold.read_days
    group by period, table_name, runner
)
select
    costs.period,
    costs.table_name,
    coalesce(contracts.brand, costs.builder) as owner,
    contracts.mode,
    costs.own_amount,
    costs.total_amount as full_amount, -- With what flows in from upstream. Repeated for each consumer.
    consumers.runner as consumer, -- Null when nobody read it.
    consumers.read_count,
    share(
        costs.total_amount, consumers.read_count, sum(consumers.read_count) over (partition by costs.period, costs.table_name)
    ) as consumer_amount -- Its part by reads, whoever pays.
from gold.table_cost as costs
join silver.contracts as contracts on costs.table_name = contracts.table_name
left join consumers on costs.period = consumers.period and costs.table_name = consumers.table_name;
