-- How often each brand's statements mentioned a column, per period.
-- store: periods since silver.scope
with uses as (
    select period, runner, effect_id, max(last_at) as last_at, sum(statements) as statements
    from silver.activity
    group by period, runner, effect_id
)
select period, table_name, column_name, runner, max(last_at) as last_at, cast(sum(statements) as bigint) as statements
from silver.effect_columns as mentioned
join uses on mentioned.effect_id = uses.effect_id
group by period, table_name, column_name, runner;
