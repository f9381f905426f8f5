-- What each successful statement did. Statements that did the same share an effect.
-- store: memory
-- computed from: silver.learned_schemas
create table silver.execution_effects (
    execution_id bigint,
    effect_id integer,
    sequence_number integer,
    view_epoch integer -- Rises whenever a view is given other tables.
);
