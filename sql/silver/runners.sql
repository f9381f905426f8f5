-- Which brand ran a statement, by its user and tags, in each rule set.
-- store: memory
with by_user as (
    select principals.rule_set, users.user_name, min_by(principals.brand, principals.brand_rank) as brand
    from (select distinct user_name from silver.callers) as users
    join settings.principals as principals on matches(users.user_name, principals.pattern)
    group by principals.rule_set, users.user_name
),
by_tag as (
    select labels.rule_set, lists.tags, min_by(labels.brand, listed.tag_rank) as brand
    from (select distinct tags from silver.callers) as lists
    cross join unnest(lines(lists.tags)) with ordinality as listed (tag, tag_rank)
    join settings.labels as labels on lower(listed.tag) = labels.label
    group by labels.rule_set, lists.tags
)
select
    sources.rule_set,
    callers.source,
    callers.user_name,
    callers.tags,
    coalesce(by_user.brand, by_tag.brand, sources.brand, 'unallocated') as runner,
    case
        when by_user.brand is not null then 'principal'
        when by_tag.brand is not null then 'tag'
        when sources.brand is not null then 'source'
        else 'none'
    end as runner_rule,
    coalesce(matches(callers.user_name, sources.connectors), false) as is_connector
from (select distinct source, user_name, tags from silver.callers) as callers
join settings.source_rules as sources on callers.source = sources.source
left join by_user on callers.user_name = by_user.user_name and sources.rule_set = by_user.rule_set
left join by_tag on callers.tags = by_tag.tags and sources.rule_set = by_tag.rule_set;
