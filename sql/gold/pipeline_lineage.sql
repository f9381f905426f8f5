-- Tributary's own lineage, read from its models. A null column means the whole table.
-- lake: group
-- store: whole
-- computed from: the models
create table gold.pipeline_lineage (
    from_table varchar,
    from_column varchar,
    to_table varchar,
    to_column varchar
);
