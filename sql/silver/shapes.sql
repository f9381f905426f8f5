-- SQL with its literals and comments masked. Statements that differ only in those share a shape.
-- store: append
-- computed from: silver.history_rows
-- grain: shape_id
create table silver.shapes (shape_id bigint, engine varchar, sql_text varchar);
