-- What the statements that each brand ran cost per day, before cost follows lineage, and which days stand out.
-- lake: group
-- store: open periods
-- computed from: aggregates.workloads
create table gold.daily_cost (
    period varchar,
    day date,
    brand varchar,
    statements bigint,
    amount decimal(38, 12),
    usual_amount decimal(38, 12), -- The median of the days with work in the four weeks before, or of their same weekdays if higher.
    is_unusual boolean,
    cause_source varchar, -- On an unusual day, where the work ran that rose most.
    cause_shape_id bigint, -- Null when that was many small statements.
    cause_reads varchar[],
    cause_writes varchar[],
    cause_amount decimal(38, 12) -- By how much it rose.
);
