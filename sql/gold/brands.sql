-- How finance keeps each brand, and unallocated cost. Reports read this and not the
-- configuration, so that a closed period's can be made again.
-- lake: group
-- store: whole
-- computed from: configuration
create table gold.brands (
    brand varchar,
    entity varchar, -- Its company code.
    cost_centre varchar,
    currency varchar, -- Its own.
    budget decimal(20, 2), -- Per month, in its own currency.
    expense_account varchar,
    payable_account varchar,
    payer_entity varchar, -- The company that pays the bills; the columns below are of its books.
    payer_cost_centre varchar,
    payer_currency varchar, -- The reporting currency.
    receivable_account varchar,
    recovery_account varchar,
    unallocated_account varchar
);
