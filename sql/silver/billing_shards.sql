-- The Cloud Billing files, with a fingerprint of their rows.
-- store: memory
with shards as (
    select
        load_id,
        sum(digest(concat_ws(
            ' ', invoice_month, cost_type, service, sku, cast(usage_start_time as varchar), project_id, cast(cost as varchar)
        )))
        -- Two real shards of a row or two may differ only in the other columns.
        + case when count(*) < 3 then sum(digest(concat_ws(' ', extra, labels, credits))) else 0 end as fingerprint
    from typed.bigquery_bill
    group by load_id
)
select
    loads.source, loads.load_id, loads.file, loads.folder, loads.on_disk, shards.fingerprint,
    -- A shard that was renamed is found again under its new name.
    row_number() over (
        partition by loads.source, loads.folder, shards.fingerprint order by loads.on_disk desc, loads.path_rank
    ) > 1 as is_copy
from shards
join bronze.loads as loads on shards.load_id = loads.load_id;

-- check distinct_rows: no Cloud Billing folder holds the same rows under two names
select copies.load_id, copies.file || ': the same rows are in ' || originals.file || '; delete one of the two' as problem
from silver.billing_shards as copies
join silver.billing_shards as originals
    on copies.source = originals.source and copies.folder = originals.folder and copies.fingerprint = originals.fingerprint
where copies.is_copy and copies.on_disk and not originals.is_copy;
