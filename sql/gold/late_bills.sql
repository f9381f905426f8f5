-- What a held source's bill for a closed period has gained or lost under its new name or in its new region.
-- lake: group
-- store: memory
-- computed from: gold.closed_sources, aggregates.claims
create table gold.late_bills (period varchar, source varchar, amount decimal(38, 12));
