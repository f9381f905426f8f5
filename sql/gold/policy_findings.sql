-- Commits against a contract, personal values where they shouldn't be, and rows read from another region. It names no principal.
-- lake: group
-- store: whole
-- not null: finding, table_name, problem, last_at
with recursive reached (table_name, column_name, origin_table, origin_column, is_copied, first_at, last_at) as (
    select table_name, column_name, table_name, column_name, true, cast(null as timestamp), cast(null as timestamp)
    from gold.personal_columns
    where table_name = origin_table and column_name = origin_column
    union
    select
        edges.to_table,
        case when edges.to_column = '*' then reached.column_name else edges.to_column end,
        reached.origin_table,
        reached.origin_column,
        reached.is_copied and edges.roles <> 'aggregation',
        edges.first_seen,
        edges.last_seen
    from reached
    join gold.column_lineage as edges on reached.table_name = edges.from_table
    where edges.kind = 'direct' and lower(edges.from_column) in (lower(reached.column_name), '*')
),
flows as (
    select
        table_name, column_name, origin_table, origin_column,
        bool_or(is_copied) as is_copied, min(first_at) as first_at, max(last_at) as last_at
    from reached
    where table_name <> origin_table
    group by table_name, column_name, origin_table, origin_column
),
placed_flows as (
    select
        flows.*,
        origins.region,
        targets.region as other_region,
        origins.site <> targets.site or (origins.region <> targets.region and 'main' not in (origins.region, targets.region)) as has_left,
        lower(contracts.data_class) = 'aggregate' as is_in_aggregate,
        flows.origin_table || '.' || flows.origin_column || ' is personal and reaches ' || flows.column_name as path,
        -- Lineage can't tell count(email) from max(email).
        case when flows.is_copied then '' else ', but only through an aggregate function' end as doubt
    from flows
    left join gold.table_homes as origins on flows.origin_table = origins.table_name
    left join gold.table_homes as targets on flows.table_name = targets.table_name
    left join silver.contracts as contracts on flows.table_name = contracts.table_name
),
foreign_reads as (
    select
        used.table_name, homes.region, sources.region as other_region, used.source, used.brand,
        cast(sum(used.statements) as bigint) as statements, cast(min(used.day) as timestamp) as first_at, max(used.last_read_at) as last_at
    from gold.table_usage as used
    join silver.contracts as contracts on used.table_name = contracts.table_name
    join gold.table_homes as homes on used.table_name = homes.table_name
    join settings.sources as sources on used.source = sources.source
    where homes.site <> sources.region and (lower(contracts.data_class) = 'row-level' or size_of(contracts.personal_columns) > 0)
    group by used.table_name, homes.region, sources.region, used.source, used.brand
)
select
    case when action = 'verify' then 'foreign_tag' else 'foreign_commit' end as finding, -- Or personal_left_region, personal_in_aggregate, foreign_read.
    verdicts.table_name,
    cast(null as varchar) as column_name,
    cast(null as varchar) as origin_table, -- Where a personal value comes from.
    cast(null as varchar) as origin_column,
    homes.region, -- Where the data belongs.
    cast(null as varchar) as other_region, -- Where it went.
    cast(null as varchar) as source, -- Where the reads ran.
    cast(null as varchar) as brand, -- Who ran them.
    cast(sum(commits) as bigint) as occurrences, -- Commits or statements.
    min(first_at) as first_at,
    max(last_at) as last_at,
    true as is_certain, -- False for a flow that may be a mere count.
    case
        when action = 'verify' then 'somebody other than the verifier moved its verified tag'
        else 'somebody other than its writer committed to it'
    end as problem
from aggregates.commit_verdicts as verdicts
left join gold.table_homes as homes on verdicts.table_name = homes.table_name
where verdict = 'violation'
group by 1, 2, 6, 14
union all
select
    'personal_left_region', table_name, column_name, origin_table, origin_column, region, other_region, null, null, null, first_at, last_at, is_copied,
    path || ', from ' || region || ' to ' || other_region || doubt
from placed_flows
where has_left
union all
select
    'personal_in_aggregate', table_name, column_name, origin_table, origin_column, region, other_region, null, null, null, first_at, last_at, is_copied,
    path || ' of this aggregate' || doubt
from placed_flows
where is_in_aggregate
union all
select
    'foreign_read', table_name, null, null, null, region, other_region, source, brand, statements, first_at, last_at, true,
    'its rows belong in ' || region || ', and ' || brand || ' read them on ' || source || ' in ' || other_region
from foreign_reads;

-- warn one_writer: only those whom a table's contract allows have committed to it
select table_name || ': ' || problem as problem
from gold.policy_findings
where finding in ('foreign_commit', 'foreign_tag')
order by 1;

-- warn personal_stays: personal columns stay in their region and out of aggregates
select table_name || ': ' || problem as problem
from gold.policy_findings
where finding in ('personal_left_region', 'personal_in_aggregate') and is_certain
order by 1;

-- warn rows_stay: row-level tables are read only in their region
select table_name || ': ' || problem as problem
from gold.policy_findings
where finding = 'foreign_read'
order by 1;
