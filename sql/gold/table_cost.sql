-- What each table cost per period, and why it went where it did. Figures are
-- unrounded, and a table's total is in those downstream too: don't add them up.
-- lake: group
-- store: open periods
-- computed from: gold.chargeback
-- grain: period, table_name
create table gold.table_cost (
    period varchar,
    table_name varchar,
    category varchar,
    builder varchar, -- The brand whose statements put most into it.
    read_count bigint, -- Distinct brands, tables written and days.
    own_amount decimal(38, 12), -- From the statements that wrote it.
    inherited_amount decimal(38, 12), -- From tables upstream.
    total_amount decimal(38, 12),
    currency varchar
);
