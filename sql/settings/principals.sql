-- The users of each brand, as a regular expression. The lowest rank wins.
-- store: memory
-- computed from: configuration
create table settings.principals (rule_set integer, brand_rank integer, brand varchar, pattern varchar);
