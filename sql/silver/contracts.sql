-- Each table that a contract covers, with Tributary's terms.
-- lake: group
-- store: whole
-- computed from: bronze.contracts, aggregates.accesses
create table silver.contracts (
    file varchar,
    line integer,
    contract_id varchar,
    version varchar,
    status varchar,
    table_name varchar, -- Null when no source or catalog fits its server.
    label varchar,
    brand varchar,
    mode varchar, -- owner or usage.
    region varchar,
    writer varchar,
    data_class varchar,
    owners varchar[],
    column_names varchar[],
    personal_columns varchar[],
    problem varchar
);

-- check sound: every contract can be read, and its label names a brand
select distinct place(file, line, 0) || ': ' || problem as problem
from silver.contracts
where problem is not null
order by 1;

-- warn placed: every contract's server is a source or a catalog
select place(file, line, 0) || ': no source or catalog fits its servers, so its terms apply to no table' as problem
from silver.contracts
where table_name is null and problem is null
order by file, line;
