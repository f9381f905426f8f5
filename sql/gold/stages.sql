-- The rows and time of every stage in each lake's last 30 runs of each status, up to the commit.
-- lake: group
-- store: whole
select
    run_id,
    lake,
    started_at,
    position,
    json_text(stage, '$.name') as stage, -- ingest, or the model that was built.
    cast(json_text(stage, '$.rows') as bigint) as row_count,
    cast(json_text(stage, '$.ms') as bigint) as milliseconds
from gold.all_runs
cross join unnest(json_items(stages)) with ordinality as listed (stage, position);
