-- The rule set of every day.
-- store: memory
select rule_set, listed.day
from settings.eras
cross join unnest(days(first_day, last_day)) as listed (day);
