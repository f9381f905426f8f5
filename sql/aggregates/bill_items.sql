-- What each source's bill holds for each pool, and for none.
-- store: whole
select period, source, item, pool, min(pool_name) as pool_name, labelled_brand, money(sum(amount)) as amount
from silver.charges
group by period, source, item, pool, labelled_brand;
