-- Databricks' usage at its prices, in the shape of silver.bill_lines. Retractions
-- and restatements are rows of their own, and all count.
-- store: memory
with usage_rows as (
    select
        *,
        row_number() over latest as age,
        first_value(usage_quantity) over latest as winning_quantity
    from typed.databricks_usage
    where problem is null
    window latest as (partition by source, record_id order by path_rank desc, position desc)
),
prices as (
    select
        *,
        row_number() over (
            partition by source, upper(sku_name), upper(cloud), upper(usage_unit), upper(currency_code), price_start_time
            order by path_rank desc, position desc
        ) as age
    from typed.databricks_prices
    where problem is null
),
offers as (
    select
        used.load_id, used.position,
        upper(prices.currency_code) as currency,
        coalesce(prices.effective_price, prices.list_price) as price,
        -- An old export may show a price as still open, so the latest start wins.
        rank() over (
            partition by used.load_id, used.position
            order by upper(prices.currency_code) <> 'USD', prices.price_start_time desc
        ) as preference
    from usage_rows as used
    join prices
        on used.source = prices.source and upper(used.sku_name) = upper(prices.sku_name)
        and coalesce(upper(used.cloud) = upper(prices.cloud), true)
        and coalesce(upper(used.usage_unit) = upper(prices.usage_unit), true)
        and used.usage_start_time >= prices.price_start_time
        and coalesce(used.usage_start_time < prices.price_end_time, true)
    where used.age = 1 and prices.age = 1
),
priced as (
    select
        load_id, position, min(currency) as currency,
        case when min(price) = max(price) and min(currency) = max(currency) then min(price) end as price
    from offers
    where preference = 1
    group by load_id, position
)
select
    used.source, used.load_id, file, line, used.position,
    case when age = 1 then 'counted' when usage_quantity = winning_quantity then 'repeat' else 'corrected' end as standing,
    period_of(usage_start_time) as period,
    cast(usage_start_time as date) as day,
    lower(workspace_id) as account,
    upper(sku_name) as item,
    chargeback_tags(custom_tags, null, null) as tag,
    priced.currency,
    times(usage_quantity, times(priced.price, 1 - coalesce(sources.discount, 0))) as amount,
    false as follows_metering,
    coalesce(lower(warehouse_id), 'job run ' || job_run_id) as pool,
    case when warehouse_id is not null then date_trunc('hour', usage_start_time) end as window_start,
    case when warehouse_id is not null then date_trunc('hour', usage_start_time) + interval '1' hour end as window_end,
    record_id as identity
from usage_rows as used
left join settings.period_rules as sources on used.source = sources.source and period_of(usage_start_time) = sources.period
left join priced on used.load_id = priced.load_id and used.position = priced.position;
