-- The recent runs of every lake, with the group's present one as far as it has come.
-- lake: group
-- store: memory
-- computed from: aggregates.runs, gold.reconciliation, gold.table_cost, gold.table_lineage, gold.column_lineage, gold.table_usage, gold.column_usage, gold.contract_status, gold.lineage_coverage, gold.source_freshness, gold.budgets, gold.daily_cost, gold.recurring_statements, gold.unread_work, gold.product_cost, gold.idle_pools, gold.unallocated_cost, gold.cost_steps, gold.inputs, gold.rates, gold.books, gold.personal_columns, gold.pipeline_lineage
create table gold.all_runs (run_id varchar, lake varchar, started_at timestamp, stages varchar, checks varchar);
