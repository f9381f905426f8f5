-- How many statements read two tables together, per day of the last thirty.
-- lake: group
-- store: whole
-- grain: day, left_table, right_table
select
    day,
    left_table, -- The first by name.
    right_table,
    cast(sum(statements) as bigint) as statements
from (
    select day, reads, statements from aggregates.accesses
    where day > (select plus_days(max(day), -30) from aggregates.accesses) and size_of(reads) > 1
) as recent
cross join unnest(reads) as lefts (left_table)
cross join unnest(reads) as rights (right_table)
where left_table < right_table and strpos(left_table || right_table, '#') = 0
group by day, left_table, right_table;
