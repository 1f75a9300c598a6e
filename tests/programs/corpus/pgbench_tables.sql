-- The tables that pgbench expects, at scale 1. `pgbench -i` would need a running server.
create table pgbench_branches as select 1 as bid, 0 as bbalance, ''::char(88) as filler;
create table pgbench_tellers as
    select tid, 1 as bid, 0 as tbalance, ''::char(84) as filler from generate_series(1, 10) tid;
create table pgbench_accounts as
    select aid, 1 as bid, 0 as abalance, ''::char(84) as filler from generate_series(1, 100000) aid;
create table pgbench_history (tid int, bid int, aid int, delta int, mtime timestamp);
alter table pgbench_branches add primary key (bid);
alter table pgbench_tellers add primary key (tid);
alter table pgbench_accounts add primary key (aid);

vacuum analyze;
