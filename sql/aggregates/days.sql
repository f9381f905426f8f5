-- How many statements each source ran per day, and how well they are understood.
-- store: periods since silver.scope
-- grain: source, day, lineage_status
select period, source, cast(ended_at as date) as day, lineage_status, cast(sum(calls) as bigint) as statements
from silver.statements
where period >= (select since from silver.scope)
group by period, source, cast(ended_at as date), lineage_status;
