-- The closed periods, and the date that this region's figures then had.
-- store: memory
-- computed from: the group's closings
create table settings.closed (period varchar, as_of date);
