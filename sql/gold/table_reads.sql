-- Reads per table, brand and day, with views followed down to their tables.
-- lake: group
-- store: memory
-- computed from: aggregates.accesses, aggregates.definitions
create table gold.table_reads (
    period varchar,
    day date,
    source varchar,
    runner varchar,
    table_name varchar,
    is_view boolean,
    writes varchar[],
    last_at timestamp,
    statements bigint
);
