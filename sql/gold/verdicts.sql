-- The latest verdict on each table. A namespace that moved region may be known to both.
-- lake: group
-- store: memory
select *
from (
    select *, row_number() over (partition by table_name order by checked_at desc, region) as age from aggregates.verdicts
) as ranked
where age = 1;
