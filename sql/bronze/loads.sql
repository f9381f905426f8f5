-- What each version of a file means for this run.
-- store: memory
-- computed from: bronze.files
create table bronze.loads (
    load_id bigint,
    source varchar,
    feed varchar,
    is_history boolean,
    file varchar,
    content_hash varchar,
    folder varchar,
    slice varchar, -- Of a fetch, mostly a day; null for a file.
    path_rank integer, -- Of two files that disagree, the higher wins.
    row_count bigint,
    decimal_mark varchar,
    date_order varchar,
    header varchar,
    timezone varchar,
    on_disk boolean,
    counts boolean, -- The figures come from it.
    is_new boolean, -- It counts, and silver doesn't have its rows yet.
    has_changed boolean, -- It starts or stops counting.
    dropped varchar,
    problem varchar,
    problem_line bigint
);

-- check readable: every file can be read
select load_id, place(file, problem_line, 0) || ': ' || problem as problem
from bronze.loads
where counts and problem is not null;

-- warn dropped: every file that was read still counts
select file || ' ' || dropped || ', so its rows no longer count' as problem
from bronze.loads
where dropped is not null;
