-- The loads of history whose rows `bronze_days` has taken out of bronze. Silver keeps them, masked.
-- store: log
-- computed from: bronze.files
create table bronze.expired_loads (load_id bigint, expired_at timestamp);
