-- Tables that were built and not read, and those upstream that fed nothing else. The amounts add up to the saving.
-- lake: group
-- store: open periods
-- computed from: gold.direct_costs, gold.read_days, gold.table_cost, gold.table_usage, silver.contracts
create table gold.unread_work (
    period varchar,
    table_name varchar,
    brand varchar, -- Its contract's, else its builder.
    serves varchar, -- The unread table that it exists for, which may be itself; null for several, or a cycle.
    last_read_day date, -- Up to the period's end.
    amount decimal(38, 12) -- Of the statements that wrote it.
);
