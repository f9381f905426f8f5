-- Masked SQL from the regions that opted to share it; empty by default.
-- lake: group
-- store: whole
select
    reason, -- top: one of a source's 25 dearest in thirty days. edge: the last to build one table from another.
    source,
    sql_text,
    day,
    reads,
    writes,
    statements, -- Null for an edge.
    amount -- Unrounded; null for an edge.
from aggregates.shared_queries
-- A region that has opted out may not have run since.
where source in (select source from gold.sql_sources);
