-- Snowflake's bill, in the shape of silver.bill_lines. A line's key is every
-- column but its two amounts.
-- store: memory
with keyed as (
    select
        source, load_id, path_rank, file, line, position, usage_date, account_name, account_locator,
        lower(usage_type) as usage_type,
        upper(currency) as currency,
        usage_in_currency as amount,
        plus_facts(json_facts(extra), array['accountname=' || lower(account_name), 'accountlocator=' || lower(account_locator)]) as facts
    from typed.snowflake_bill
    where problem is null
),
file_columns as (
    select load_id, array_agg(name order by name) as names
    from (select distinct load_id, split_part(fact, '=', 1) as name from keyed cross join unnest(facts) as listed (fact)) as found
    group by load_id
),
ranked as (
    select
        keyed.*,
        coalesce(lines(loads.header), file_columns.names) as names,
        loads.header is not null as has_header,
        row_number() over latest as age,
        first_value(amount) over latest as winning_amount
    from keyed
    join bronze.loads as loads on keyed.load_id = loads.load_id
    left join file_columns on keyed.load_id = file_columns.load_id
    window latest as (partition by keyed.source, usage_date, usage_type, currency, facts order by keyed.path_rank desc, position desc)
),
-- Files exported with different columns are compared on those that both have. In JSON
-- a missing column may also be a null, so there the amounts must agree too.
outdone as (
    select early.load_id, early.position, sum(late.amount) as winning_amount
    from ranked as early
    join ranked as late
        on early.source = late.source and early.usage_date = late.usage_date
        and early.usage_type = late.usage_type and early.currency = late.currency
    where early.age = 1 and late.age = 1 and late.path_rank > early.path_rank
        and facts_named(early.facts, late.names) = facts_named(late.facts, early.names)
        and (early.has_header and late.has_header or early.amount = late.amount)
    group by early.load_id, early.position
),
-- A fetch has all of a day's lines, so one that only a file has was withdrawn.
fetched_days as (
    select source, slice, path_rank from bronze.loads where counts and feed = 'snowflake_bill' and slice is not null
)
select
    ranked.source, ranked.load_id, file, line, ranked.position,
    case
        when fetched_days.path_rank > ranked.path_rank then 'repeat'
        when age = 1 and outdone.load_id is null then 'counted'
        when amount = coalesce(outdone.winning_amount, ranked.winning_amount) then 'repeat'
        else 'corrected'
    end as standing,
    period_of(usage_date) as period,
    usage_date as day,
    lower(case when has(sources.scope, lower(account_locator)) then account_locator else coalesce(account_name, account_locator) end) as account,
    usage_type as item,
    cast(null as varchar) as tag,
    currency,
    amount,
    usage_type in ('compute', 'overage-compute') as follows_metering,
    cast(null as varchar) as pool,
    cast(null as timestamp) as window_start,
    cast(null as timestamp) as window_end,
    joined(facts, ' ') as identity
from ranked
left join settings.period_rules as sources on ranked.source = sources.source and period_of(usage_date) = sources.period
left join fetched_days on ranked.source = fetched_days.source and cast(ranked.usage_date as varchar) = fetched_days.slice
left join outdone on ranked.load_id = outdone.load_id and ranked.position = outdone.position;
