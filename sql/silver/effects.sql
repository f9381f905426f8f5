-- The tables that an effect reads and writes.
-- store: memory
-- computed from: silver.execution_effects
create table silver.effects (
    effect_id integer,
    status varchar,
    reason varchar,
    reads varchar[],
    writes varchar[],
    beneath varchar[], -- Tables that only the engine's record names.
    through varchar[] -- The views by which they were read.
);
