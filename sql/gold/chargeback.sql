-- What each brand pays. For every source and period, the lines other than true-ups add up to the bill.
-- lake: group
-- store: open periods
-- computed from: gold.measured_bills, gold.direct_costs, gold.measured_residue, gold.read_days, gold.stored_tables, gold.terms, gold.claims
-- grain: period, source, brand, category, table_name, item, corrects
-- not null: period, source, brand, category, amount, currency
create table gold.chargeback (
    period varchar, -- YYYY-MM.
    source varchar, -- Whose bill the money is from.
    brand varchar,
    category varchar, -- query, product, unread, shared, staging, idle, overhead or true_up.
    table_name varchar, -- Null for query, idle, overhead and true_up.
    amount decimal(20, 2),
    currency varchar,
    item varchar, -- The pool that was idle, or what the bill calls the overhead.
    corrects varchar, -- The closed period that a true-up is for.
    is_estimate boolean -- From unit prices, not a bill.
);

-- check known_category: every line has one of the rule's categories
select distinct category
from gold.chargeback
where category not in ('query', 'product', 'unread', 'shared', 'staging', 'idle', 'overhead', 'true_up');
