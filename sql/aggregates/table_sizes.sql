-- Each Iceberg table's size at its last commit in a period.
-- store: whole
select period_of(committed_at) as period, table_name, max_by(size_bytes, committed_at) as size_bytes
from silver.commits
where kind = 'snapshot' and size_bytes is not null
group by 1, 2;
