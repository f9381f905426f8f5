-- Bill lines per account and day, so that the group can find those that two sources claim, or none.
-- store: whole
select
    bill_lines.period,
    bill_lines.source,
    bill_lines.standing, -- counted, unclaimed or left out.
    bill_lines.account,
    bill_lines.day,
    bill_lines.currency,
    money(sum(bill_lines.amount)) as amount,
    count(*) as line_count,
    min(bill_lines.file) as file
from silver.bill_lines as bill_lines
where bill_lines.standing in ('counted', 'unclaimed', 'left out')
group by 1, 2, 3, 4, 5, 6;
