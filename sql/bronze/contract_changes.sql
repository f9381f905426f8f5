-- When each contract file came, changed or went. The change lies between two runs.
-- store: whole
-- computed from: bronze.contracts
create table bronze.contract_changes (
    file varchar,
    content_hash varchar, -- Of its version in bronze.contracts. Null once it is deleted.
    unseen_at timestamp, -- The last run that didn't see the change.
    seen_at timestamp -- The first that did.
);
