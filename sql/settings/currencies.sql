-- The reporting currency and the brands' own.
-- store: memory
-- computed from: configuration
create table settings.currencies (currency varchar);
