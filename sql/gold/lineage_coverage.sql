-- How many statements, and how much of their cost, lineage accounts for.
-- lake: group
-- store: whole
-- grain: period, source, lineage_status
with entries as (
    select period, source, lineage_status, statements, money(0) as amount from aggregates.days
    union all
    select period, source, lineage_status, 0, amount from aggregates.costs
)
select
    period,
    source,
    lineage_status, -- resolved, partial, recorded or unknown; failed and script need no lineage.
    cast(sum(statements) as bigint) as statements,
    money(sum(amount)) as amount
from entries
group by period, source, lineage_status;
