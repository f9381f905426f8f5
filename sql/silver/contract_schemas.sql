-- The columns that contracts give their tables.
-- store: memory
-- computed from: bronze.contracts
create table silver.contract_schemas (table_name varchar, column_names varchar[]);
