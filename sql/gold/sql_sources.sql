-- The sources whose regions opted to share masked SQL with the group.
-- lake: both
-- store: memory
-- computed from: configuration
create table gold.sql_sources (source varchar);
