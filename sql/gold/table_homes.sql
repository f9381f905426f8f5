-- The region of each table that has a contract or holds personal values: its contract's, else its source's or catalog's, else its writers'.
-- lake: group
-- store: memory
-- computed from: silver.contracts, gold.personal_columns, aggregates.accesses, settings.sources
create table gold.table_homes (
    table_name varchar,
    region varchar,
    site varchar -- The region, or main if sources name no region and may be in it.
);
