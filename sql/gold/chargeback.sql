-- What each brand pays. For every source and period, the lines add up to the bill.
-- lake: group
-- store: whole
-- computed from: aggregates.bills, gold.direct_costs, aggregates.residue, gold.read_days, silver.contracts, gold.claims
-- grain: period, source, brand, category, table_name, item
-- not null: period, source, brand, category, amount, currency
create table gold.chargeback (
    period varchar, -- YYYY-MM.
    source varchar, -- Whose bill the money is from.
    brand varchar,
    category varchar, -- query, product, unread, shared, staging, idle or overhead.
    table_name varchar, -- Null for query, idle and overhead.
    amount decimal(20, 2),
    currency varchar,
    item varchar -- The pool that was idle, or what the bill calls the overhead.
);

-- check known_category: every line has one of the rule's categories
select distinct category
from gold.chargeback
where category not in ('query', 'product', 'unread', 'shared', 'staging', 'idle', 'overhead');
