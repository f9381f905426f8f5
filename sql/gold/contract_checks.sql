-- Each promise of a contract, and what became of it when its table was last checked.
-- lake: group
-- store: whole
select
    checks.table_name,
    checks.file,
    checks.line,
    checks.kind, -- contract, schema, column, quality, sla or writer.
    checks.claim,
    checks.blocking, -- Whether failing, or not running, keeps a snapshot from the tag.
    checks.outcome, -- passed, failed, could not run, unknown (a writer) or uncheckable.
    checks.detail
from aggregates.contract_checks as checks
join gold.verdicts as verdicts on checks.table_name = verdicts.table_name and checks.region = verdicts.region;
