-- What each period is worked out under: the regions' rules and rates, contracts' terms, and the sources' brands.
-- lake: group
-- store: open periods
-- computed from: aggregates.rates, silver.contracts, gold.closings
create table gold.terms (
    period varchar,
    content varchar -- JSON.
);
