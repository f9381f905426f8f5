-- The files of bills whose rows have no key, with a fingerprint of their rows.
-- store: memory
with bill_rows as (
    select
        load_id, extra,
        concat_ws(
            ' ', billing_account_id, invoice_month, cost_type, service, sku, cast(usage_start_time as varchar), project_id, cast(cost as varchar)
        ) as content,
        concat_ws(' ', labels, credits) as nested
    from typed.bigquery_bill
    union all
    select
        load_id, extra,
        concat_ws(
            ' ', cast(billing_period_start as varchar), cast(charge_period_start as varchar), cast(billed_cost as varchar),
            charge_description, service_name, sub_account_id, resource_id
        ),
        tags
    from typed.focus_bill
),
rough as (
    select load_id, fingerprint, count(*) over (partition by fingerprint) as alike
    from (select load_id, sum(digest(content)) as fingerprint from bill_rows group by load_id) as by_file
),
-- The other columns are slow to compare, so only files that are alike so far have them compared.
fine as (
    select load_id, sum(digest(concat_ws(' ', content, replace(nested, ' ', ''), joined(json_facts(extra), ' ')))) as fingerprint
    from bill_rows
    where load_id in (select load_id from rough where alike > 1)
    group by load_id
),
shards as (
    select rough.load_id, coalesce(fine.fingerprint, rough.fingerprint) as fingerprint
    from rough
    left join fine on rough.load_id = fine.load_id
)
select
    loads.source, loads.load_id, loads.file, loads.folder, loads.on_disk, shards.fingerprint,
    -- A shard that was renamed or repacked is found again under its new name.
    row_number() over (
        partition by loads.source, loads.folder, shards.fingerprint order by loads.on_disk desc, loads.path_rank
    ) > 1 as is_copy
from shards
join bronze.loads as loads on shards.load_id = loads.load_id;

-- check distinct_rows: no folder of a Cloud Billing or FOCUS bill holds the same rows under two names
select copies.load_id, copies.file || ': the same rows are in ' || originals.file || '; delete one of the two' as problem
from silver.billing_shards as copies
join silver.billing_shards as originals
    on copies.source = originals.source and copies.folder = originals.folder and copies.fingerprint = originals.fingerprint
where copies.is_copy and copies.on_disk and not originals.is_copy;
