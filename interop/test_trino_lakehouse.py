"""Trino works on a REST and a PostgreSQL catalog over S3. We follow its commits, and it reads our gold."""

import json
import os
import subprocess
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import postgres_server
import pytest
import seaweed_server
import trino_server
from postgres_server import free_port
from workspace import BINARY, Workspace

TOKEN = "test-token"

# Trino leaves these tables to whoever sets the catalog up.
JDBC_TABLES = """
create table iceberg_tables (
    catalog_name text, table_namespace text, table_name text, metadata_location text,
    previous_metadata_location text, primary key (catalog_name, table_namespace, table_name));
create table iceberg_namespace_properties (
    catalog_name text, namespace text, property_key text, property_value text,
    primary key (catalog_name, namespace, property_key));
"""


def at(table):
    return f"with (location = 's3://{seaweed_server.BUCKET}/shop/{table}')"


BEFORE_THE_KILL = [
    ("north_etl", "create schema rest.shop"),
    ("north_etl", f"create table rest.shop.orders {at('orders')} as select * from tpch.tiny.orders"),
    ("north_etl", "insert into rest.shop.orders select * from tpch.tiny.orders where orderkey < 100"),
    ("north_etl", "delete from rest.shop.orders where orderkey = 1"),
    ("north_etl", f"create table rest.shop.scratch {at('scratch')} as select 1 as id"),
]
WHILE_IT_IS_DOWN = [
    (
        "south_etl",
        f"create table rest.shop.revenue {at('revenue')} as "
        "select custkey, sum(totalprice) as total from rest.shop.orders group by custkey",
    ),
]
AFTERWARDS = [
    ("south_etl", "update rest.shop.revenue set total = 0 where custkey = 1"),
    ("south_etl", "create schema jdbc.mart"),
    ("south_etl", "create table jdbc.mart.top as select * from rest.shop.revenue where total > 3e6"),
    ("south_ana", "select count(*) from jdbc.mart.top"),
]


@contextmanager
def receiving(workspace, port):
    command = [BINARY, "receive", "--listen", f"127.0.0.1:{port}"]
    environment = os.environ | {"TRIBUTARY_RECEIVE_TOKEN": TOKEN}
    with subprocess.Popen(command, cwd=workspace.folder, env=environment, stderr=subprocess.PIPE) as process:
        try:
            assert process.stderr.readline().startswith(b"receiving")
            yield process
        finally:
            process.kill()


@dataclass
class Lakehouse:
    workspace: Workspace
    trino: trino_server.Trino
    users: dict  # Of the workload's statements, by id.

    def work(self, statements):
        for user, sql in statements:
            self.users[self.trino.run(sql, user=user).event["metadata"]["queryId"]] = user

    def await_events(self):
        deadline = time.monotonic() + trino_server.PATIENCE
        while True:
            text = "".join(file.read_text() for file in self.workspace.folder.glob("events/*"))
            if all(query_id in text for query_id in self.users) and text.endswith("\n"):
                return
            assert time.monotonic() < deadline
            time.sleep(0.1)


def jdbc_catalog(seaweed, database):
    jdbc = {
        "catalog-name": "marts",
        "driver-class": "org.postgresql.Driver",
        "connection-url": f"jdbc:postgresql://{database}",
        "connection-user": "postgres",
        "default-warehouse-dir": f"s3://{seaweed_server.PLAIN_BUCKET}",
    }
    return (
        {"connector.name": "iceberg", "iceberg.catalog.type": "jdbc"}
        | {f"iceberg.jdbc-catalog.{key}": value for key, value in jdbc.items()}
        | seaweed.trino_storage()
    )


def configuration(seaweed, database):
    return {
        "currency": "EUR",
        "brands": {"north": {"principals": "north_*"}, "south": {"principals": "south_*"}},
        "sources": {
            "pool": {"engine": "trino", "queries": "events", "monthly_cost": 3000}
            | {"mounts": {"rest": "lakehouse", "jdbc": "marts"}}
        },
        "catalogs": {
            "lakehouse": seaweed.endpoint(),
            "marts": {
                "type": "postgres",
                "uri": f"postgres://postgres@{database}",
                "storage": seaweed.storage(),
            },
        },
        "lakes": {
            name: seaweed.endpoint() | {"location": f"s3://{seaweed_server.BUCKET}"}
            for name in ("main", "group")
        },
    }


@pytest.fixture(scope="module")
def lakehouse(tmp_path_factory):
    workspace, port = Workspace(tmp_path_factory.mktemp("lakehouse")), free_port()
    with ExitStack() as servers:
        seaweed = servers.enter_context(seaweed_server.running())
        postgres = servers.enter_context(postgres_server.running(workspace.folder / "postgres-log", {}))
        postgres.client("psql", "postgres", script=JDBC_TABLES)
        database = f"127.0.0.1:{postgres.port}/postgres"
        (workspace.folder / "tributary.yaml").write_text(json.dumps(configuration(seaweed, database)))
        catalogs = {
            "tpch": {"connector.name": "tpch"},
            "rest": seaweed.trino_catalog(),
            "jdbc": jdbc_catalog(seaweed, database),
        }
        listener = {
            "connect-ingest-uri": f"http://127.0.0.1:{port}/",
            "connect-http-headers": f"Authorization:Bearer {TOKEN}",
            "connect-retry-count": "60",
            "connect-max-delay": "2s",
            "log-created": "true",
        }
        house = Lakehouse(workspace, servers.enter_context(trino_server.running(catalogs, listener)), {})
        with receiving(workspace, port):
            house.work(BEFORE_THE_KILL)
            house.await_events()
        house.work(WHILE_IT_IS_DOWN)
        with receiving(workspace, port) as receiver:
            house.work(AFTERWARDS)
            house.await_events()
            workspace.tributary("run")
            receiver.terminate()
            assert receiver.wait() == 0
        yield house


def test_every_statement_arrives_once(lakehouse):
    statements = lakehouse.workspace.rows("select statement_id, user_name from silver.statements", "main")
    assert sorted(s for s in statements if s[1] != trino_server.PROBE) == sorted(lakehouse.users.items())


def test_commits_are_tied_to_their_statements(lakehouse):
    theirs = set()
    for ours, table in [
        ("lakehouse.shop.orders", 'rest.shop."orders$snapshots"'),
        ("lakehouse.shop.scratch", 'rest.shop."scratch$snapshots"'),
        ("lakehouse.shop.revenue", 'rest.shop."revenue$snapshots"'),
        ("marts.mart.top", 'jdbc.mart."top$snapshots"'),
    ]:
        for snapshot, query in lakehouse.trino.run(
            f"select snapshot_id, summary['trino_query_id'] from {table}"
        ).rows:
            theirs.add((ours, str(snapshot), query, lakehouse.users[query]))
    assert len(theirs) == 7
    tied = """
        select table_name, snapshot_id, commits.statement_id, user_name
        from silver.commits as commits
        left join silver.statements as made
            on statement_source = made.source and commits.statement_id = made.statement_id
        where kind = 'snapshot'"""
    assert sorted(lakehouse.workspace.rows(tied, "main")) == sorted(theirs)


def test_trino_reads_our_gold_at_verified(lakehouse):
    totals = "select period, source, brand, cast(sum(amount) as varchar) from {} group by 1, 2, 3"
    ours = lakehouse.workspace.rows(totals.format("gold.chargeback"))
    theirs = lakehouse.trino.run(totals.format("rest.gold.chargeback for version as of 'verified'")).rows
    assert {"north", "south"} <= {brand for _, _, brand, _ in ours}
    assert sorted(map(tuple, theirs)) == sorted(ours)


def test_a_dropped_table_is_noticed_and_our_own_commits_are_not(lakehouse):
    lakehouse.trino.run("drop table rest.shop.scratch")
    lakehouse.workspace.tributary("run", "--region", "main")
    tables = "select table_name, bool_or(kind = 'drop') from silver.commits group by 1 order by 1"
    assert lakehouse.workspace.rows(tables, "main") == [
        ("lakehouse.shop.orders", "false"),
        ("lakehouse.shop.revenue", "false"),
        ("lakehouse.shop.scratch", "true"),
        ("marts.mart.top", "false"),
    ]
