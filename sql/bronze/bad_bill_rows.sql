-- Rows about money that can't be read. One is enough to stop the run.
-- store: memory
with money_rows as (
    select load_id, file, line, position, problem from typed.snowflake_bill
    union all
    select
        load_id, file, line, position,
        case
            when problem is not null then problem
            when warehouse_id is null and warehouse_name is null then 'warehouse_id and warehouse_name are both empty'
            when credits_used_compute < 0 then 'credits_used_compute is negative'
        end
    from typed.snowflake_metering
    union all
    select
        load_id, file, line, position,
        case
            when problem is not null then problem
            when service is null and lower(coalesce(cost_type, 'regular')) = 'regular' then 'service.description is empty'
            when credits_amount is not null then 'credits are flattened, which repeats the cost: export them as a JSON list'
            when credits is null then null
            when not is_json_array(credits) then 'credits is not a JSON list'
            when count_of(amounts(json_texts(lower(credits), '$[*].amount'))) <> size_of(json_items(credits))
                then 'a credit''s amount is missing or not a number'
        end
    from typed.bigquery_bill
    union all
    select load_id, file, line, position, problem from typed.databricks_usage
    union all
    select
        load_id, file, line, position,
        case
            when problem is not null then problem
            when coalesce(effective_price, list_price) < 0 then 'the price is negative'
        end
    from typed.databricks_prices
    union all
    select load_id, file, line, position, problem from typed.focus_bill
    union all
    select load_id, file, line, position, problem from typed.ecb_rates
)
select * from money_rows where problem is not null;

-- check none: every row of the bills, prices and rates can be read
select load_id, place(file, line, position) || ': ' || problem as problem
from bronze.bad_bill_rows
order by file, position;
