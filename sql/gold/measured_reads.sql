-- gold.table_reads again, for the closed periods that hold a source or leave one outside.
-- lake: group
-- store: memory
-- computed from: gold.measured_accesses, aggregates.definitions
create table gold.measured_reads (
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
