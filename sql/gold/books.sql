-- gold.brands for each period. A removed brand's true-up is posted as the period that it corrects has it.
-- lake: group
-- store: open periods
-- grain: period, brand
select periods.period, brands.*
from (select distinct period from gold.reconciliation) as periods
cross join gold.brands as brands;
