select a, b, from src
select * except (a) replace (b + 1 as b), s.* except (c) from src s
select as struct 1 a, 2 b from src
select distinct as value struct(1 as a) from src
select all as struct a from src
select array(select as struct x from unnest(a) x with offset o order by o), [1, 2][offset(0)], a[safe_ordinal(1)].b from src
select array<struct<a int64, b array<string>>>[(1, ['x'])], struct<int64>(1), struct<>(), struct(), array<int64>[], array[1] from src
select cast(a as array<struct<x numeric(10, 2)>>), safe_cast(a as string format 'YYYY' at time zone 'UTC'), safe.parse_date('%Y', a) from src
select r'\d', b'x', rb"\d", '''a'b''', """a"b""", R"""x""", 0xFF, json '{}', numeric '1', range<date> '[2020-01-01, UNBOUNDED)' from src
select date_add(a, interval b day), date_sub(a, interval -b + 1 month), date_trunc(a, week(monday)), last_day(a, isoweek), date_diff(a, b, day) from src
select interval 1 day, interval '1:2' hour to minute, a + interval @n hour, interval (a + 1) day, interval 5 * b minute, interval if(a, 1, 2) day from src
select extract(week(sunday) from a), extract(date from a at time zone 'UTC'), extract(isoweek from a) from src
select @a, @@project_id, @`select`, ?, @a.b from src where a in unnest(@list) and b not in unnest([1]) limit @n offset @m
select a like any ('a', 'b'), a not like all unnest(['a']), a is not unknown, a << 1 >> 2 ^ 3 & ~b | c from src
select * from src s, s.items i with offset as n left join unnest(i.tags) as tag with offset left join s.others o on true
select * from my-project.ds.t, my-project-123.ds.u, `p.ds.events_*`, ds.events_*, p-1a-b.ds.v, ds.2020_sales
select * from `example.com:shop.ds.t` join `region-us`.information_schema.jobs using (a) join region-us.INFORMATION_SCHEMA.TABLES using (b)
select * from src for system_time as of timestamp_sub(current_timestamp(), interval 1 hour) as t
select * from src as t for system_time as of '2020-01-01' join src2 tablesample system (1 percent) on true
select * from ml.predict(model ds.m, table src, struct(0.5 as threshold))
select * from ml.evaluate(model `p.ds.m`, (select * from src))
select * from vector_search(table src, 'e', (select * from src2), top_k => 5, distance_type => 'COSINE')
select * from gap_fill(table src, ts_column => 'time', bucket_width => interval 1 minute, value_columns => [('a', 'linear')])
select * from external_query('conn', '''select 1''') q
select ai.generate(prompt => a, connection_id => 'x').result from src
select with differential_privacy options (epsilon = 1, privacy_unit_column = id) a, avg(b, contribution_bounds_per_group => (0, 1)) from src group by a
select with aggregation_threshold a, count(*) from src group by a
select with(x as a + 1, y as x * 2, x + y) from src
select percentile_cont(a, 0.5 respect nulls) over (), last_value(a ignore nulls) over (order by b), sum(a where b > 0), avg(sum(a) group by b) from src
select a from src where true qualify row_number() over w = 1 window w as (partition by a)
select a from src full outer union all by name select a from src2
select a from src inner union all corresponding by (a) select a from src2
select a from src union all strict corresponding select a from src2
select * from src outer union all by name select * from src2
select a from src group by a, b, order by a
select a from src group by ()
select collate(a, 'und:ci'), a collate 'und:ci' from src order by a collate 'und:ci'
select * from src match_recognize (partition by a order by b measures first(x.c) as f, array_agg(struct(c)) as g after match skip past last row pattern (^ x+? y{1,2} | z* $) define x as c > prev(c), y as true options (use_longest_match = true))
select (a).b, (select as struct 1 x).x, f(a)[0], a.b[0].c.*, struct(a, b).*, t.`x`.* from src t
with recursive c as ((select 1 n) union all (select n + 1 from c where n < 3)) select * from c, src
from src |> extend a + 1 as b, sum(c) over w as d window w as (order by a) |> where b > 1 |> order by a desc |> limit 1 offset 2
from src |> aggregate sum(a) as total desc, count(*) group by b as k asc, c |> rename total as t |> as x |> left join src2 y on x.k = y.k
from src |> aggregate count(*) n group and order by a, b desc |> select distinct * except (n) |> distinct
from src |> aggregate group by a |> aggregate count(*) group by rollup (a)
from src |> pivot (sum(a) for b in ('x', 'y')) as p |> unpivot (v for n in (x, y)) |> window sum(v) over () as s
from src |> with y as (select * from src2) |> cross join y |> select as struct a
from src as s join src2 using (a) |> set a = 1, |> drop b, c |> call f(1) as g |> union all by name (select 1), (select 2)
from src |> left outer union all by name (from src2 |> select a)
select a from src order by a limit 1 |> where a in (from src2 |> select a)
from unnest([1, 2]) as x with offset
insert ds.t (a) values (1), (2)
insert ds.t select * from src
update ds.t x set x.a.b = 1, c = s.c from src s where true
delete ds.t x where true
merge ds.t using src on false when not matched by target then insert row when not matched by source and a > 1 then update set a = 1
create or replace temp table t (a int64 options (description = 'x'), b struct<c string, d array<int64>> not null, primary key (a) not enforced) default collate 'und:ci' partition by range_bucket(a, generate_array(0, 9, 1)) cluster by a options (x = 1) as select * from src
create table t partition by date_trunc(d, month) options (labels = [('a', 'b')]) as (select * from src)
create table t like src options (a = 1)
create table t like src as select * from src2
create table t copy src
create snapshot table t clone src for system_time as of current_timestamp() options (a = 1)
create external table t with partition columns (a int64) with connection `a.b` options (uris = ['gs://x'])
create external table t with connection default options (format = 'CSV')
create materialized view v options (enable_refresh = true) as replica of src
create temp function f(x any type) returns int64 as (x + 1); select f(a) from src
create function ds.f(x int64) returns string language js options (library = ['x']) as r"""return x;"""
create or replace table function ds.f(x int64) returns table<a int64> as select * from t where a = x
create aggregate function f(x float64, y float64 not aggregate) as (sum(x) / y)
create or replace procedure ds.p(in a int64, out b string) options (strict_mode = false) begin declare x int64; select 1; if a > 1 then select 2; end if; end
create or replace model ds.m transform (a, ml.bucketize(b, [1]) as c) options (model_type = 'linear_reg') as select * from src
create row access policy p on t grant to ('user:a') filter using (a in (select a from u))
create search index i on t (all columns)
create vector index i on t (e) storing (a) options (index_type = 'IVF')
export data with connection c options (uri = 'gs://x', format = 'CSV') as select * from src
export data options (uri = 'gs://x') as (with c as (select * from src) select * from c)
load data overwrite ds.t (a int64) partition by a from files (format = 'CSV', uris = ['x']) with partition columns
load data into temp table t from files (format = 'CSV')
alter table if exists t set options (description = 'x'), add column if not exists a struct<b int64, c string>, alter column d set data type numeric
alter materialized view v set options (enable_refresh = false)
drop table function ds.f
drop all row access policies on t
declare a, b int64 default (select max(a) from src); set (a, b) = (select as struct 1, 2 from src2); set a = a + 1
declare a array<struct<b int64, c string>>; declare d default 1
begin begin transaction; insert t select * from src; commit transaction; exception when error then rollback transaction; raise using message = @@error.message; end
if exists (select 1 from src) then select 1; elseif a then select 2 from src2; else return; end if
outer_loop: loop while x < 1 do if x then break outer_loop; end if; continue; end while; end loop outer_loop
repeat set x = x + 1; until x > (select 1 from src) end repeat
for r in (select * from src) do insert t values (r.a); end for
case x when 1 then select 1 from src; else select 2; end case
execute immediate "insert into t select * from src where a = ? and b = 'x'" using 1
execute immediate format('select %d', 1) into x using 1 as a
assert (select count(*) from src) > 0 as 'empty'
set @@dataset_id = 'x'
select a.b[offset(0)].*, (select as struct t.* except (a)).* replace (1 as b), [struct(1 as a)][0].a, struct<a int64, b string>(1, 'x').a from src t
select * from unnest([struct(1 as a, 'x' as b), (2, 'y')]) with offset as o, unnest(array(select a from src)) x, unnest((select b from src2))
select cast(a as bignumeric(10, 2)), cast(a as string(10)), cast(a as struct<`b` range<date>>), cast(a as bytes format 'hex'), cast(a as interval) from src
select current_date('UTC'), current_datetime, datetime '2020-01-01', time '01:00', bignumeric '1', date(2020, 1, 1), timestamp(a), net.host(a), hll_count.init(a), keys.new_keyset('x') from src
select offset, ordinal, `offset`, qualify, row, rows_, table, replace, view, hash, percent, current, model from src
select a from src as offset
select sum(a) over (order by b range between 1 preceding and 1 following), a in (select 1), not exists (select 1), if(a in unnest(b), 1, 0) from src
select a from src where b between date_sub(current_date, interval 1 + 2 day) and current_date() + interval '1' day
select make_interval(year => 1, day => 2), interval -5 day, interval '10' hour + a, interval a.b second, interval length(a) minute, interval case when a then 1 end day from src
select 'a' 'b', "a" || r"b", '\\', '''x''' as y, b"""x""", 1.e3, 1.as_ from src
select * from `p`.ds.`t` a, `p.ds`.u b, p.`ds.v` c, `p-1`.`d`.`w*`, ds.t$20200101, p:ds.x
select * from appends(table src, null, null) c, ds.fn(1, table src2, x => 2)
select * from src pivot (sum(a) as s, count(*) c for b in ('x' as y, 1, null, -1, date '2020-01-01' d)) as p
select * from src, (select 1) unpivot (a for b in (c)) as u, (src2 cross join d)
select * from src left hash join src2 on true
select 1 from src union distinct (select 2) intersect distinct select 3 except distinct (select 4 limit 1) limit 1
select * from src except distinct select * from src2
select * except (a), from src
select t.* except (a) from src t full union all corresponding by (a, b) (select 1 a)
select [], [[1]], [(select 1 from src)], array(with c as (select 1) select * from c), (with c as (select 1) select * from c)
select case a when 1 then [1] end[offset(0)], f(a).b[1].c, (a, b), (a, b) = (1, 2) from src
select array_filter(a, e -> e > 1), array_transform(a, (e, i) -> e + i) from src
select (a).upper().substr(1, 2), (a).(safe.length)() from src
select * from ai.generate_table(model ds.m, (select a as prompt from src), struct('x' as output_schema))
select * from ml.forecast(model ds.m, struct(1 as h)), ml.recommend(model p-1.ds.m)
select a from src order by a asc nulls first, b collate 'x' desc limit 1 offset @o
select json_object('a', 1), to_json(t, stringify_wide_numbers => true), json_array(), lax_int64(a.b['c']), grouping(a) from src t
from src |> select a, b, |> aggregate any_value(a) x, group by b, |> order by x, |> call ml.predict(model m) |> extend 1 as z |> tablesample system (1 percent) |> as t
from src |> match_recognize (order by a measures count(*) as n pattern (x) define x as true) |> where true
from src |> join unnest(a) x |> inner join (from src2) using (a) |> aggregate sum(a) group by grouping sets (a, ())
from src |> select sum(a) over w as s window w as (partition by b) |> select all as value s
(from src |> where a) union all (from src2)
insert into t from src |> select a
create table t as from src |> select a
create view if not exists p-1.ds.v (a options (description = 'x')) options (expiration_timestamp = timestamp_add(current_timestamp(), interval 1 day)) as select 1 from src
create table t (a int64 default 1, b string collate 'und:ci' references u (a) not enforced, c array<struct<d int64 options (description = 'x')>>) partition by _partitiondate
merge into t as x using unnest([1]) as s on x.a = s when matched then update set a = default when not matched by source then delete when not matched then insert (a) values (default)
update t set a = 1 from src join src2 using (a) where true assert_rows_modified 1
select as my.Proto a, `p.d.t`.b from src s, s.a[0].b x, example.com:shop.d.t
create view d.v sql security invoker as select a from src
