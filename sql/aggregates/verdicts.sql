-- How each contracted Iceberg table of the region stands.
-- store: log
-- computed from: silver.verdicts
create table aggregates.verdicts (
    table_name varchar,
    status varchar,
    reason varchar,
    checked_at timestamp,
    checked_version varchar,
    checked_snapshot_id bigint,
    verified_snapshot_id bigint,
    verified_committed_at timestamp,
    verified_at timestamp,
    tag_agrees boolean,
    tag_notice varchar
);
