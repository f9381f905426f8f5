-- Bill lines by a fingerprint, so that the group can find those that two sources claim, or none.
-- store: whole
select
    bill_lines.period,
    bill_lines.source,
    bill_lines.standing, -- counted, unclaimed or left out.
    bill_lines.account,
    bill_lines.day,
    bill_lines.currency,
    -- Lines that name no account can only be known again by their file.
    cast(digest(concat_ws(
        ' ', coalesce(account, file), period, cast(day as varchar), item, identity, cast(bill_lines.amount as varchar)
    )) % 9223372036854775807 as bigint) as fingerprint,
    money(sum(bill_lines.amount)) as amount,
    min(bill_lines.file) as file
from silver.bill_lines as bill_lines
where bill_lines.standing in ('counted', 'unclaimed', 'left out')
group by 1, 2, 3, 4, 5, 6, 7;
