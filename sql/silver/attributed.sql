-- Executions with their runners.
-- store: view
select executions.*, runners.runner, runners.runner_rule, runners.is_connector
from silver.executions as executions
join settings.days as days on cast(executions.ended_at as date) = days.day
join silver.runners as runners
    on days.rule_set = runners.rule_set
    and executions.source = runners.source
    and coalesce(executions.user_name, '') = runners.user_name
    and coalesce(executions.tags, '') = runners.tags;
