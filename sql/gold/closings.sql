-- The closed periods. Every other period is provisional.
-- lake: group
-- store: log
-- computed from: tributary close
create table gold.closings (
    period varchar,
    closed_at timestamp,
    run_id varchar, -- Whose figures were frozen.
    accepted varchar[] -- The objections that --accept overruled.
);
