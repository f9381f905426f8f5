-- The parts of each table's total, on their way to other tables and to brands.
-- lake: group
-- store: memory
-- computed from: gold.chargeback
create table gold.flows (
    period varchar,
    source varchar,
    from_table varchar, -- Null for storage.
    to_table varchar,
    brand varchar,
    parts bigint,
    of_parts bigint,
    amount decimal(38, 12)
);
