-- The sessions that reach into this run's scope, and may have begun before it.
-- store: memory
select distinct source, session_id
from silver.usable_rows
where ended_at >= (select read_from from silver.scope) and session_id is not null and not (select starts_over from settings.run);
