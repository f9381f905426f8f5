-- The engines' own accounts of what statements read and wrote.
-- store: append
-- computed from: silver.history_rows
-- grain: record_id
create table silver.engine_records (
    record_id bigint,
    engine varchar,
    content varchar -- JSON.
);
