select U&'\0041' uescape '#', X'ff', decimal '1.0', double precision '1', real '1', json '{}', uuid 'x', ipaddress 'x', 1_000, 0b10, ? from src
select try(a), try_cast(a as row(x int, "y" array(varchar))), cast(a as map<varchar, array<int>>), cast(a as int array), cast(a as interval day to second), a[1].b, row(1, 2)[1], current_path, localtime(3) from src
select interval - '1' day, interval '1' day (2) to second, a at time zone interval '1' hour, a at time zone 'x', normalize(a, nfkc), f(() -> 1), format('%s', a) from src
select listagg(a, ',' on overflow truncate '...' with count) within group (order by a), listagg(distinct a on overflow error) within group (order by a) filter (where b), listagg(a, ',' on overflow truncate without count) within group (order by a) from src
select json_object(key 'a' value b format json encoding utf8, key c value 1 null on null without unique keys returning varchar format json), json_array(), json_query(a, 'x' passing b as "c" returning varbinary format json encoding utf16 without array wrapper omit quotes empty array on empty), json_exists(a, 'x' unknown on error) from src
select lag(a) ignore nulls over (w order by b), array_agg(distinct a order by b desc) filter (where c), grouping(a, b) from src window w as (partition by c)
select t.* as (a, b), (a).*, f(a).* as (c) from src t
select * from src for version as of 1 a, src2 for timestamp as of timestamp '2020-01-01' b, "t$snapshots"
select * from src cross join unnest(a, b) with ordinality t (x, y, n) left join lateral (select * from src2) l on true
select * from src match_recognize (partition by a order by b measures running last(x.c) as l, final count(*) as n, classifier(u) as k all rows per match omit empty matches after match skip to first x initial pattern (x+ (y | z)*? ()) subset u = (x, y), v = (z) define x as c < prev(c, 2), y as true) as m (a, b)
select m over w, sum(a) over (measures last(x.a) as m rows between current row and unbounded following after match skip to next row seek pattern (x) define x as true) from src window w as (order by a measures x.a as m rows current row pattern (x+) define x as true)
select * from table(c.system.query(query => 'select 1')), table(sequence(start => 1, stop => 2)), src
select * from table(f(a => table(src) as x partition by a prune when empty order by b, c => table(select * from src2) y (p) partition by (p, q) keep when empty, d => descriptor(a int, b), e => cast(null as descriptor) copartition (x, y)))
select * from src, json_table(a, 'x' columns (b varchar format json path 'y' with wrapper, nested 'z' columns (c int)) plan default (outer, union) empty on error)
select a from src group by auto
select a from src group by distinct a, cube (b), ()
select a from src union corresponding select a from src2 offset ? limit all
select a from src intersect all (table src2) except distinct values 1
select * from (values row(1, 2), row(3, 4)), (values (1) + 2, 3), (table src)
with function f(x int) returns int return x + 1, function g(x int) returns int begin declare y int; return y; end select f(a) from src
with session a = 1, c.b = 'x' select * from src
with function f() returns int return 1 with c as (select * from src) select * from c
insert into t@branch select * from src
insert into t (a) table src
delete from t@b where a in (select a from src)
create or replace table t comment 'x' with (a = array['b']) as table src with data
create table t (a int comment 'x' with (b = 1), like src including properties) with (c = 1)
create materialized view if not exists v grace period interval '1' hour when stale fail comment 'x' with (a = 1) as select * from src
create view v comment 'x' security definer with (a = 1) as select * from src
create function f(x int) returns int deterministic begin if x > 1 then return 1; end if; return 2; end
create catalog c using tpch with (a = 'b')
alter table t execute optimize (file_size_threshold => '10MB') where a > 1
alter table t set properties a = 1, b = default
alter table t set authorization role r
alter materialized view v rename to w
refresh materialized view v
analyze t with (partitions = array[array['a']])
show stats for (select * from t)
show create table t
describe input p
explain (type distributed, format json) select 1
explain analyze verbose select * from src
prepare p from insert into t select * from u
execute p using 1, 'a'
execute immediate 'select ''a'' from src where b = ?' using 1
set session c.a = 'x'
reset session c.a
use c.s
deny delete on t to r
unload (select * from src) to 's3://x' with (format = 'PARQUET')
select a from src where b > all (values 1) and c in (values 1, 2) and d = any (table src2) and exists (values 1) and e is not distinct from f
select cast(a as row(int, varchar)), cast(a as array<row(b int)>), cast(a as struct<b:int, c:string>), cast(a as map(varchar, row("b" timestamp(3) with time zone))), cast(a as json), cast(a as char(3)), cast(a as double precision) from src
select timestamp '2020-01-01' at time zone 'UTC' at time zone 'x', time '01:00 +03:00', interval '1' month * 2, char 'a', varchar 'a', bigint '1', boolean 'true', a at local, -a[1], extract(timezone_hour from a) from src
select if(a, b), nullif(a, b), current_user, current_catalog, "f"(a), c.s.f(a), count(all a), count(distinct a) over (), trim('x' from a), trim(trailing from a), trim(a, 'x'), position('a' in b) from src
select row(1 as a, 2 as b), row(1 a, 2 b), (1, 2).*, array[1][1], map(), map_agg(a, b)['x'], (a, b) in ((1, 2)) from src
select a as "select", b "from", c limit_, d as offset, e offset, f limit, g all_, zone, at, if, filter, nulls, ordinality, position, show, tables from src
select * from src offset 1 row fetch first 2 rows only
select * from src order by 1 offset ? fetch next ? rows with ties
select * from src a (x, y) tablesample system (10) join src2 b tablesample bernoulli (1 + 1) on true
select * from src left join unnest(a) u (x) on true full join lateral (values 1) v (y) on true
select * from unnest(array[1], array[2]), unnest(map(array[1], array[2])) with ordinality, src
select * from src for system_time as of (current_timestamp - interval '1' day), src2 for system_version as of 1
select json_value(a, 'x' returning char(3) default 'a' on empty null on error), json_query(a format json encoding utf8, 'x' with unconditional wrapper empty object on error), json_array(a format json, 1 absent on null returning varbinary), json_object('a' value 1, 'b' : 2 with unique) from src
select a from src group by all rollup (a), b order by a desc nulls last limit 1
select a from src group by grouping sets (a, (b, c)), cube (), rollup ()
select sum(a) over (groups between 1 preceding and 1 following), sum(a) over (partition by b order by c rows 1 preceding) from src
table src order by a limit 1
(values 1) union (table src)
values (1), ((select 1 from src)), 3 + 1, row(4), 'a', array[1], null
insert into t with c as (select 1) select * from c, src
insert into "c"."s"."t" ("a") (select 1 from src)
update t set a = row(1, 2), b = (select 1 from src) where true
merge into t a using src b on true when matched and b.x then update set c = 1, d = 2 when not matched then insert values (1)
create table t with (format = 'ORC', partitioned_by = array['a']) as with c as (select 1) select * from c, src with no data
create table t (a, b) as (values (1, 2)) with data
create materialized view v grace period interval '1' day to second with (a = 1) as table src
select json_object(key a || 'x' value 1, key 'b' value b), case a when > 1 then 1 when in (0) then 2 when -1 then 3 end, from src
select * from table(f(table(src) partition by () order by (a desc)))
with function f(x int) returns int language python with (handler = 'f') as $$def f(x): return x$$ select f(a) from src
using external function f(a varchar) returns varchar lambda 'x' select f(a) from src
create or replace protected multi dialect view v security definer as select * from src
create external table `db`.`t` (`a` int) location 's3://b'
insert into t @ branch select a from src
merge into t using src on true when matched then update set (a = 1, b = 2)
