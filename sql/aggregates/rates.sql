-- The rates that this region used.
-- store: whole
select rates.period, rates.currency, numerator, denominator, method, run.as_of
from silver.rates as rates
cross join settings.run as run;
