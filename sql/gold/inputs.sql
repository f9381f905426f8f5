-- The files that the figures come from. A closed period's are at its tag.
-- lake: group
-- store: whole
select region, source, feed, file, content_hash, row_count
from aggregates.inputs
union all
select null, null, 'contracts', file, content_hash, null from bronze.contracts where is_current;
