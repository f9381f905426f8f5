-- Why cost has no brand, and the configuration that would give it one. The amounts add up to the unallocated lines.
-- lake: group
-- store: whole
with readers as (
    select
        period, table_name, source,
        row_number() over (partition by period, table_name order by sum(statements) desc, source) as position
    from gold.table_usage
    where brand = 'unallocated'
    group by period, table_name, source
),
causes as (
    select
        charged.period,
        case
            when charged.category in ('query', 'idle') then 'statements'
            when charged.category = 'shared' then 'reads'
            when charged.table_name is not null then 'table'
            else charged.category
        end as cause,
        -- A read is claimed where it ran, not where the table's cost was billed.
        coalesce(readers.source, charged.source) as source,
        case when charged.category <> 'shared' then charged.table_name end as table_name,
        charged.amount
    from gold.chargeback as charged
    left join readers
        on charged.category = 'shared' and charged.period = readers.period
        and charged.table_name = readers.table_name and readers.position = 1
    where charged.brand = 'unallocated'
)
select
    period,
    cause, -- statements, reads (of shared tables), table, overhead or true_up.
    source,
    table_name,
    cast(sum(amount) as decimal(20, 2)) as amount,
    case cause
        when 'table' then 'Give it a contract with a chargebackLabel, or add its writer to brands.BRAND.principals'
        when 'overhead' then 'Set sources.' || source || '.brand, or put a chargeback label on the bill''s lines'
        when 'true_up' then 'None: it corrects a closed period under that period''s rules'
        else 'Add their users to brands.BRAND.principals, or set sources.' || source || '.brand'
    end as remedy
from causes
group by period, cause, source, table_name;
