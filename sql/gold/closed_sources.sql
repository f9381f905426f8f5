-- How each source takes part when a closed period is measured again.
-- lake: group
-- store: whole
-- computed from: gold.terms, aggregates.bills, aggregates.claims, aggregates.accesses
-- grain: period, source
create table gold.closed_sources (
    period varchar,
    source varchar,
    region varchar, -- The one that measured it under the period's terms.
    standing varchar, -- live: as its region has it now. held: as it last was. outside: no part of the period.
    reason varchar -- Why it isn't live.
);
