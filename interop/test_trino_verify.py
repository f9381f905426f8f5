"""Trino writes a contracted table, we verify it, and Trino reads what we tagged."""

import json
import re
from contextlib import ExitStack

import postgres_server
import pytest
import seaweed_server
import trino_server
from postgres_server import free_port
from test_trino_lakehouse import JDBC_TABLES, TOKEN, Lakehouse, at, jdbc_catalog, receiving
from workspace import Workspace

WRITER = "north_etl"


def contract(catalog):
    negative = "select count(*) from {object} where net < 0 or date_diff('day', placed, current_date) < 0"
    return {
        "apiVersion": "v3.1.0",
        "kind": "DataContract",
        "id": f"{catalog}-orders",
        "version": "1.0.0",
        "status": "active",
        "servers": [{"server": "pool", "type": "trino", "catalog": catalog, "schema": "shop"}],
        "schema": [
            {
                "name": "orders",
                "quality": [{"type": "sql", "query": negative, "mustBe": 0}],
                "properties": [
                    {"name": "id", "physicalType": "bigint", "required": True, "unique": True},
                    {"name": "net", "physicalType": "decimal(18,2)", "required": True},
                    {"name": "placed", "logicalType": "date"},
                    {"name": "seen", "physicalType": "timestamp(6) with time zone"},
                    {"name": "token", "physicalType": "uuid", "unique": True},
                    {
                        "name": "ship",
                        "logicalType": "object",
                        "properties": [
                            {"name": "city", "logicalType": "string", "required": True},
                            {"name": "boxes", "items": {"logicalTypeOptions": {"minimum": 1}}},
                        ],
                    },
                ],
            }
        ],
        "slaProperties": [{"property": "latency", "value": 1, "unit": "h", "element": "orders.seen"}],
        "customProperties": [{"property": "writerPrincipal", "value": WRITER}],
    }


def orders(*rows):
    return f"""
        select cast(id as bigint) id, cast(net as decimal(18,2)) net, current_date placed,
            cast(now() as timestamp(6) with time zone) seen, uuid() token,
            cast(row('Izmir', array[1, 2]) as row(city varchar, boxes array(integer))) ship
        from (values {", ".join(map(str, rows))}) as given (id, net)"""


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    workspace, port = Workspace(tmp_path_factory.mktemp("verify")), free_port()
    with ExitStack() as servers:
        seaweed = servers.enter_context(seaweed_server.running())
        postgres = servers.enter_context(postgres_server.running(workspace.folder / "postgres-log", {}))
        postgres.client("psql", "postgres", script=JDBC_TABLES)
        database = f"127.0.0.1:{postgres.port}/postgres"
        configuration = {
            "currency": "EUR",
            "contracts": "*.odcs.json",
            "brands": {"north": {"principals": "north_*"}},
            "sources": {
                "pool": {"engine": "trino", "queries": "events", "monthly_cost": 3000}
                | {"mounts": {"rest": "rest", "jdbc": "jdbc"}}
            },
            "catalogs": {
                "rest": seaweed.endpoint(),
                "jdbc": {"type": "postgres", "uri": f"postgres://postgres@{database}"}
                | {"storage": seaweed.storage()},
            },
        }
        (workspace.folder / "tributary.yaml").write_text(json.dumps(configuration))
        catalogs = {"rest": seaweed.trino_catalog(), "jdbc": jdbc_catalog(seaweed, database)}
        for name in catalogs:
            (workspace.folder / f"{name}.odcs.json").write_text(json.dumps(contract(name)))
        listener = {
            "connect-ingest-uri": f"http://127.0.0.1:{port}/",
            "connect-http-headers": f"Authorization:Bearer {TOKEN}",
        }
        servers.enter_context(receiving(workspace, port))
        yield Lakehouse(workspace, servers.enter_context(trino_server.running(catalogs, listener)), {})


@pytest.mark.parametrize("catalog", ["rest", "jdbc"])
def test_readers_of_verified_get_stale_figures_and_never_wrong_ones(house, catalog):
    table, workspace = f"{catalog}.shop.orders", house.workspace

    def write(sql, user=WRITER):
        house.work([(user, sql)])

    def verify(exits=0):
        return workspace.tributary("contract", "verify", table, exits=exits)

    def figure():
        return house.trino.run(f"select sum(net) from {table} for version as of 'verified'").rows[0][0]

    def nightly():
        house.await_events()
        workspace.tributary("run")
        columns = "status, writer_check, verified_snapshot_id, epoch_ms(verified_committed_at)"
        return workspace.rows(f"select {columns} from gold.contract_status where table_name = '{table}'")[0]

    def head():
        snapshot, moment = house.trino.run(f"""
            select snapshot_id, cast(round(to_unixtime(committed_at) * 1000) as bigint)
            from {catalog}.shop."orders$snapshots" order by committed_at desc limit 1""").rows[0]
        return str(snapshot), str(moment)

    write(f"create schema {catalog}.shop")
    write(f"create table {table} {at('orders') if catalog == 'rest' else ''} as {orders((1, 10), (2, 20))}")
    assert re.search(r"unknown .* nothing records who", verify())
    assert figure() == "30.00"

    write(f"insert into {table} {orders((3, -5), (2, 1), (4, 40))}")
    broken = verify(exits=3)
    assert "id is unique: 1 row" in broken and "is 0: it is 1" in broken
    assert figure() == "30.00"

    # Trino leaves the bad rows in their file, and writes delete files.
    write(f"delete from {table} where net in (-5, 1)")
    write(f"update {table} set net = 11 where id = 1")
    deletes = f"""select max(summary['total-position-deletes']) from {catalog}.shop."orders$snapshots" """
    assert house.trino.run(deletes).rows == [["3"]]
    assert nightly() == ("verified", "passed", *head())
    assert figure() == "71.00"
    good = head()

    write(f"alter table {table} rename column net to amount")
    assert "it was renamed to amount" in verify(exits=3)
    write(f"insert into {table} {orders((5, 1000))}")
    assert re.search(rf"readers get snapshot {good[0]} of .* UTC, \d+m old", verify(exits=3))
    assert figure() == "71.00"
    assert nightly() == ("failed", "passed", *good)

    write(f"alter table {table} rename column amount to net")
    write(f"insert into {table} {orders((6, 2))}")
    assert nightly() == ("verified", "passed", *head())
    assert figure() == "1073.00"
    good = head()

    write(f"insert into {table} {orders((7, 3))}", user="south_etl")
    assert nightly() == ("failed", "failed", *good)
    assert figure() == "1073.00"
