-- Every line of every bill, in the bill's currency, and whether it counts.
-- store: memory
with all_lines as (
    select * from silver.snowflake_lines
    union all
    select * from silver.bigquery_lines
    union all
    select * from silver.databricks_lines
    union all
    select * from silver.focus_lines
)
select
    all_lines.source, load_id, file, line, position,
    case
        when standing = 'counted' and size_of(sources.scope) > 0 and not has(sources.scope, account) then 'unclaimed'
        else standing
    end as standing, -- counted, left out, unclaimed, repeat or corrected.
    all_lines.period, day, account, item, tag, currency, amount, follows_metering, pool, window_start, window_end,
    identity -- What else tells it from other lines.
from all_lines
left join settings.period_rules as sources on all_lines.source = sources.source and all_lines.period = sources.period;

-- check priced: all usage has exactly one price
select place(file, line, position) || ': no single price for ' || item || ' on ' || cast(day as varchar) as problem
from silver.bill_lines
where standing = 'counted' and amount is null
order by file, position;

-- check in_range: bill lines are dated in this century
select load_id, place(file, line, position) || ': the month ' || period || ' is out of range' as problem
from silver.bill_lines
where period not between '2000-01' and '2099-12'
order by file, position;

-- check claimed: a source's accounts, projects or workspaces are on its bill
select source || ' claims no line of its bill, which has for example ' || coalesce(min(account), 'no account') as problem
from silver.bill_lines
where standing in ('counted', 'unclaimed')
group by source
having bool_and(standing = 'unclaimed');

-- warn agree: bill lines exported twice agree
select place(file, line, position) || ': a later row corrects this one' as problem
from silver.bill_lines
where standing = 'corrected'
order by file, position;
