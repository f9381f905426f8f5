-- Tables' columns as DDL changed them, so that a later run need not replay all history.
-- store: periods since silver.scope
-- computed from: silver.attributed, silver.shapes, silver.engine_records, silver.declared_schemas
create table silver.learned_schemas (
    period varchar,
    table_name varchar,
    known_from timestamp,
    sequence_number bigint,
    column_names varchar[],
    refreshes varchar[], -- What a view selects from, or a refresh reads.
    kind varchar -- table or view; empty once dropped.
);
