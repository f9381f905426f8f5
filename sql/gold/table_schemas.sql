-- Each table's last known columns, in order.
-- lake: group
-- store: whole
-- grain: table_name
with aged as (
    select *, row_number() over (partition by table_name order by size_of(column_names) = 0, known_from desc, region) as age
    from aggregates.table_schemas
)
select
    table_name,
    column_names, -- Null when no DDL, catalog or contract gives them.
    is_view
from aged
where age = 1;
