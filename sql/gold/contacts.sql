-- When each region last read each of its sources and catalogs.
-- lake: group
-- store: memory
-- computed from: aggregates.runs, gold.late_bills
create table gold.contacts (source varchar, engine varchar, region varchar, good_at timestamp, stale_reason varchar);
