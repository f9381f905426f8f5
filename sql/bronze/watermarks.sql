-- How far each live source's feeds have been fetched.
-- store: log
-- computed from: exports
create table bronze.watermarks (
    source varchar,
    feed varchar,
    fetched_from date,
    fetched_until date, -- The last day that had rows. The next fetch looks back from it.
    reach varchar, -- The projects and locations that were asked; with others, all days are fetched again.
    state varchar -- What the next fetch is compared with, where only changes are kept.
);
