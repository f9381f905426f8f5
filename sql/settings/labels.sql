-- The words that name a brand, in lower case.
-- store: memory
-- computed from: configuration
create table settings.labels (label varchar, brand varchar);
