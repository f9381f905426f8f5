select 1L, 2.5BD, 3S, 1e2D, r'\', "a\"b", x'1f', 'a' 'b', 1st_place, t.2nd, a div 2, a <=> b, a ^ b, a % 2, a >>> 1, !a, a ! in (1) from src t
select a:b.c[*].d, a:['x'].y, a:`b c`::int, a:[0], m['k'].f, a ?:: int, try_cast(a as map<string, array<struct<x: int, y: string not null comment 'c'>>>) from src
select interval 1 day 2 hours, interval '1' year '2' month, interval -1 day, interval '1 2' day to hour, interval '1 day', interval - '1' day, cast(a as interval day to second), interval 1 year -2 months from src
select transform(a, (x, i) -> x + i), aggregate(a, 0, (s, x) -> s + x), exists(a, x -> x > 1), filter(a, x -> x is null), struct(a as b, *), named_struct('a', 1), array(), map() from src
select posexplode(a) as (p, v), stack(2, a, b) (x, y), count(distinct a, b) filter (where c), any(a), some(b), first(a, true) ignore nulls, mode() within group (order by a) from src
select * except (a, b.c), t.* except (d), `a`.`b` from src t
select ${x}, ${a.b}, :p, {{ widget }}, identifier(:c), identifier('a' || 'b') from ${db}.t, identifier(:t), identifier('a.' || :b) x
select * from src version as of 1 a join src2 timestamp as of '2020-01-01' as b on true, t@20200101000000000 c, u for system_version as of 2
select * from src with ('split-size' = 5) t, stream(src2) s, stream u watermark ts delay of interval 10 seconds w, stream (v) with (a = 1)
select * from src tablesample (10 percent) repeatable (1), src2 tablesample (bucket 1 out of 2 on a) x
select * from src lateral view outer explode(a) e as x lateral view db.f(x) g as y, z where x > 1
select * from src join src2 on true lateral view explode(a) e
select * from src, lateral (select * from src2 where a = b), lateral variant_explode(v) e
select * from f(table(src) partition by (a, b) order by c), g(table(select * from src2) with single partition), h(table t, x => 1)
select * from values (1, 'a'), (2, 'b') as t (a, b) join src using (a)
select * from values 1, 2, 3
select * from (values (1 as a, 2 as b))
select * from values array(1, 2), array(3) t (a)
select * from src pivot (sum(a) s, avg(b) v for (c, d) in ((1, 2) x, (3, 4) as y)) lateral view explode(array(1)) as z
select * from src unpivot (v for n in (a x, b `y`)) u
select * from src left anti join src2 using (a) semi join c on true
select a from src group by a, b grouping sets ((a), (a, b), ())
select a from src group by all having count(*) > 1 order by all desc limit all
select a from src window w as (order by a) qualify rank() over w = 1 distribute by a sort by b desc nulls first limit 1
select a from src order by a window w as (distribute by a sort by b)
select a from src offset 1
select transform(a, b) row format serde 'x' with serdeproperties ('a' = 'b') using 'cat' as a string, b int row format delimited fields terminated by ',' recordreader 'r' from src
select transform(*) using 'cat' as (a string, b array<int>) from src
select /*+ coalesce(3), repartition(a) */ a from src
select a collate utf8_lcase, timestampdiff(month, a, b), date_add(a, 1), current_date(), x'1' from src
select a from src where a like all ('x') and b not regexp 'y' and c is not true and d is unknown and e rlike r'\d'
with recursive c (n) max recursion level 5 as (values (1) union all select n + 1 from c) select * from c, src
with c (select * from src) table c
table src
table src |> select a |> where a > 1 |> union all table src2
from src select a where b > 1
from src |> aggregate sum(a) as s group by b |> order by s |> tablesample (1 rows) |> limit 1
values (1, 2), (3, 4) as t (a, b)
values 1, 2 order by 1 limit 1
insert into t partition (a = 1, b) (c, b) select * from src
insert overwrite table t partition (a = 1) if not exists select * from src
insert into t (a, b) partition (c = 1) values (1, 2)
insert into t by name replace where a > 1 select * from src
insert into t as x replace on x.a = s.a (select * from src) as s
insert into t replace where a = 1 (select * from src)
insert with schema evolution into t select * from src
insert into t with (a = 1) from src select a
insert into delta.`/x` table src
insert overwrite directory '/x' row format delimited fields terminated by '\t' stored as textfile select * from src
insert overwrite local directory 'x' using json with c as (select * from src) select * from c
with c as (select * from src) from c insert overwrite table t select a where a > 1 group by a insert into u select b lateral view explode(a) e as b
merge with schema evolution into t using src s on t.a = s.a when matched then update set t.b.c = s.b when not matched then insert * except (a) when not matched by source then delete
update t as x set x.a = 1 where a in (select a from src)
create table t
create or replace table t (a int generated always as identity, b map<string, int> comment 'x' mask f, c date generated always as (cast(d as date))) using delta partitioned by (c) location 's3://x' comment 'y' tblproperties ('a' = 'b', c.d = true) with row filter f on (a)
create external table t (a int) partitioned by (b string) clustered by (a) sorted by (a desc) into 4 buckets row format serde 'x' stored as inputformat 'a' outputformat 'b' location 'x' with (credential c)
create table t using org.apache.spark.sql.parquet options (path 'x') cluster by auto as select * from src
create table t stored as orc tblproperties ('a' = 'b') select * from src
create table t stored by 'handler' with serdeproperties ('a' = 'b') as select * from src
create table t default collation utf8_lcase cluster by none as from src select a
create table if not exists t shallow clone src version as of 1 tblproperties (a = 1) location 'x'
create table t like src using parquet location 'x'
replace table t using delta as select * from src
create temporary view v using csv options (path 'x')
create view v with schema compensation tblproperties ('a' = 'b') as select * from src
create view v with metrics language yaml comment 'x' as $$ version: 0.1 $$
create or refresh streaming table t (constraint c expect (a > 0) on violation drop row) cluster by (a) schedule refresh every 1 hour as select * from stream(src)
create or refresh private streaming table t
create or refresh streaming live table t comment 'x' as select * from cloud_files('x', 'json', map('a', 'b'))
create temporary streaming live view v as select * from stream(live.t)
create materialized view v schedule cron '0 0 * * * ?' at time zone 'UTC' as select * from src
create materialized view v trigger on update at most every interval 1 hour refresh policy incremental strict as select * from src
create materialized view v partitioned by (a, days(b)) with row filter db.f on (a) as select * from src
create flow f as insert into t by name select * from stream(src)
create flow f as insert into once t by name select * from src
create flow f as auto cdc into t from stream(src) keys (a) apply as delete when op = 'D' sequence by ts columns * except (op) stored as scd type 2 track history on * except (b)
apply changes into t from src keys (a, b) ignore null updates where a > 1 sequence by struct(ts, n) columns a, b
create function f(a int default 1) returns table (b int) reads sql data return select b from t where c = a
create or replace temporary function f as 'a.B' using jar 'x'
create function f(a int) returns int language python as $$ return a $$
create procedure p(in a int) language sql sql security invoker as begin select 1; end
create catalog if not exists c managed location 'x'
create external volume v location 'x'
alter table t add columns (a int after b, c.d string first)
alter table t replace columns (a int, b string)
alter table t add if not exists partition (a = 1) location 'x' partition (a = 2)
alter table t drop if exists partition (a = 1), partition (a = 2)
alter table t change column a a bigint comment 'x'
alter table t partition (a = 1) rename to partition (a = 2)
alter table t set tblproperties ('a' = 'b')
alter view v as select * from src
copy into t from (select a, _metadata.file_name f from 's3://x' with (credential c)) fileformat = csv format_options ('header' = 'true') copy_options ('force' = 'true')
copy into t from 's3://x' fileformat = parquet
load data local inpath 'x' overwrite into table t partition (a = 1)
cache lazy table c options ('storageLevel' = 'DISK_ONLY') as select * from src
cache select a from src where b
uncache table c
optimize t where a > 1 zorder by (b)
vacuum t retain 1 hours dry run
analyze table t compute statistics for all columns
restore table t to version as of 1
refresh table t
refresh materialized view v full
msck repair table t
describe history t
describe query select 1
show tables in s like 'x'
truncate table t partition (a = 1)
use catalog 'c'
use database d
set spark.sql.shuffle.partitions = 10
set time zone 'UTC'
set
set var (a, b) = (select 1, 2 from src)
declare or replace variable a int default (select 1 from src)
execute immediate 'select * from src where a = :x' into v using 1 as x
l: begin declare exit handler for sqlexception, not found begin set a = 1; end; for r as select * from src do insert into t values (r.a); end for; leave l; end l
select a as `x`, b as select_, cast(a as struct<b:int,`c`:array<map<string,int>>>), cast(a as struct<>), a::decimal(3, 1), timestamp_ntz '2020-01-01', date'2020-01-01', 1.0F, 1e-2BD, .1D, -1Y from src
select a from src where a in (1) = true and b between 1 and 2 is null and c == 1 and d != 2 and not e and f & 1 | 2 > 0 and g !> 1
select * from src as t tablesample (1 percent), src2 tablesample (100M)
select * from src lateral view explode(a) as x lateral view outer posexplode(b) p as `i`, j
select * from src t lateral view explode(a) e as x join src2 on true
select * from explode(array(1)) as t (a), lateral stack(1, 2) s, range(1), json_tuple('{}', 'a'), inline(array(struct(1))), explode_outer(null) x (y), collations()
select * from table_changes('t', 1), event_log(table(src)), read_kafka(a => 'x', `b.c` => 'y'), cloud_files_state(table(src2))
select * from csv.`/x` c, text.`/y`, hive_metastore.default.`t`, src@v1 s, `u`@20200101000000000
select anti, semi, minus, lateral, cross, full, inner, natural, outer, left, right, set, window, end, limit, offset, order, group, fetch, table, values, all, any, case from src
select a from src order by 1 limit 1 + 1 offset cast('1' as int)
select a from src where a > 1 cluster by a, b limit 1
select a from src group by rollup (a), cube ((a, b), c), grouping sets (grouping sets (a), rollup (b)) having true
select window(ts, '1 minute').start, session_window(ts, 'x'), window.end, count(*) from src group by window(ts, '1 minute')
select first(a) respect nulls over w, nth_value(a, 2) ignore nulls over (w), sum(a) over (rows unbounded preceding), listagg(a) within group (order by a) from src window w as (partition by a), v as w
select extract(dayofweek from a), substring(a from 1), substr(a, 1), trim(both from a), overlay(a placing b from 1 for 2), position(a in b), position(a, b, 1), char(1), like(a, b), rlike(a, b), not(a), and(a, b), or(a, b), in(a, b) from src
select a[0].b, a.`b`[c], array(1)[0], map('a', 1)['a'], a:b[0].c::string, a:[*], from_json(a, 'x').*, struct(t.*).a from src t
select interval 1 weeks 2 days, interval '1' hours, interval '1-1' year to month * 2, interval +1 day, interval '1 day 2 hours' / 2, interval 1.5 seconds, interval :n days from src
select * from src unpivot ((a, b) for n in ((c, d) as `x`, (e, f))) as u
select * from src as s pivot (sum(a) for b in (1)) as p
select * from src natural left semi join src2 cross join lateral (select 1) inner join lateral explode(a)
select distinct * from values (1), (2) as t union all values (3) except all table src
select all a from src
select * from (from src select a) t, (table src2), (from u)
from src t join src2 u on t.a = u.a select t.a, u.b
with a as (select 1), b (x) as (with c as (select 1) select * from c) from b, src |> extend x + 1 y |> set y = 2 |> drop x |> as t |> select *
from src |> aggregate count(*) |> limit 1 offset 1 |> offset 1 |> pivot (sum(a) for b in (1)) |> unpivot (v for n in (a)) |> left semi join src2 using (a) |> except all select 1 |> sort by a
values (0), (1) tab (col) |> where col > 0
insert into t (a) replace using (a) select * from src
insert into table t partition (a) from src select a
insert overwrite t partition (a = 1) (b, c) values (1, default)
insert into identifier('t') values (1)
insert into t values (1) as x (a)
insert overwrite directory 'x' using csv options (a 'b', c = 1) values (1)
insert overwrite directory 'x' row format delimited fields terminated by ',' escaped by 'x' collection items terminated by 'y' map keys terminated by 'z' lines terminated by 'n' null defined as '' table src
delete from t as x where exists (select 1 from src)
update t set a.b = 1, c = default
merge into delta.`/x` t using src as s (a, b) on true when matched then update set * when not matched by source and a then update set a = 1
merge into t with (a = 1) using src with (b = 2) s on true when not matched then insert (a, b.c) values (1, 2)
create table t using csv partitioned by (a) clustered by (b) into 4 buckets comment 'x' as with c as (select 1) select * from c, src
create table t using csv with c as (select 1) select * from c, src
create table t skewed by (a) on (1) stored as directories as select * from src
create table t location 'x' as table src
create table delta.`/x` using delta as values (1)
create temporary table t using parquet options (a 1) as select * from src
create or refresh streaming table t (a int mask f using columns (b), constraint c expect (a > 0) on violation fail update) partitioned by (a) tblproperties (a = 'b') as select * from stream read_files('x')
create or refresh streaming table t flow insert by name select * from stream src
create or refresh streaming table t flow auto cdc from stream(src) keys (a) sequence by b stored as scd type 1
create or refresh streaming table t flow replace where a > 1 by name select * from src
create live view v (a comment 'x') comment 'y' as select * from src
create or refresh incremental live table t as select * from src
create private materialized view v cluster by auto schedule every 1 day default collation utf8_binary as select * from src
create or replace materialized view v using delta location 'x' refresh policy auto schedule refresh cron 'x' as select * from src
create view v partitioned on (a) with (schema binding) as select * from src
create view v with schema evolution with metrics as (select * from src)
select a && b, a is ! null, cast(a as string collate utf8_lcase), cast(a as object<b: int>), interval -2 hour '3' minute from src, t_${env}.${a}_b
select * from f(table (src) distribute by a sort by b), g(table(src2) partition by (a, b) order by (a desc, b))
select * from src join src2 approx nearest 3 by similarity f(a, b)
create table t using delta with a (x) as (select x from src) select * from a
insert into t x replace on x.a <=> s.a (select * from src) s
alter table t exchange partition (p = 1) with table u
