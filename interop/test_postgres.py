"""A real server's logs, in both formats and each way of logging, give the same statements."""

import csv
import re
from decimal import Decimal

import postgres_server
import pytest
from workspace import Workspace

BUILD = """
create schema shop;
set search_path = shop;
create table orders as select n as id, n * 1.5 as amount from generate_series(1, 1000) as n;
create table building as select id, sum(amount) as total from orders where id <> 424242 group by id;
alter table building rename to totals;
select * from missing;
prepare lookup (int) as select total from totals where id = $1;
execute lookup (7);
"""

CONFIG = """
currency: EUR
brands: {north: {principals: [north]}, south: {principals: [south]}}
sources:
  csv: {engine: postgres, queries: "log/*.csv", monthly_cost: 100}
  json: {engine: postgres, queries: "log/*.json", monthly_cost: 100}
"""


@pytest.mark.parametrize(
    "logging",
    [
        {"log_min_duration_statement": "0"},
        {"log_min_duration_statement": "0", "log_statement": "all"},
        {"log_statement": "all", "log_duration": "on"},
    ],
)
def test_logs(tmp_path, logging):
    with postgres_server.running(tmp_path / "log", logging | {"log_timezone": "Europe/Berlin"}) as server:
        server.client("psql", "postgres", script="create user north superuser; create user south superuser;")
        server.client("psql", "north", script=BUILD)
        for protocol in ("extended", "prepared"):
            read = "select total from shop.totals where id = 5"
            server.client("pgbench", "south", "-n", "-M", protocol, "-t", "10", "-f", "-", script=read)
    (tmp_path / "tributary.yaml").write_text(CONFIG)
    workspace = Workspace(tmp_path)
    workspace.tributary("run")

    logged = Decimal()
    for path in (tmp_path / "log").glob("*.csv"):
        with path.open(newline="") as log:
            durations = (re.match(r"duration: ([\d.]+) ms", record[13]) for record in csv.reader(log))
            logged += sum(Decimal(found[1]) for found in durations if found)

    for source in ("csv", "json"):
        statements = f"from silver.statements where source = '{source}'"
        assert workspace.rows(f"select sum(weight) {statements}", "main") == [(str(int(logged * 10**6)),)]
        reading = f"{statements} and reads = ['{source}.postgres.shop.totals']"
        assert workspace.rows(f"select runner, count(*) {reading} group by 1 order by 1", "main") == [
            ("north", "1"),
            ("south", "20"),
        ]
        assert workspace.rows(f"select count(*) {statements} and not succeeded", "main") == [("1",)]
        edges = f"from gold.table_lineage where to_table like '{source}.%'"
        assert workspace.rows(f"select from_table, to_table {edges}") == [
            (f"{source}.postgres.shop.orders", f"{source}.postgres.shop.totals")
        ]
    assert workspace.rows("from silver.shapes where sql_text like '%424242%'", "main") == []
