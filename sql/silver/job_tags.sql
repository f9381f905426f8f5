-- The chargeback tag of each Databricks job run, which only its usage carries.
-- store: whole
select source, 'job run ' || job_run_id as statement_id, max(chargeback_tags(custom_tags, null, null)) as tags
from typed.databricks_usage
where job_run_id is not null and problem is null
group by source, job_run_id
having max(chargeback_tags(custom_tags, null, null)) is not null;
