-- How many statements read two tables together, per day of the last thirty.
-- lake: group
-- store: whole
-- grain: day, left_table, right_table
select
    day,
    left_table, -- The first by name.
    right_table,
    cast(sum(statements) as bigint) as statements
from aggregates.accesses
cross join unnest(reads) as lefts (left_table)
cross join unnest(reads) as rights (right_table)
where left_table < right_table and strpos(left_table || right_table, '#') = 0
    and plus_days(day, 30) > (select max(day) from aggregates.accesses)
group by day, left_table, right_table;
