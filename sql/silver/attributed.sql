-- Executions with their runners.
-- store: view
select executions.*, runners.runner, runners.runner_rule, runners.is_connector
from silver.executions as executions
join silver.runners as runners
    on executions.source = runners.source
    and coalesce(executions.user_name, '') = runners.user_name
    and coalesce(executions.tags, '') = runners.tags;
