"""Random metrics give the same cents on DuckDB, Trino, Spark and PostgreSQL, at the verified snapshots."""

import csv
import io
import json
import sqlite3
from collections import defaultdict
from contextlib import ExitStack, closing
from decimal import ROUND_HALF_UP, Decimal
from zoneinfo import ZoneInfo

import postgres_server
import pytest
import random_metrics
import spark_server
import trino_server
from metric_house import House
from test_trino_lakehouse import JDBC_TABLES
from workspace import Workspace


class SharedHouse(House):
    postgres: postgres_server.Postgres
    trino: trino_server.Trino
    servers: ExitStack

    def configure(self, *engines, serves=()):
        """Takes engines as KIND_REGION, and starts each kind when it is first wanted."""
        for kind in {name.split("_")[0] for name in [*engines, *serves] if name not in self.engines}:
            engine = getattr(self, f"start_{kind}")()
            self.engines |= {f"{kind}_{region}": engine | {"region": region} for region in ["eu", "tr"]}
        super().configure(*engines, serves=serves)

    def start_postgres(self, user="postgres"):
        live = {"url": f"postgres://{user}@127.0.0.1:{self.postgres.port}/postgres"}
        return {"engine": "postgres", "mounts": {"postgres": "lakehouse"}, "live": live}

    def start_drifted(self):
        return self.start_postgres("drifter")

    def start_latest(self):
        return self.start_postgres() | {"pin": "main"}

    def jdbc(self):
        return (
            f"jdbc:postgresql://127.0.0.1:{self.postgres.port}/postgres",
            f"file://{self.workspace.folder}/w",
        )

    def start_trino(self):
        url, warehouse = self.jdbc()
        jdbc = {"catalog-name": "lakehouse", "driver-class": "org.postgresql.Driver"}
        jdbc |= {"connection-url": url, "connection-user": "postgres", "default-warehouse-dir": warehouse}
        catalog = {f"iceberg.jdbc-catalog.{key}": value for key, value in jdbc.items()}
        catalog |= {"connector.name": "iceberg", "iceberg.catalog.type": "jdbc"}
        catalogs = {"iceberg": catalog, "memory": {"connector.name": "memory"}}
        self.trino = self.servers.enter_context(trino_server.running(catalogs))
        return {
            "engine": "trino",
            "mounts": {"iceberg": "lakehouse"},
            "live": {"url": self.trino.url, "user": "u"},
        }

    def start_spark(self):
        url, warehouse = self.jdbc()
        jdbc = {"": "org.apache.iceberg.spark.SparkCatalog", ".type": "jdbc", ".jdbc.user": "postgres"}
        jdbc |= {".uri": url, ".warehouse": warehouse}
        catalog = {f"spark.sql.catalog.lakehouse{key}": value for key, value in jdbc.items()}
        spark = self.servers.enter_context(spark_server.running(self.workspace.folder / "spark", catalog))
        return {"engine": "databricks", "live": {"url": spark, "http_path": "sql", "token": "any-token"}}

    def sql(self, script):
        self.postgres.client("psql", "postgres", "-v", "ON_ERROR_STOP=1", script=script)

    def share(self):
        """Shows Trino and Spark the catalog, and gives PostgreSQL copies."""
        with closing(sqlite3.connect(self.workspace.folder / "catalog.db")) as catalog:
            columns = "catalog_name, table_namespace, table_name, metadata_location"
            pointers = ", ".join(map(str, catalog.execute(f"select {columns} from iceberg_tables")))
        script = f"{JDBC_TABLES} insert into iceberg_tables ({columns}) values {pointers};"
        # A collation that sorts as people do, which the other engines don't.
        script += ";".join(self.copies("", {"text": 'text collate "en-x-icu"'}))
        self.sql(script + "; create role drifter superuser login; analyze")


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    house = SharedHouse(Workspace(folder := tmp_path_factory.mktemp("conformance")))
    with ExitStack() as servers:
        # Sessions that don't set their own zone would be wrong.
        settings = {"timezone": "America/Los_Angeles", "datestyle": "SQL, DMY"}
        house.postgres = servers.enter_context(postgres_server.running(folder / "log", settings))
        house.write()
        house.spoil()
        house.share()
        house.servers = servers
        yield house


KINDS = ["postgres", "trino", "spark"]


@pytest.mark.parametrize("kind", KINDS)
def test_random_metrics_agree(house, kind):
    house.configure(f"{kind}_eu", "postgres_tr")
    verdict = house.conform("local")
    assert "skipped" not in verdict
    reference, other = verdict["engines"]
    assert (other["name"], other["figures"]) == (f"{kind}_eu", reference["figures"])
    assert other["release"][0].isdigit() and other["figures"] > 5000


@pytest.mark.parametrize("kind", KINDS)
def test_regions_agree_when_combined(house, kind):
    house.configure("postgres_eu", f"{kind}_tr")
    probes = json.loads(house.run("doctor", "--format", "json").stdout)
    assert [probe["ok"] for probe in probes if probe["claim"].endswith("for metrics")] == [True, True]
    verdict = house.conform("group")
    assert list(verdict["skipped"]) == ["customers"]
    assert [engine["figures"] for engine in verdict["engines"]] == [verdict["engines"][0]["figures"]] * 3
    read = {snapshot["table"]: snapshot["snapshot_id"] for snapshot in verdict["snapshots"]}
    assert read == {table: id for table, id in house.snapshots.items() if table.endswith("orders")}


@pytest.mark.parametrize("kind", ["duckdb", *KINDS])
def test_net_revenue_is_what_python_makes_of_the_verified_rows(house, kind):
    serves = [] if kind == "duckdb" else [f"{kind}_eu", "postgres_tr"]
    totals = defaultdict(Decimal)
    for row in (row for tables in house.rows.values() for row in tables["orders"]):
        month = row["placed"] and row["placed"].astimezone(ZoneInfo(random_metrics.ZONE))
        if row["gross"] is not None:
            totals[f"{month:%Y-%m}-01" if month else ""] += row["gross"] - (row["refund"] or 0)
    house.configure(serves=serves)
    done = house.query("--metrics", "net_revenue", "--by", "orders.placed:month")
    assert done.returncode == 0, done.stderr
    got = {month: Decimal(net) for month, net in list(csv.reader(io.StringIO(done.stdout)))[1:] if net}
    assert got == {month: net.quantize(Decimal("0.01"), ROUND_HALF_UP) for month, net in totals.items()}
    assert f"snapshot {house.snapshots['lakehouse.east.orders']}," in done.stderr
    assert all(f"on {engine})" in done.stderr for engine in serves)


def test_a_view_on_trino_gives_the_same_cents_from_the_verified_snapshots(house):
    house.configure("trino_eu")
    request = ["--metrics", "m0,m1,m2,m4", "--by", "orders.placed:month,orders.brand"]
    statement = house.workspace.tributary("serve", "view", "memory.default.figures", *request)
    house.trino.run(statement.strip().removesuffix(";"))
    view = house.trino.run("select * from memory.default.figures order by 1, 2")
    assert view.columns[:2] == ["orders_placed_month", "orders_brand"]
    assert view.columns[-3:] == ["spec_version", "snapshots", "as_of"]
    assert f"lakehouse.north.orders@{house.snapshots['lakehouse.north.orders']}" in view.rows[0][-2]

    def exact(row):
        return [row[0] or "", row[1], *(None if cell in (None, "") else Decimal(cell) for cell in row[2:6])]

    _, *queried = csv.reader(io.StringIO(house.query(*request).stdout))
    assert len(queried) > 10
    assert list(map(exact, view.rows)) == list(map(exact, queried))
    assert house.run("serve", "view", "everywhere", "--metrics", "net_revenue").returncode == 3


# Each shadows one of PostgreSQL's own functions, for one role.
DRIFTS = {
    "weeks that start on Sunday": """
        create function drift.date_trunc(unit text, at timestamp) returns timestamp return case unit
            when 'week' then pg_catalog.date_trunc(unit, at + interval '1 day') - interval '1 day'
            else pg_catalog.date_trunc(unit, at) end""",
    "sums of rounded rows": """
        create function drift.add(total numeric, amount numeric) returns numeric strict
            return round(total, 2) + round(amount, 2);
        create aggregate drift.sum(numeric) (sfunc = drift.add, stype = numeric)""",
}


@pytest.mark.parametrize("drift", DRIFTS)
def test_a_planted_drift_blocks_the_version(house, drift):
    house.sql(f"create schema drift; {DRIFTS[drift]}; alter role drifter set search_path = drift, pg_catalog")
    house.configure("postgres_eu", "drifted_tr")
    try:
        _, sound, drifted = house.conform("group", exits=3)["engines"]
        assert (sound["different"], drifted["name"]) == (0, "drifted_tr")
        assert {difference["metric"] for difference in drifted["differences"]} == {"net_revenue", "basket"}
        blocked = house.query("--metrics", "net_revenue")
        assert (blocked.returncode, blocked.stdout) == (3, "")
        assert "drifted_tr disagrees with DuckDB" in blocked.stderr
        assert house.query("--metrics", "rent").returncode == 0

        # Being out of reach is no acquittal.
        house.sql("alter role drifter nologin")
        house.conform("group", exits=3)
    finally:
        house.sql("drop schema drift cascade; alter role drifter login")
        house.conform("group")
    assert house.query("--metrics", "net_revenue").returncode == 0


def test_an_engine_that_cannot_pin_is_refused(house):
    verified = house.snapshots["lakehouse.east.orders"]
    house.configure(serves=["postgres_tr"])
    house.sql("comment on table east.orders is 'snapshot 7'")
    try:
        done = house.query("--metrics", "net_revenue")
        assert (done.returncode, done.stdout) == (3, "")
        assert f"holds snapshot 7 of lakehouse.east.orders, and the verified one is {verified}" in done.stderr
        house.conform("group", exits=4)
    finally:
        house.sql(f"comment on table east.orders is 'snapshot {verified}'")

    house.configure(serves=["latest_tr"])
    done = house.query("--metrics", "net_revenue")
    assert (done.returncode, done.stdout) == (3, "")
    assert "has changed since snapshot" in done.stderr


def test_a_copy_reloaded_during_the_query_is_refused(house):
    verified = house.snapshots["lakehouse.east.orders"]
    house.sql(f"""
        create schema drift;
        create function drift.add(total numeric, amount numeric) returns numeric strict language plpgsql as $$
            begin comment on table east.orders is 'snapshot {verified}'; return total + amount; end $$;
        create aggregate drift.sum(numeric) (sfunc = drift.add, stype = numeric);
        alter role drifter set search_path = drift, pg_catalog""")
    house.configure(serves=["drifted_tr"])
    done = house.query("--metrics", "net_revenue")
    house.sql("drop schema drift cascade")
    assert (done.returncode, done.stdout) == (3, "")
    assert "changed during the query" in done.stderr
