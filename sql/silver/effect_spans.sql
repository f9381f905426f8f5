-- When and how often each effect happened, per period.
-- store: memory
select period, effect_id, min(first_at) as first_seen, max(last_at) as last_seen, sum(statements) as statements
from silver.activity
group by period, effect_id;
