-- Which rule set applies when. A new one starts with a dated rule, and around a period closed under other rules.
-- store: memory
-- computed from: configuration, bronze.rule_sets
create table settings.eras (rule_set integer, first_day date, last_day date);
