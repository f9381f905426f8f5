-- An effect's column edges.
-- store: memory
-- computed from: silver.execution_effects
create table silver.effect_edges (
    effect_id integer,
    from_table varchar,
    from_column varchar,
    to_table varchar,
    to_column varchar,
    kind varchar,
    role varchar,
    in_sql boolean,
    in_record boolean
);
