-- The last verification of each contracted table, with what it measured, so that the next needn't scan again.
-- store: log
-- computed from: bronze.contracts, bronze.verifications, silver.commits
create table silver.verdicts (
    table_name varchar,
    verdict varchar -- JSON.
);
