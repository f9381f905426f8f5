select list_transform(a, lambda x: x + 1), list_reduce(a, lambda x, y: x + y), list_filter(a, x -> x > 1), list_transform(a, (x, i) -> x * i), [x + 1 for x in a if x > 0], f(a -> 'b') from src
select [1, 2,], a[1], a[1:2], a[-1:], a[::2], a[1:-:2], {'a': 1, b: c}, map {'a': 1, 2: b}, struct_pack(a := 1), (a).b, a.b.c, a.upper().lower(), 'x'.upper() from src
select a::varchar[], try_cast(a as decimal(38, 12)), a::struct(b int, c varchar[])[], a::map(int, int), a::int[3], a // 2, a ** 2, a == b, a ->> '$.b', a glob 'x', a not null, a in b, 5!, a in [1] from src
select a at time zone 'UTC', interval '8' day, interval 8 days, interval (a) hour, interval (a + 1) month, a + interval 1 day * b, to_days(a), timestamptz '2020-01-01' from src
select total: a + b, "x y": 1, #1, $1, $name, ?, ?::int from s: src
select * exclude (a, t.b) replace (c + 1 as c) rename (d as e), t.* exclude f, * like 'a%', columns('a.*'), max(columns(* exclude (a))), columns(c -> c like 'a'), columns(['a', 'b']), coalesce(*columns(*)) from src t
select sum(a) filter (where b), count() filter (b > 1), list(a order by b desc nulls last), first(a order by b), arg_max(a, b), lag(a ignore nulls) over (order by b), row_number(order by a) over (), count(distinct (a, b)) from src
select a from src group by all qualify row_number() over (partition by a) = 1 order by all limit 10%
select a, from src group by a, order by a, limit 1
select * from src asof left join src2 on src.a >= src2.a semi join c using (a) anti join d on true positional join e asof join f using (a, ts)
select * from src cross join unnest(a) as t (c), unnest(b, recursive := true), range(10) r (n), generate_series(1, 2) with ordinality, (select a + 1) l
select * from 'x.parquet', read_csv(['a', 'b'], header = true, columns = {'a': 'int'}) c, src using sample 10% (bernoulli, 1)
select * from src tablesample reservoir (10 rows), src2 at (version => 1) using sample reservoir (5) repeatable (1)
select a from src union all by name select b from src2 union by name from c
from src
from src select a where b > 1 order by a
from src where a in (from src2) limit 1
with c as materialized (from src), recursive_name as not materialized (select 1) from c
with recursive c (a, b) using key (a) as (select 1, 2 from src union select a, b from recurring.c) from c
pivot src on a, b in ('x') using sum(c) as s, max(d) group by e order by e limit 1
select * from (unpivot src on columns(* exclude (a)) into name n value v)
unpivot src on (a, b) as x, (c, d) as y into name n value v, w
from src pivot (sum(a) for b in (1, 2) c in ('x') group by d)
insert or replace into t by name from src
insert into t by position (select * from src) on conflict do update set a = excluded.a returning *
merge into t using src using (a) when matched then update when not matched then insert by name
create table s.t (a varchar, b decimal(38, 12) not null, c varchar[], d struct(x int, y int), e timestamp with time zone,)
create or replace temp table t as from src
create macro m(a, b := 1) as a + b
create or replace macro m(a) as table select * from t where b = a
create secret (type s3)
copy (from src) to 'x' (format parquet)
copy t from 'x'
summarize src
describe select 1
attach 'x.db' as x (read_only)
install httpfs; load httpfs
pragma threads = 4
set variable a = (select 1 from src)
set search_path = 'a,b'
checkpoint
