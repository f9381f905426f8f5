-- The first period whose statements this run can have changed. Earlier ones stay as they are.
-- store: memory
with changed as (
    select typed_rows.source, typed_rows.statement_id
    from silver.history_rows as typed_rows
    join bronze.loads as loads on typed_rows.load_id = loads.load_id
    where loads.has_changed and typed_rows.problem is null and typed_rows.part not in ('unfinished', 'other')
    union all
    (select source, statement_id from (select * from silver.job_tags except select * from previous.job_tags) as tagged)
    union all
    (select source, statement_id from (select * from previous.job_tags except select * from silver.job_tags) as untagged)
),
changed_schemas as (
    (select * from silver.declared_schemas except select * from previous.declared_schemas)
    union all
    (select * from previous.declared_schemas except select * from silver.declared_schemas)
),
touched as (
    -- A changed row also touches the rows with its key, whatever their time.
    select min(ended_at) as moment
    from silver.history_rows as typed_rows
    where problem is null and part not in ('unfinished', 'other') and exists (
        select 1 from changed where changed.source = typed_rows.source and changed.statement_id = typed_rows.statement_id
    )
    union all
    select min(known_from) from changed_schemas
    union all
    select timestamp '1900-01-01 00:00:00' from settings.run where starts_over
),
first_period as (
    select coalesce(period_of(plus_days(min(moment), -min(reach_days))), '9999-01') as since
    from touched
    cross join settings.run
)
select
    since,
    period_start(since) as starts_at,
    plus_days(period_start(since), -reach_days) as read_from -- Earlier statements only set the scene.
from first_period
cross join settings.run;
