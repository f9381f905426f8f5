-- The names that an effect makes a view or a table.
-- store: memory
-- computed from: silver.execution_effects
create table silver.effect_definitions (effect_id integer, table_name varchar, is_view boolean, reads varchar[]);
