select a:b.c[0]::string, a:"B c".d, a['x']:y, get(a, 1):b, a:b::number(10, 2) x, $1:a, t.$2::int, a:select.from from src t
select {'a': 1, 'b': {'c': a:d}}, [1, a:b], {*}, {t.* exclude a}, {* ilike 'a%'}, object_construct(* exclude (a, b)), [** b] from src t
select $$a'b$$, 'a\'b', x'ff', $var, :1, :name, ? from src // comment
select a::vector(float, 3), a::array(number), a::object(x int not null), a::map(varchar, int), cast(a as object(b int) rename fields), a::timestamp with local time zone from src
select dateadd(day, 1, a), datediff('d', a, b), date_trunc(month, a), date_part(epoch_second, a), last_day(a, week), extract(year, a), timeadd(h, 1, a) from src
select nth_value(a, 2) from first ignore nulls over (order by b), listagg(distinct a, ',') within group (order by a) over (partition by b), count(a, b), count(t.*) from src t
select s.nextval, db.s.seq.nextval, a collate 'en', a regexp 'x', a ilike any ('x', 'y') escape '^', a like all ('x'), a not rlike 'x', insert(a, 1, 2, 'x') from src
select a from src, src2 where src.a = src2.a(+) and src2.b (+) = 1
select identifier('a'), identifier($c), identifier('f')(1) from identifier('db.s.t'), table('db.s.u'), table($t), identifier(:v) x, db..t
select * from src sample bernoulli (10) seed (1) join src2 x tablesample block (1 rows) repeatable (2) on true
select * from src t sample row (10), lateral (select * from src2 where a = t.a) l, lateral flatten(input => t.a, outer => true, mode => 'ARRAY') f
select * from src, table(split_to_table(a, ',')) s, table(db.s.f(a) over (partition by b order by c)), lateral strtok_split_to_table(a)
select * from table(result_scan(last_query_id())), table(information_schema.query_history(result_limit => 1))
select * from table(f(table(src), 1)), table(g(table(select * from src2)))
select * from table(m!forecast(forecasting_periods => 1))
select m!predict(a), system$typeof(a), snowflake.cortex.complete('m', a) from src
select metadata$filename, $1 from @db.s.stage/path/2020/ (file_format => 'f', pattern => '.*') t, @~/x, @%t, '@s/a b', @"My Stage"/x, directory(@s)
select * from src at (offset => -60) sample (1) pivot (sum(a) for b in ('x' as x)) p (a, b)
select * from src unpivot include nulls (v for n in (a as x, b y))
select * from src match_recognize (partition by a order by b measures final last(x.c) f, count(x.*) as n one row per match after match skip to last x pattern ({- x -} permute(a, b)+ c{2,}) define x as c > lag(c)) m
select * from src match_recognize (order by b all rows per match with unmatched rows pattern (x) define x as true)
select * from src resample (using ts increment by interval '1 day' partition by a metadata_columns is_generated() as g)
select level, sys_connect_by_path(a, '/') from src start with b is null connect by prior a = b, c = 1 order by 1
select a from src minus select a from src2 union all by name select 1 a
select a, from src group by all order by all limit '' offset $$$$
select * from src for update nowait
select * from values (1, 2), (3, 4) v (a, b) join src on true
select * from semantic_view(src dimensions c.a as x, c.b metrics o.total where c.a > 1)
select * from src natural inner directed join src2
select * from src where a in (** [1, 2])
with c (a) as (select 1), recursive d as (select 1 from src) select * from c, d
with p as procedure () returns int language sql as $$ begin return 1; end $$ call p()
select * from src ->> select * from $1 ->> insert into t select * from src2
show tables ->> select "name" from $1
insert overwrite into t select * from src
insert all when a > 1 then into t (a) values (b) when b then into u else into v with c as (select * from src) select * from c
insert into identifier($t) (a) select a from src
merge into t using src on t.a = src.a when matched then update all by name when not matched then insert all by name
delete from t using src, (select * from src2) x where t.a = x.a
create or replace transient table t (a number autoincrement start 1 increment 1, b string collate 'en' with masking policy p using (b, a) comment 'x') cluster by linear (a) data_retention_time_in_days = 1 change_tracking = true stage_file_format = (type = csv) copy grants with row access policy p on (a) with tag (a = 'b') comment = 'x' as select * from src
create table t clone src at (timestamp => to_timestamp_tz('x')) copy grants
create table t cluster by (a) (a int, b int)
create table if not exists t like src copy grants
create table t using template (select array_agg(object_construct(*)) from table(infer_schema(location => '@s')))
create or alter table t (a int) enable_schema_evolution = true
create table t copy tags as select * from src
create or replace external table t (a int as (value:a::int)) partition by (a) with location = @s/x/ auto_refresh = true file_format = (type = parquet) pattern = '.*'
create iceberg table t external_volume = 'v' catalog = 'c' catalog_table_name = 'x'
create or replace transient dynamic table t target_lag = downstream warehouse = w refresh_mode = auto initialize = on_create cluster by (a) require user immutable where (a < 1) backfill from u as select * from src
create dynamic table t lag = '1 minute' warehouse = identifier($w) initialization_warehouse = x with storage lifecycle policy p on (a) as with c as (select * from src) select * from c
create dynamic table t clone src copy grants target_lag = downstream warehouse = w
create dynamic table t (a int) target_lag = '1 minute' warehouse = w refresh using (insert into self select * from src)
create secure view v (a with projection policy p, b tag (x = 'y')) change_tracking = true row access policy p on (a) tag (a = 'b') as select * from src
create or alter view v comment = $$x$$ as select * from src
create stream s copy grants on table src append_only = true
create or replace task k warehouse = w schedule = '1 minute' after a, b when system$stream_has_data('s') as insert into t select * from s
create task k as begin insert into t select 1; delete from u; end
create pipe p auto_ingest = true as copy into t from (select $1 from @s)
create or replace procedure p(a int) returns table () language sql execute as caller as declare r resultset; begin r := (select 1); return table(r); end
create function f(a int) returns int language python runtime_version = '3.11' handler = 'f' as $$ x $$
create masking policy p as (v string) returns string -> case when current_role() = 'A' then v else '*' end
create alert a warehouse = w schedule = '1 minute' if (exists (select 1 from t)) then insert into u values (1)
create database d clone e
create or replace file format f type = csv
create temporary stage s url = 's3://x'
alter session set query_tag = 'x'
alter warehouse w resume if suspended
alter table t swap with u
alter table t add (a int, b string), drop column c, d
alter table t cluster by (a)
alter table t modify column a set masking policy p
alter dynamic table t refresh
alter task k resume
undrop table t
copy into t (a, b) from (select $1:a, $2 from @s/x t) file_format = (type = json) on_error = continue
copy into t from 's3://x' credentials = (aws_key_id = 'a') files = ('a', 'b') match_by_column_name = case_insensitive
copy into t
copy into @s/x/ from (select * from src) partition by (a) header = true
copy into 's3://x' from src
put file:///tmp/x.csv @s auto_compress = true
get @s/x file:///tmp/
list @s
use role r
use warehouse identifier($w)
use secondary roles all
set (a, b) = (select 1, 2 from src)
set a = 1
unset a
begin name x
desc table t
execute task k
execute immediate from @s/x.sql
execute immediate $$ declare a int default 1; c cursor for select * from src ; e exception (-20001, 'x'); begin for r in c do insert into t values (:a); end for; return a; exception when e or statement_error then raise; when other then return 0; end; $$
begin let a := (select count(*) from src); let r resultset := (insert into t select * from src2); select 1, 2 into :a, :b; if (a > 1) then return 1; end if; while (a < 1) do a := a + 1; end while; for i in reverse 1 to 5 loop break; end loop; end
declare a int; begin case (a) when 1 then return 1; else null; end; open c using (a); fetch c into a; close c; repeat a := 1; until (a > 1) end repeat; end
call p(a => 1) into :x
select a:b::string as c, a:b[0]:c, a[0].b, a:b.c::array[0], parse_json(a):b, (a):b, a::variant:b, a:"b"::date::string, a:b[c], a:b[c:d], f.value[0]::int, $1[0]:a from src f
select * from src as t (a, b) sample (10 rows), src2 tablesample (0), (select 1) sample system (1), u sample ($p)
select 1 as sample, a as account, a as connect, a minus_, a start, a as increment, a as pivot, a as unpivot, a match_condition from src as sample
select t.a from src t left join lateral flatten(t.b) f left outer join table(flatten(t.c)) as g (seq, key, path, index, value, this)
select a from src where b ilike any (select c from src2) and (a, b) not in (values (1, 2)) and c = all (select 1) and d regexp $$x$$
select top 1 distinct a from src
select a from src order by a limit $n offset :o
select a from src limit 1 offset 2 union all select 1
select a from src connect by nocycle a = prior b start with a = 1
select a from src group by a having a > 1 qualify 1 = 1 order by 1 fetch first 1 rows only
select interval '1 day' + a, a - interval '1 year, 2 days', interval '1' day(3) to second(2), a::interval year to month, to_date(a)::timestamp_ntz(9), date_part('dow', a), date_part(year from a) from src
select conditional_change_event(a) over (order by b), lag(a, 1, 0) respect nulls over (order by b), any_value(distinct a), hash_agg(*), count(* ilike 'a'), count(distinct t.* exclude a), hash(t.*) from src t
select sum(a) over (order by b range between interval '1 day' preceding and current row), first_value(a ignore nulls) over (partition by (b, c) order by d) from src
select search((a, b), 'x'), search(* exclude a, 'x', analyzer => 'y'), reduce(a, 0, (acc int, x number(3, 1)) -> acc + x), filter(a, x number(3, 1) -> x > 1), transform(a, (x) -> x) from src
select collate(a, 'en'), a collate $$en$$, a is null::boolean, -a::int, 1::number(38, 0), 'a'::char varying(3), null::double precision, cast(a as nchar varying), try_cast(a as file) from src
select {}, [], {'a': [1, {'b': null}]}::object(a array), [1, 2]::vector(int, 2), object_construct('a', 1):a, {'a': 1}['a'], {'a': 1}:a from src
select current_user(), current_date, current_time(3), localtimestamp, a$b, _a, "a""b" from src
select * from @s (pattern => 'x'), @db.s.t/a.csv.gz as x, @"a"."b"/c
select * from src changes (information => default) at (offset => -1) end (offset => 0) as c join src2 before (statement => $q) on true
select * from table(to_query('select 1')), table(validate(t, job_id => '_last')), table(generator(rowcount => 1)) g, table(f()) as x (a), table('t') at (offset => 1)
select * from (src) s, ((src2)), (select 1) as "x", lateral (values (1))
select * from src pivot (sum(a) for b in (select distinct b from src2) default on null (0)) as p join u on true
select * from src asof join src2 match_condition (src.a >= src2.a) using (b)
select * from src match_recognize (measures match_number() m, running sum(a) as s all rows per match show empty matches after match skip to next row pattern (^ a{1,3}? (b | c)* $) define a as true)
insert into t (a, b) values (1, $$x$$), (default, null)
insert overwrite first when a then into t values (1) else into u select a from src
insert into t with c as (select 1) select * from c, src
insert into t (a) (select a from src)
update t x set x.a = s.a, b = :b from src s, src2 where true
merge into identifier($t) t using table(f()) s on true when matched and a then update set a = 1, when not matched then insert (t.a) values (1)
merge into t using (values (1)) s (a) on true when matched then delete
create table t (a, b comment 'x') cluster by (a) copy grants comment = 'x' as with c as (select 1, 2) select * from c, src
create local temporary table t as select * from src
create volatile table t with tag (a = 'b') with contact (x = y) as (select * from src)
create or replace table t with row access policy db.s.p on (a) aggregation policy q entity key (a) join policy j as select * from src
create table t (a int) default_ddl_collation = 'en' max_data_extension_time_in_days = $n as select * from src
create iceberg table t (a int) partition by (bucket(3, a)) catalog = snowflake base_location = 'x' storage_serialization_policy = optimized as select * from src
create interactive table t cluster by (a) target_lag = '1 minute' warehouse = w as select * from src
create or replace secure materialized view if not exists v copy grants (a, b) comment = 'x' cluster by (a) as select * from src
create dynamic table t target_lag = $l, warehouse = "W", refresh_mode = 'AUTO' start at (stream => 's') data_metric_schedule = 'x' with data metric function f on (a) copy grants as select * from src
create dynamic table t target_lag = '1 day' warehouse = w execute as user u use secondary roles none as select * from src
create view v with data metric function (db.s.f on (a) expectation e (value > 0)) as select * from src
create temp view identifier($v) as select * from src
select &v, &{v}_x, db..f(a), db..t.a, cast(a as varchar(3) collate 'en'), f(a => type object(b int)) from src, &db.t
with m as model db.s.m version v1 select m!predict(a) from src
create or replace force view v with data metric function snowflake.core.null_count on (a) as select a from src
create temp read only table t clone src
create table t as select a from src copy grants
select * from dynamic_table_refresh_boundary(src)
