-- Every version of every data contract, as it came.
-- lake: both
-- store: whole
-- computed from: contracts
create table bronze.contracts (
    file varchar,
    content_hash varchar,
    loaded_at timestamp,
    content varchar,
    is_current boolean -- A contract that is deleted stops applying.
);
