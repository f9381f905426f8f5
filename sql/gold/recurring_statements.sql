-- The costliest statements that ran on three days or more of a period. Their SQL stays in the region's silver.shapes.
-- lake: group
-- store: open periods
-- computed from: aggregates.workloads
create table gold.recurring_statements (
    period varchar,
    source varchar,
    brand varchar, -- That ran them.
    shape_id bigint,
    reads varchar[],
    writes varchar[],
    days bigint,
    statements bigint,
    amount decimal(38, 12)
);
