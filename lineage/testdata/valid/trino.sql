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
