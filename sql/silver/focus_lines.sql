-- FOCUS bills, in the shape of silver.bill_lines. Like Cloud Billing's, their rows have no key.
-- store: view
with bill_rows as (
    select bill.*, shards.folder, period_of(billing_period_start) as period, lower(concat_ws(' ', service_name, charge_description)) as words
    from typed.focus_bill as bill
    join silver.billing_shards as shards on bill.load_id = shards.load_id
    where bill.problem is null and not shards.is_copy
),
judged as (
    select
        bill_rows.*,
        sources.engine,
        max(folder) over (partition by bill_rows.source, bill_rows.period) as last_folder,
        lower(case when has(rules.scope, lower(sub_account_name)) then sub_account_name else sub_account_id end) as account,
        lower(coalesce(charge_category, 'usage')) = 'usage'
            and lower(coalesce(service_category, '')) not in ('storage', 'networking')
            and not matches(words, '(?s).*(storage|transfer|cloud.services).*') as is_compute
    from bill_rows
    join settings.sources as sources on bill_rows.source = sources.source
    left join settings.period_rules as rules on bill_rows.source = rules.source and bill_rows.period = rules.period
),
pooled as (
    select
        *,
        case
            when not is_compute then null
            when engine in ('postgres', 'trino') then source
            -- The others need the charge's own time, and one of a believable length.
            when not coalesce(charge_period_end between charge_period_start + interval '1' second and plus_days(charge_period_start, 32), false) then null
            when engine = 'databricks' then lower(resource_id)
            when engine = 'bigquery' and strpos(words, 'reservation') > 0 then 'reservations'
            when engine = 'bigquery' and strpos(words, 'analysis') > 0 then 'on demand in ' || lower(sub_account_id)
        end as pool
    from judged
)
select
    source, load_id, file, line, position,
    case
        when folder <> last_folder then 'repeat'
        when engine = 'bigquery' and not starts_with(lower(coalesce(service_name, '')), 'bigquery') then 'left out'
        else 'counted'
    end as standing,
    period,
    cast(charge_period_start as date) as day,
    account,
    coalesce(case when strpos(words, 'storage') > 0 and strpos(lower(service_name), 'storage') = 0 then service_name || ' storage' else service_name end, charge_category, 'unnamed') as item,
    chargeback_tags(tags, null, null) as tag,
    upper(billing_currency) as currency,
    billed_cost as amount,
    engine = 'snowflake' and is_compute and matches(words, '(?s).*(compute|warehouse).*') as follows_metering,
    pool,
    case when pool = source then period_start(period) when pool is not null then charge_period_start end as window_start,
    case when pool = source then period_end(period) when pool is not null then charge_period_end end as window_end,
    concat_ws(' ', resource_id, cast(charge_period_start as varchar)) as identity
from pooled;
