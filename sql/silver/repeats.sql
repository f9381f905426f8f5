-- History rows that lose to a later one with the same key, and PostgreSQL's totals for a day that its log has.
-- store: memory
with repeated as (
    select source, feed, statement_id
    from silver.usable_rows
    where part not in ('lineage', 'run') -- These come in many rows, and add up.
    group by source, feed, statement_id
    having count(*) > 1
),
rivals as (
    select
        usable.source, usable.feed, usable.statement_id, load_id, line, position, path_rank,
        concat_ws(
            ' ', cast(ended_at as varchar), cast(weight as varchar), cast(succeeded as varchar),
            cast(shape_id as varchar), pool, user_name, tags
        ) as content
    from silver.usable_rows as usable
    join repeated
        on usable.source = repeated.source and usable.feed = repeated.feed and usable.statement_id = repeated.statement_id
),
ranked as (
    select *, row_number() over latest as standing, first_value(content) over latest as winning_content
    from rivals
    window latest as (partition by source, feed, statement_id order by path_rank desc, position desc)
)
select source, load_id, line, position, content <> winning_content as disagrees
from ranked
where standing > 1
union all
select totals.source, load_id, line, position, false
from silver.usable_rows as totals
join (
    select distinct source, cast(ended_at as date) as day
    from silver.usable_rows
    where feed = 'postgres_log' and weight is not null and source in (select source from bronze.loads where feed = 'postgres_statistics')
) as logged on totals.source = logged.source and cast(totals.ended_at as date) = logged.day
where totals.part = 'total';

-- warn agree: history rows exported twice agree
select place(loads.file, repeats.line, repeats.position) || ': a later row corrects this one' as problem
from silver.repeats as repeats
join bronze.loads as loads on repeats.load_id = loads.load_id
where repeats.disagrees
order by loads.file, repeats.position;
