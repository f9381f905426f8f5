-- Nonsense and cut-off statements, one on each line.
hello world
this is not sql at all
selec a from t
select a from
select from where
select a,
select a,, b from t
select a b c from t
select a + from t
select * from t where
select * from t where a =
select * from t where a = 1 and
select * from t where a in
select * from t where a in (1, 2
select * from t where a between 1
select * from t where a is
select * from t where a not
select * from t where a like
select * from t where a = 'secret
select * from t where a = 1 'secret'
select * from t /* secret
select "a from t
select * from t group
select * from t group by
select * from t order
select * from t order by
select * from t order by a,
select * from t limit
select * from t having
select * from t,
select * from t as
select * from t.
select * from t left
select * from t left join
select * from t join u on
select * from t join u using
select * from t a b
select * from t union
select * from t union all
select * from t)
select * from (select a from t
select * from ()
select * from where a = 1
select * from group by a
select a as from t
select a * * from t
select case when a then b from t
select case when a then b else
select cast(a as) from t
select f(a b) from t
select f(a, , b) from t
select sum(a) over (partition by) from t
select a from t select b from u
select () from t
select 1 2
with c as (select 1)
with c as
with c as (select 1),
insert into
insert into t
insert into t (a, b)
insert into t values
insert into t values (1),
insert into t select a from
update t
update t set
update t set a
update t set a =
update t set a = 1,
update t set a = 1 where
delete
delete from
delete from t where
merge into t
merge into t using s
merge into t using s on a = b
merge into t using s on a = b when matched then
merge into t using s on a = b when not matched then insert (a) values
create
create table
create table t as
create table t (a int
create table t (a int) partition by
create table t foo bar
create table t (a int) comment
create view v
create view v as
create or replace
create nonsense x
drop
drop table
drop table t u
drop the ball
alter table t
alter table t rename to
alter table t add column
alter table t frobnicate
truncate
grant
grant select on t
grant select on t to
use
call
copy
begin select 1;
if a then select 1;
commit the crime
select 1; garbage
{{ ref('secret') }}
select ‘secret’ from t
)
select a from t where b where c
select a from t order by a order by b
select a from t group by distinct
create dynamic table t target_lag = '1 hour'
create materialized view v
