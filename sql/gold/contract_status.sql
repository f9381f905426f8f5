-- Each contracted table with its terms, and whether it keeps them.
-- lake: group
-- store: whole
-- grain: table_name
with tallies as (
    select
        table_name,
        count(*) filter (where outcome = 'passed') as passed,
        count(*) filter (where outcome in ('failed', 'could not run')) as failed,
        min(case when kind = 'writer' then outcome end) as writer_check
    from gold.contract_checks
    group by table_name
)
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
    coalesce(verdicts.status, 'not checked') as status, -- verified, passed (but not tagged), failed or not checked.
    case
        when verdicts.status is null then 'no region has it in an Iceberg catalog'
        else verdicts.reason
    end as reason, -- Why it isn't verified.
    verdicts.checked_at,
    verdicts.checked_version, -- Of the contract that the region checked it against.
    verdicts.checked_snapshot_id,
    coalesce(tallies.passed, 0) as checks_passed,
    coalesce(tallies.failed, 0) as checks_failed, -- With those that only warn.
    tallies.writer_check, -- passed, failed or unknown; null if the contract names no writer.
    verdicts.verified_snapshot_id, -- The one that may be served, by our own record.
    verdicts.verified_committed_at, -- The age of what its readers get.
    verdicts.verified_at,
    verdicts.tag_agrees, -- Whether the catalog's tag was left on that snapshot.
    verdicts.tag_notice -- Set when the tag was found where we hadn't put it.
from silver.contracts as contracts
left join gold.table_freshness as freshness on contracts.table_name = freshness.table_name
left join gold.verdicts as verdicts on contracts.table_name = verdicts.table_name
left join tallies on contracts.table_name = tallies.table_name
where contracts.table_name is not null;
