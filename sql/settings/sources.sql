-- The sources that this lake accounts for.
-- lake: both
-- store: memory
-- computed from: configuration
create table settings.sources (
    source varchar,
    engine varchar,
    region varchar,
    brand varchar -- On the day of the run.
);
