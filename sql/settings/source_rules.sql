-- Each source's rules in each rule set.
-- store: memory
-- computed from: configuration
create table settings.source_rules (
    rule_set integer,
    source varchar,
    brand varchar,
    connectors varchar, -- A regular expression.
    scope varchar[], -- Its accounts, projects or workspaces, in lower case; empty for all.
    has_attribution boolean,
    discount decimal(38, 12),
    monthly_amount decimal(38, 12),
    monthly_currency varchar,
    credit_price decimal(38, 12),
    credit_currency varchar,
    tib_price decimal(38, 12),
    tib_currency varchar,
    slot_hour_price decimal(38, 12),
    slot_hour_currency varchar
);
