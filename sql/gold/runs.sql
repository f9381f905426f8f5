-- Every run of the group stage. Its last commit publishes a run.
-- lake: group
-- store: log
-- computed from: the run
create table gold.runs (
    run_id varchar,
    lake varchar, -- A region, or group.
    started_at timestamp,
    finished_at timestamp,
    as_of date,
    status varchar, -- published, unchanged, closed, checked (contracts only), stopped (by a gate) or failed.
    problem varchar,
    stages varchar, -- JSON; gold.stages has it as rows.
    checks varchar -- JSON; gold.checks has it as rows.
);
