-- Each contracted table with its terms, and whether it has been seen in use.
-- lake: group
-- store: whole
-- grain: table_name
select
    contracts.table_name,
    contracts.contract_id,
    contracts.version,
    contracts.file,
    contracts.brand,
    contracts.mode,
    contracts.region,
    contracts.data_class,
    contracts.owners,
    contracts.personal_columns,
    freshness.changed_at,
    'not checked' as status -- Snapshots are not verified against contracts.
from silver.contracts as contracts
left join gold.table_freshness as freshness on contracts.table_name = freshness.table_name
where contracts.table_name is not null;
