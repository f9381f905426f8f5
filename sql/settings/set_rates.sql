-- Rates to the reporting currency that are frozen or fixed. The lowest precedence wins.
-- store: memory
-- computed from: configuration
create table settings.set_rates (
    precedence integer,
    period varchar, -- Null for every period.
    currency varchar,
    numerator bigint,
    denominator bigint,
    method varchar
);
