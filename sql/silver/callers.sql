-- The users and tags that each period's statements came with.
-- store: periods since silver.scope
select distinct period_of(cast(ended_at as date)) as period, source, coalesce(user_name, '') as user_name, coalesce(tags, '') as tags
from silver.executions
where ended_at >= (select starts_at from silver.scope);
