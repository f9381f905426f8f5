"""Snowflake's and BigQuery's drivers and SQL, against stand-ins that translate to DuckDB."""

import subprocess
import time
from pathlib import Path

import pytest
from metric_house import House
from postgres_server import free_port
from seaweed_server import is_listening
from test_fakesnow import FAKESNOW, snowflake  # noqa: F401
from workspace import Workspace


@pytest.fixture
def house(tmp_path):
    house = House(Workspace(tmp_path))
    house.write()
    return house


def assert_agreement(house):
    for model in ["local", "group"]:
        reference, standin = house.conform(model)["engines"]
        assert standin["figures"] == reference["figures"] > 0


def test_snowflake_reads_main_only_while_it_is_verified(house, snowflake):  # noqa: F811
    url, execute = snowflake
    execute("create database lakehouse")
    execute("create database if not exists memory")  # A session without a database finds its functions there.
    # Snowflake widens a product by itself, and the DuckDB beneath fakesnow doesn't.
    types = {"timestamptz": "timestamp_tz", "decimal(18,3)": "number(24,3)"}
    for statement in house.copies("lakehouse.", types):
        execute(statement.replace("\\", "\\\\"))
    live = {"account": "a", "user": "u", "oauth_token": "any-token", "url": url}
    house.engines["snowflake"] = {"engine": "snowflake", "region": "eu", "pin": "main", "live": live}
    house.configure(serves=["snowflake"])
    assert_agreement(house)
    house.spoil()
    done = house.query("--metrics", "net_revenue")
    assert (done.returncode, done.stdout) == (3, "")
    assert "has changed since snapshot" in done.stderr


def test_bigquery_reads_copies_that_name_their_snapshot(house, tmp_path):
    port, script = free_port(), tmp_path / "tables.sql"
    script.write_text(
        ";".join(["attach ':memory:' as lakehouse", *house.copies("lakehouse.", {"integer": "bigint"})])
    )
    live = {
        "projects": "lakehouse",
        "locations": "eu",
        "token": "any-token",
        "url": f"http://127.0.0.1:{port}",
    }
    house.engines["bigquery"] = {"engine": "bigquery", "region": "eu", "live": live}
    house.configure("bigquery")
    house.spoil()
    with subprocess.Popen(
        [FAKESNOW, Path(__file__).with_name("bigquery_standin.py"), str(port), script]
    ) as server:
        try:
            while not is_listening(port):
                assert server.poll() is None
                time.sleep(0.1)
            assert_agreement(house)
        finally:
            server.terminate()
