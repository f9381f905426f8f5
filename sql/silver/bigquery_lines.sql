-- The Cloud Billing export, in the shape of silver.bill_lines. Its rows have no
-- key: a folder's files add up, and a later folder replaces the months it holds.
-- store: view
with bill_rows as (
    select
        bill.*,
        shards.folder,
        max(shards.folder) over (partition by bill.source, bill.invoice_month) as last_folder,
        case
            when lower(coalesce(cost_type, 'regular')) <> 'regular' then null
            when lower(service) = 'bigquery reservation api' then 'reservations'
            when starts_with(lower(sku), 'analysis') and usage_start_time is not null then 'on demand in ' || lower(project_id)
        end as pool,
        pacific_day(usage_start_time) as day
    from typed.bigquery_bill as bill
    join silver.billing_shards as shards on bill.load_id = shards.load_id
    where bill.problem is null and not shards.is_copy
)
select
    source, load_id, file, line, position,
    case
        when folder <> last_folder then 'repeat'
        when starts_with(lower(service), 'bigquery') then 'counted'
        else 'left out'
    end as standing,
    invoice_month as period,
    day,
    lower(project_id) as account,
    coalesce(case when starts_with(lower(service), 'bigquery') then sku else service end, cost_type, 'unnamed') as item,
    chargeback_tags(labels, null, null) as tag,
    upper(currency) as currency,
    money(cost + total_of(amounts(json_texts(lower(credits), '$[*].amount')))) as amount,
    false as follows_metering,
    pool,
    case when pool = 'reservations' then pacific_midnight(period_start(invoice_month)) when pool is not null then pacific_midnight(day) end as window_start,
    case when pool = 'reservations' then pacific_midnight(period_end(invoice_month)) when pool is not null then pacific_midnight(plus_days(day, 1)) end as window_end,
    concat_ws(' ', billing_account_id, cast(usage_start_time as varchar)) as identity
from bill_rows;
