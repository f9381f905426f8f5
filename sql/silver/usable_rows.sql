-- The good history rows of the files that count.
-- store: view
select typed_rows.*, loads.feed, loads.path_rank
from silver.history_rows as typed_rows
join bronze.loads as loads on typed_rows.load_id = loads.load_id
where loads.counts and typed_rows.problem is null and typed_rows.part not in ('unfinished', 'other');
