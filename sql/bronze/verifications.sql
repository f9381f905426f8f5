-- Our own record of what is verified, since a table's writer can set the tag too. A table's last row stands.
-- store: log
-- computed from: catalogs
create table bronze.verifications (
    table_name varchar,
    entry bigint, -- Counts up within a table.
    recorded_at timestamp,
    table_uuid varchar,
    snapshot_id bigint, -- Null when no snapshot is verified any more.
    committed_at timestamp,
    verified_at timestamp,
    contract_version varchar
);
