-- What Polaris and Lakekeeper saw somebody do to a table, or ask to.
-- store: whole
-- not null: catalog_name, table_name, requested_at, action, outcome
select
    source as catalog_name,
    table_name, -- At that time.
    nullif(table_uuid, '') as table_uuid,
    recorded_at as requested_at,
    json_text(content, '$.principal') as principal, -- Null if anonymous.
    json_text(content, '$.role') as assumed_role,
    json_text(content, '$.action') as action, -- snapshot, ref, drop, update (of anything), or the catalog's own word.
    json_text(content, '$.outcome') as outcome, -- done; or allowed or denied, which prove no commit.
    cast(json_text(content, '$.snapshot_id') as bigint) as snapshot_id, -- For an update, the one current afterwards.
    json_text(content, '$.ref') as ref_name,
    json_text(content, '$.origin') as origin -- polaris, lakekeeper or lakekeeper audit.
from bronze.iceberg_log
where kind = 'event';

-- warn readable: every row of the catalogs' event files could be read
select
    file || ':' || json_text(content, '$.problem')
    || coalesce(' (rows passed over: ' || json_text(content, '$.bad_rows') || ')', '') as problem
from (
    select file, content, row_number() over (partition by source, file order by loaded_at desc) as age
    from bronze.iceberg_log
    where kind = 'event file'
) as reads
where age = 1 and json_text(content, '$.problem') is not null
order by file;
