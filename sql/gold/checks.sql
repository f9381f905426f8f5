-- The result of every check in each lake's last 30 runs of each status. Older runs have theirs as JSON.
-- lake: group
-- store: whole
select
    run_id,
    lake,
    started_at,
    json_text(result, '$.model') as model,
    json_text(result, '$.name') as check_name,
    json_text(result, '$.claim') as claim,
    cast(json_text(result, '$.blocking') as boolean) as blocking,
    cast(json_text(result, '$.failures') as bigint) as failures, -- Offending rows.
    json_text(result, '$.failures') = '0' as passed
from gold.all_runs
cross join unnest(json_items(checks)) as listed (result);
