-- An effect's table edges.
-- store: memory
-- computed from: silver.execution_effects
create table silver.effect_links (effect_id integer, from_table varchar, to_table varchar, in_sql boolean, in_record boolean);
