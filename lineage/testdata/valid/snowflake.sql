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
