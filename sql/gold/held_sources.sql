-- Sources that can't be measured as a period was closed, and so get no true-up of it.
-- lake: group
-- store: memory
-- computed from: gold.chargeback
create table gold.held_sources (period varchar, source varchar);
