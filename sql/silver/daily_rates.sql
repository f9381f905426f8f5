-- The published rates of the currencies in use, per euro.
-- store: memory
with needed as (
    select currency from silver.billed
    union
    select currency from settings.currencies
),
cells as (
    select
        rates.load_id, rates.path_rank, rates.file, rates.line, rates.position, rates.day, needed.currency,
        loads.decimal_mark,
        json_text(upper(rates.extra), '$."' || without(needed.currency, '[^A-Z].*') || '"') as written
    from typed.ecb_rates as rates
    join bronze.loads as loads on rates.load_id = loads.load_id
    cross join needed
    where rates.problem is null and needed.currency <> 'EUR'
)
select
    load_id, file, line, position, day, currency, written, decimal_mark,
    try_cast(plain_value('number', written, decimal_mark, null, null) as decimal(18, 8)) as rate,
    row_number() over (partition by day, currency order by path_rank desc, position desc) as age
from cells
where written <> 'N/A';

-- check readable: every rate is a number above zero
select load_id, place(file, line, position) || ': ' || currency || ' ' || value_problem('number', written, decimal_mark, null, null) as problem
from silver.daily_rates
where rate is null or rate <= 0
order by file, position;
