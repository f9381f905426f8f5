-- The columns that live engines list for their tables.
-- store: memory
-- computed from: typed.engine_columns
create table silver.engine_schemas (table_name varchar, known_from timestamp, version bigint, column_names varchar[]);
