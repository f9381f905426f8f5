-- The columns that an effect mentions.
-- store: memory
-- computed from: silver.execution_effects
create table silver.effect_columns (effect_id integer, table_name varchar, column_name varchar);
