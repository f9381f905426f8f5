-- One statement on each line. Every table called src or src2 must be found as a read.
select a from src where a between 1 and 2 and not b in (1, 2) or c is not null
select a, count(*) n from src group by 1 having count(*) > 1 order by 2 desc nulls last, 1 limit 5 offset 2
select -a, - - a, +1, 1e10, 1.5e-3, .5, 5., a*-1, a - -1, a<-1 from src
select (select max(a) from src2) + 1, ((select 1) + 2), ((select 1) union (select 2)) from src
select a from ((select a from src) x join (select a from src2) y using (a))
select * from a join src join src2 on src.x = src2.x on a.x = src.x
select * from src left join src2 on true cross join c right outer join d on false
((select a from src order by a limit 1) union all (select a from src2)) order by 1 limit 3
(with c as (select 1 from src) select * from c) union select * from src2
select a from src where a = any (select a from src2) and b > all (select 1) and c <> some (select 2)
select a from src where (a, b) in ((1, 2), (3, 4)) and (a, b) in (select a, b from src2) and a in ((select 1))
select a from src order by (select max(a) from src2)
select a from src group by (select 1 from src2), (a), (a + 1) * 2
select a from src limit (select 1 from src2)
select case when exists (select 1 from src2) then 1 else 0 end x, case a when 1 then 2 end from src
select sum(a) over (order by b rows between 1 preceding and unbounded following), sum(a) over w from src window w as ()
select sum(a) over (order by b range between interval '1' day preceding and current row) from src
select date, time, timestamp, year, month, value, key, name, type, comment, first, last, count, rows, range, filter, over, user, position, language from src
select a date, b year, c value, d first, e start, f top, g at, h format, i sample, j final, k rank, l window, m end from src
select interval, t.interval, t.from, t.select, t.order, t.end, a as order, b as end from src t
select left(a, 1), right(a, 2), replace(a, 'x', 'y'), if(a, b, c), mod(a, 2), grouping(a), date(a), format('%s', a), values_of(a) from src
select trim(a), trim(leading from a), trim(both 'x' from a), substring(a from 1 for 2), position('a' in b), overlay(a placing 'x' from 1) from src
select extract(year from a), cast(a as decimal(10, 2)), cast(a as double precision), cast(a as timestamp(3) with time zone) from src
select current_date, current_timestamp(3), date '2020-01-01', timestamp '2020-01-01' + interval '1' day, a - interval '1-2' year to month from src
select a /* one */ , b from src; ; select 1 from src2;
select a from src where a like 'x' escape '!' and a not between b + 1 and c * 2 and a is not distinct from b
select * from src as start join src2 version on 1 = 1 join c changes on 1 = 1 join d at on 1 = 1
select x.* from src x fetch first 10 rows only
insert into t (a, b) values (1, (select max(a) from src)), (2, default)
insert into t (select * from src) union all (select * from src2)
insert into t (a) with c as (select a from src) select * from c
update t set a = (select max(a) from src), b = default where exists (select 1 from src2)
delete from t where a in (select a from src)
merge into t using (select * from src) s on t.a = s.a when matched and s.b > (select 1 from src2) then delete when not matched then insert (a) values (s.a)
create table t (a int not null, b varchar(10) default 'x', primary key (a), constraint c check (a > 0))
create or replace view v (a, b) as with c as (select a, b from src) select * from c
create table t as (select * from src) union all (select * from src2)
drop table if exists t
drop view v
drop schema if exists s cascade
create schema if not exists s
alter table t add column c decimal(10, 2)
alter table t drop column if exists c
alter table t rename column a to b
grant select, insert on t to r
revoke all privileges on t from r
comment on table t is 'x'
begin; truncate table t; commit
start transaction
rollback
explain select * from t
call p(1, (select max(a) from src))
