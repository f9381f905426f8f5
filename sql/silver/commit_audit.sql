-- The policy's verdict on each commit to a table whose contract then named a writer. It holds principals, so it stays in its region.
-- store: whole
-- computed from: silver.commits, silver.catalog_requests, silver.statements, bronze.contracts, bronze.contract_changes
create table silver.commit_audit (
    table_name varchar,
    kind varchar, -- snapshot, ref or drop; or an event's action, such as update.
    committed_at timestamp,
    snapshot_id bigint,
    ref_name varchar,
    action varchar, -- write, maintain or verify.
    principal varchar,
    principal_basis varchar, -- catalog; or statement or summary, which rest on what the client wrote.
    contract_id varchar,
    contract_version varchar,
    verdict varchar, -- allowed, violation, or unknown when nothing names the principal.
    reason varchar
);
