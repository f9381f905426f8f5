-- What Iceberg catalogs said of their tables, kept after they expire it.
-- store: log
-- computed from: catalogs
create table bronze.iceberg_log (
    source varchar,
    file varchar,
    content_hash varchar,
    loaded_at timestamp,
    table_uuid varchar,
    table_name varchar,
    kind varchar, -- snapshot, schema and event, once each; state and ref, once per metadata file; gone; event file.
    id bigint, -- Of the snapshot or schema; for state, of the current schema.
    recorded_at timestamp,
    content varchar -- JSON.
);
