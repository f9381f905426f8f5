-- This run.
-- lake: both
-- store: memory
-- computed from: configuration
create table settings.run (
    run_id varchar,
    as_of date,
    currency varchar, -- The reporting currency.
    starts_over boolean, -- Every period is built again.
    reach_days integer, -- How far back a statement can change what an earlier one did.
    lineage_days integer,
    exchange varchar -- average or closing.
);
