select E'a\'b', U&'d\0061t' uescape '!', U&"a", $x$a$$b$x$, B'10', N'x', 1_000, 0x1F, $1, $2::int[] from src
select a->'b'->>0, a #> '{a}', a #>> '{a}', a ? 'k', a ?| array['a'], a ?& b, a @> b, a <@ b, a @? '$.a', a @@ b, a #- '{a}', a - 'k', a ? b, data ? 'k' and b from src
select a ~ 'x', a !~* 'x', a ~~ 'x', |/ a, ||/ a, @ a, a # b, ~a, a ^@ 'x', a -|- b, a >>= b, a <<-> b, !! a, a |>> b, a ?# b, a ?-| b, a |=| b, @-@ a, ?- a from src
select a::int[][], a::varchar(3)[], a::character varying(3), a::bit varying, a::timestamp(3) without time zone, a::interval day to second(2), a::s."T", a::int array[3], cast(a as "char"), a::numeric(3, -1), a::national character varying from src
select a[1:2], a[:2], a[1:], a[:], (a)[1], (f(a)).b, (a).b.c, (array[1])[1], array[[1], [2]], array[]::int[], array(select 1 from src2), row(1, 2), row(), row(t.*), a[b:c], a[b + 1 : 3] from src t
select int '1', double precision '1', timestamp(3) with time zone 'x', pg_catalog.date 'x', numeric(3, 1) '1', varchar(3) 'x', interval '1' hour to minute, interval(3) '1 s', point '(1,2)' <-> a, my_type 'x' from src
select a isnull, a notnull, a is not unknown, a between symmetric 1 and 2, a at time zone 'x' at time zone 'y', a at local, a is document, a collate pg_catalog."C", collation for (a), a is of (int) from src
select f(a => 1, b := 2), f(variadic array[1]), string_agg(a, ',' order by b using >), count(*) filter (where a) over w, percentile_cont(0.5) within group (order by a), normalize(a, nfc) from src window w as (order by a groups 1 preceding exclude ties)
select substring(a similar 'x' escape '#'), trim(from a), trim(both from a, 'x'), extract('epoch' from a), a like any (array['x']), a = any ('{1}'::int[]), a operator(pg_catalog.+) b, operator(pg_catalog.-) a from src
select xmlelement(name a, xmlattributes(b as c), d), xmlforest(a as b), xmlparse(document a), xmlserialize(content a as text), xmlexists('x' passing by ref a), xmlagg(a order by b), xmlroot(a, version '1', standalone yes), xmlpi(name php, 'x') from src
select json_object('a' value 1, 'b': c absent on null with unique keys returning jsonb), json_array(1, 2 null on null), json_array(select 1 from src2), json_object(returning json), json_objectagg(a: b), json_arrayagg(a order by b returning jsonb format json), json(a with unique keys) from src
select json_value(a, '$.b' passing 1 as x, 2 as y returning int default 0 on empty error on error), json_query(a, '$' with conditional array wrapper keep quotes on scalar string empty object on error), json_exists(a, '$' true on error), json_serialize(a returning bytea) from src
select * from src, json_table(a, '$[*]' as root passing 1 as x columns (n for ordinality, b text path '$.b' default 'x' on empty, nested path '$.c[*]' as p columns (c int exists path '$')) error on error) as j
select * from src, xmltable(xmlnamespaces('x' as y), '/a' passing b columns c int path '@c' not null, d for ordinality) x
select * from rows from (f(1) as (a int), g(2)) with ordinality as t (a, b, n), json_to_record('{}') as x (a int, b text[]), f() as (a int), generate_series(1, 2) g, current_date, src
select * from only src, only (src2), t * x, u tablesample system_rows (1) repeatable (2)
select * from src join src2 using (a) as j, (a cross join b) c (x, y)
select distinct on (a, 2) a, b from src order by a for no key update of src, b skip locked for key share nowait limit 1
select from src
select;
select 1 as from, 2 as select, 3 all_rows, a and_more from src
select a from src group by distinct rollup (a, (b, c)), cube (d) offset 1 row fetch next (1 + 1) rows with ties
select a into unlogged table t from src
select a into temp t from src union select a from src2
table only src order by a limit 1
values (1), (2) order by 1 limit 1
with recursive a as (select * from b), b (n) as (select 1 from src union select n from b) search depth first by n set o cycle n set c to true default false using p select * from a
with d as (delete from t returning *), m as (merge into u using src on true when matched then delete returning merge_action(), u.*) insert into v select * from d
insert into t default values returning *
insert into t (a[1], b.c) overriding user value select * from src on conflict (lower(a) collate "C" text_ops) where b do update set (a, b) = row(excluded.a, 1), c = t.c + 1 where t.c < 1 returning with (old as o, new as n) o.a, n.a
insert into t select * from src join src2 using (a) on conflict do nothing
insert into t select * from src cross join src2 on conflict (a) do nothing
update only t * as x set a[1] = 1, b.c = 2, (d, e) = (select 1, 2 from src) where current of c returning old.a, new.*
update t set (a) = row(1), (b) = (2)
delete from only t * x using src join src2 on true where current of c
merge into only t using src join src2 on true on t.a = src.a when not matched then insert overriding system value values (1) when not matched then insert default values when not matched by source then update set (a, b) = (1, 2)
create global temporary table t (a, b) with (fillfactor = 70) on commit drop tablespace x as values (1, 2) with no data
create table t without oids as execute p(1)
create table t (like src including all, a int references u (a) on delete cascade, exclude using gist (a with &&)) inherits (src2) partition by range (a)
create table t partition of src (constraint c check (a > 0)) for values from (minvalue) to (10)
create table t partition of src default
create table t of my_type
create table t ()
create foreign table t (a int options (x 'y')) server s options (table_name 'x')
create temp recursive view v (n) with (security_barrier) as select 1 from src union all select n from v
create unique index concurrently if not exists i on only t using btree (a desc) include (b) where c
create or replace function f(a int) returns setof t language plpgsql as $$ begin return query select 1; end $$
create function f(a int) returns int language sql immutable return a + 1
create procedure p() language sql begin atomic insert into t values (1); select 1; end
create constraint trigger g after insert on t for each row execute function f()
create rule r as on insert to t do instead (insert into u values (new.a); select 1)
create policy p on t for select using (a in (select 1))
create extension if not exists x with schema y
create type e as enum ('a')
create foreign data wrapper w
create event trigger e on ddl_command_start execute function f()
alter default privileges in schema s grant select on tables to r
alter table only t add a int default 1, alter b type text using b::text, drop c cascade, add constraint k unique (a), owner to r
alter table t set schema s
alter table t attach partition u for values in (1)
alter table t set without cluster
alter table t rename a to b
alter table all in tablespace a set tablespace b
alter system set x = on
drop table a, s.b cascade
drop materialized view if exists v
drop owned by r
refresh materialized view concurrently v with data
truncate only a, b restart identity cascade
copy t (a, b) from stdin with (format csv, header) where a > 1
copy (select * from src) to program 'x' csv header
copy src (a) to stdout
copy (delete from t returning *) to stdout
explain (analyze, format json) insert into t select * from src
explain verbose select 1
prepare p (int) as select * from t where a = $1
execute p(1)
deallocate all
declare c no scroll cursor with hold for select * from src
fetch forward 5 from c
begin isolation level repeatable read, read only
savepoint s; rollback to savepoint s; release s; end
commit and chain
set local search_path to "$user", public, 'x'
set session characteristics as transaction read only
set statement_timeout = '5s'
set enable_seqscan to on
set role r
reset all
discard all
show all
vacuum
vacuum (analyze) t
lock table t in access exclusive mode
notify c, 'x'
do $$ <<l>> declare a int := (select 1 from src); r record; b t.c%type; c cursor (x int) for select 1; begin for r in select * from src2 loop a := a + r.x; continue when a > 1; end loop; for i in 1..a loop null; end loop; for i in reverse a..b by 2 loop exit; end loop; end l $$
do language plpgsql $x$ begin if not exists (select 1 from src) then raise notice 'x %', a using hint = 'y'; elsif a then perform f(a) from src2 ; end if; select a into strict b from t; get diagnostics a = row_count; execute 'drop table t'; execute format('x') using a; exception when sqlstate '1' or others then null; end $x$
do 'begin insert into t select ''x'' from src ; foreach a slice 1 in array b loop commit; end loop; while a loop r.x[1] = 2; end loop; end' language plpgsql
do $$ import os $$ language plpython3u
select 'a' 'b', 'a'::text || 1, a::text collate "C", -1::int, (-1)::int, 2 ^ 3, 5 % 2, a::int8range @> 1, '1'::interval second(2), interval '1' year, a::timestamptz at time zone 'UTC', a::time(3) with time zone, a::float(3), a::bit(3), a::pg_catalog.int4[] from src
select current_schema, current_schema(), user, session_user, current_time(1), localtimestamp(2), current_role from src
select t.* is not null, t.*::text, (t.*).a, count(t.*), (t).a[1], $1.a, $1[1], (select 1).a, array[row(1)]::t[] from src t
select a is true is not false, a is null = b, a = b is null, not a like b, a not in (1) is null, a is distinct from b and c, a not between 1 and 2 or c, a not ilike all (array['x']) from src
select a similar to b escape c, substring(a similar b escape c), substring(a for 1 from 2), overlay(a placing b from 1), position(a || b in c), treat(a as int), trim(leading 'x' from a || b), nullif(a, b) from src
select 1 select_, 2 "select", 3 as table, 4 name, 5 value, 6 as limit, 7 analyse, 8 left, 9 desc, 10 case from src
select a from src limit null offset 1 rows
select a from src offset 1 limit all for read only
select a from src for update of src for share limit 1
select a from src order by a using operator(pg_catalog.<) nulls first fetch first row only
select sum(a) over (w rows between current row and unbounded following exclude no others), sum(a) over (range unbounded preceding exclude current row), rank(1) within group (order by a) filter (where b) from src window w as (), v as (w)
select * from src s (a, b) join lateral f(s.a) with ordinality g (x, n) on true, lateral rows from (f(), g()) r, pg_catalog.generate_series(1, 2) as i, cast(1 as int) c, coalesce(1, 2) d
select * from src join (src2 join c on true) on true natural join (d natural join e) f
select * from src as t tablesample bernoulli (1 + 1) repeatable (1)
select * from (select 1), (values (1)) v, (table src) t, (with c as (select 1) table c) w
select a from src group by (), (a, b), grouping sets ((a), rollup (b)), all_rows having true window w as ()
select a from src group by all a, b
select a <-> b, a <=> b, a <+> b, a <~> b, a <%> b, a %> b, a ## b, a <^ b, a ?|| b, a ~= b, a ~<~ b, a *= b, a @@@ b, a &&& b, a << b, a ~>~ b, a!=b, a<>-1, a=-1, a||-1 from src
select json_object('{a, 1}'), json_object('a': 1, b: c format json), json_scalar(1), json_array(a, b returning text), json_object(a value b), json_arrayagg(a absent on null), json_query(a, 'x' omit quotes default '1' on error), a is json scalar without unique keys from src
select xmlelement(name "a b", 'x'), xmlconcat(a, b), xmlparse(content a preserve whitespace), xmlserialize(document a as varchar(3) no indent), xmlexists('x' passing by value a by ref), a is not document from src
select distinct on (a) from src
select into t from src
select * into global temporary table t from src
(select * into t from src) union select * from src2
with c as (select 1) select a into s.t from src
with c as (select 1) (select * from c, src) order by 1
with c as (select 1) values (1)
with c as (select 1) delete from t using c, src returning 1
with recursive c as (select 1 union all select 1 from c) cycle a, b set x using y table c
insert into t (a) values (1) on conflict (a, (b + 1)) do update set a = excluded.a returning (select 1 from src), t.*
insert into t as x (a) overriding system value (select 1 from src) on conflict on constraint c do update set (a) = (select 1) where x.a is null
insert into t values (1) on conflict (a) do select for update returning *
insert into t select from src
insert into t table src returning 1
update t set a = 1 from src, lateral f(a) g returning with (old as o) *
update t set_ set a = 1
update t as set set set = 1
update t set value = 1, user_ = 2, "order" = 3, key = 4
delete from t returning old.*
merge into t x using (values (1)) s (a) on true when matched and true then do nothing when not matched by source then delete returning *
create table t (a, b) using heap with (a = 1, b) on commit delete rows as with c as (select 1) select * from c, src with data
create temporary table if not exists t with oids as table src
create materialized view v (a) using "heap" with (toast.a = -1) tablespace "x" as values (1) with no data
create or replace temporary view v with (check_option = local) as (select 1 from src) with check option
create view v as with recursive c as (select 1) select * from c, src order by 1 limit 1 with local check option
select a select, b and, c is, d collate, e like, bit varying(3) '1', national character 'a', date $1, interval $2, f(variadic b => c) from src
select json_array(select a from src2 format json) from src, xmltable('/r' passing by ref a by value columns b int)
insert into t select on conflict do nothing
table only (src) union table src2 *
update only (t) for portion of p from '2020' to '2021' set (a, b) = row(s.*) from src s
delete from t for portion of p (daterange('2020', '2021')) using src
select "char" 'a' from src
