-- The words that name a brand, in lower case.
-- store: memory
-- computed from: configuration
create table settings.labels (rule_set integer, label varchar, brand varchar);
