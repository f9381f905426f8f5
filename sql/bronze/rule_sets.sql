-- Every version of the region's rules, so that a closed period can be measured under its own.
-- store: log
-- computed from: configuration
create table bronze.rule_sets (
    rules_id varchar,
    loaded_at timestamp,
    content varchar -- JSON.
);
