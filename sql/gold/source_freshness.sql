-- How far each source's history and bill reach.
-- lake: group
-- store: whole
-- grain: source
select
    sources.source,
    sources.engine,
    sources.region,
    history.last_day as last_statement_day,
    bills.last_day as last_billed_day, -- Null for a monthly cost.
    coalesce(history.statements, 0) as statements
from settings.sources as sources
left join (
    select source, max(day) as last_day, cast(sum(statements) as bigint) as statements from aggregates.days group by source
) as history on sources.source = history.source
left join (
    select source, max(day) as last_day from aggregates.claims where standing = 'counted' group by source
) as bills on sources.source = bills.source;
