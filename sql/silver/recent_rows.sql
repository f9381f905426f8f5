-- The history rows that this run works through, each counted once: those in
-- scope, and the earlier ones of their sessions.
-- store: view
with counted as not materialized (
    select *
    from silver.usable_rows as usable
    where part not in ('attribution', 'lineage', 'run') and not exists (
        select 1 from silver.repeats as repeats where repeats.load_id = usable.load_id and repeats.position = usable.position
    )
)
select * from counted where ended_at >= (select read_from from silver.scope)
union all
select counted.*
from counted
join silver.open_sessions as sessions on counted.source = sessions.source and counted.session_id = sessions.session_id
where ended_at < (select read_from from silver.scope);
