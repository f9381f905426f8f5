-- The sources that this lake accounts for.
-- lake: both
-- store: memory
-- computed from: configuration
create table settings.sources (
    source varchar,
    engine varchar,
    region varchar,
    brand varchar,
    connectors varchar, -- A regular expression.
    scope varchar[], -- Its accounts, projects or workspaces, in lower case; empty for all.
    has_attribution boolean,
    discount decimal(38, 12),
    monthly_amount decimal(38, 12),
    monthly_currency varchar
);
