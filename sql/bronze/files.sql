-- Every version of every export that was read.
-- store: log
-- computed from: exports
create table bronze.files (
    load_id bigint,
    source varchar,
    feed varchar, -- The bronze table that holds its rows.
    file varchar,
    content_hash varchar, -- SHA-256.
    stamp varchar, -- Size and times; while it stays the same, the file isn't opened.
    loaded_at timestamp,
    row_count bigint,
    decimal_mark varchar, -- What its numbers proved.
    date_order varchar, -- What its dates proved.
    header varchar, -- Its columns, one per line; null for JSON.
    state varchar, -- pending, rejected, accepted or retired.
    on_disk boolean,
    problem varchar, -- Why the whole file couldn't be read.
    problem_line bigint
);
