-- The rules for each source's money in each period: those of its last day.
-- store: memory
select period_of(days.day) as period, source_rules.*
from settings.days as days
join settings.source_rules as source_rules on days.rule_set = source_rules.rule_set
where day(plus_days(days.day, 1)) = 1;
