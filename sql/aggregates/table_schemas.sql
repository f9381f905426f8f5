-- Each table's last known columns, from DDL, catalogs and contracts.
-- store: whole
-- grain: table_name
with known as (
    select table_name, known_from, sequence_number, column_names, kind = 'view' as is_view
    from silver.learned_schemas
    where kind <> '' and strpos(table_name, '#') = 0
    union all
    select table_name, known_from, version, column_names, false from silver.declared_schemas
),
aged as (
    select
        *,
        row_number() over (
            partition by table_name order by size_of(column_names) = 0, known_from desc, sequence_number desc, column_names
        ) as age
    from known
)
select table_name, known_from, column_names, is_view from aged where age = 1;
