-- Which tables each brand read and wrote together, per day. No view changes within a row.
-- store: periods since silver.scope
select
    activity.period,
    activity.day,
    activity.source,
    activity.runner,
    effects.reads,
    effects.writes,
    effects.beneath, -- Tables that only the engine's record names.
    effects.through, -- The views by which they were read.
    min(activity.first_at) as first_at,
    max(activity.last_at) as last_at,
    cast(sum(activity.statements) as bigint) as statements
from silver.activity as activity
join silver.effects as effects on activity.effect_id = effects.effect_id
where size_of(effects.reads) + size_of(effects.writes) > 0
    -- Their runs are often in a query history too, so they give lineage and move no money.
    and activity.source not in (select source from settings.sources where engine = 'openlineage')
group by 1, 2, 3, 4, 5, 6, 7, 8, activity.view_epoch;
