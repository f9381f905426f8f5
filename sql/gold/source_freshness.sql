-- How far each source's history and bill reach, and whether they are stale. A catalog is listed only while it is.
-- lake: group
-- store: whole
-- grain: source
with listed as (
    select *, row_number() over (partition by source order by engine = 'catalog', good_at nulls first, region) as position
    from gold.contacts
    where engine <> 'catalog' or stale_reason is not null
)
select
    listed.source,
    listed.engine,
    listed.region,
    history.last_day as last_statement_day,
    bills.last_day as last_billed_day, -- Null for a monthly cost.
    coalesce(history.statements, case when listed.engine <> 'catalog' and listed.good_at is not null then 0 end) as statements,
    listed.stale_reason is not null as is_stale, -- Its figures are the last good ones, or missing.
    listed.stale_reason,
    listed.good_at -- When it was last read in full, in UTC. Null if it never was, and so is missing.
from listed
left join (
    select source, max(day) as last_day, cast(sum(statements) as bigint) as statements from aggregates.days group by source
) as history on listed.source = history.source
left join (
    select source, max(day) as last_day from aggregates.claims where standing = 'counted' group by source
) as bills on listed.source = bills.source
where listed.position = 1;
