-- How many commits to each table the policy allows, and how many it doesn't.
-- store: whole
select table_name, action, verdict, count(*) as commits, min(committed_at) as first_at, max(committed_at) as last_at
from silver.commit_audit
group by table_name, action, verdict;

-- warn one_writer: only those whom a table's contract allows have committed to it
select table_name || ': commits against its contract: ' || sum(commits) || '; silver.commit_audit says whose' as problem
from aggregates.commit_verdicts
where verdict = 'violation'
group by table_name
order by table_name;
