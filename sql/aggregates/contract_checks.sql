-- Each promise of the region's contracts, and what became of it. It has counts, and no rows or users.
-- store: log
-- computed from: silver.verdicts
create table aggregates.contract_checks (
    table_name varchar,
    file varchar,
    line integer,
    kind varchar,
    claim varchar,
    blocking boolean,
    outcome varchar,
    detail varchar
);
