"""Snowflake's driver against fakesnow, which runs the SQL and answers in Arrow."""

import contextlib
import csv
import gzip
import json
import re
import subprocess
import time
import urllib.request
from pathlib import Path

import pytest
from postgres_server import free_port
from workspace import BINARY, Workspace

FAKESNOW = Path(__file__).parent.parent / ".tools" / "venv-fakesnow" / "bin" / "python"

VIEWS = {
    "account_usage.query_history": """
        query_id text, query_text text, query_type text, database_name text, schema_name text,
        session_id number, user_name text, warehouse_id number, warehouse_name text, warehouse_size text,
        query_tag text, execution_status text, end_time timestamp_tz, execution_time number""",
    "account_usage.warehouse_metering_history": """
        start_time timestamp_tz, warehouse_id number, warehouse_name text,
        credits_used_compute number(38,9), credits_attributed_compute_queries number(38,9)""",
    "account_usage.query_attribution_history": """
        query_id text, end_time timestamp_tz, credits_attributed_compute float""",
    "account_usage.access_history": """
        query_id text, query_start_time timestamp_tz, direct_objects_accessed variant,
        base_objects_accessed variant, objects_modified variant""",
    "account_usage.columns": """
        table_catalog text, table_schema text, table_name text, column_name text,
        ordinal_position number, deleted timestamp_tz""",
    "organization_usage.usage_in_currency_daily": """
        account_name text, usage_date date, usage_type text, usage number(38,3),
        currency text, usage_in_currency number(38,2), is_adjustment boolean""",
}

CONFIG = """
currency: USD
brands: {north: {principals: [NORTH]}, south: {principals: [SOUTH]}}
sources:
  sf: {engine: snowflake, %s}
"""


def rows_by_view():
    queries, metering, attribution, bill = [], [], [], []
    for day in range(1, 29):
        date = f"2026-02-{day:02}"
        for n, user in enumerate(["NORTH", "SOUTH", "SOUTH"]):
            sql = (
                "select id from mart.sales"
                if n
                else "create or replace table mart.sales as select * from raw.orders"
            )
            key, end = f"q{day}-{n}", f"{date} 23:1{n}:07.123-08:00"
            queries.append(
                [key, sql, None, "DW", "PUBLIC", 7, user, 12, "WH", "Small", None, "SUCCESS", end, 900 + day]
            )
            attribution.append([key, end, 0.0000071 * (day + n)])
        metering.append([f"{date} 23:00:00-08:00", 12, "WH", "2.000000001", "1.25"])
        bill.append(["A", date, "compute", "41.250", "USD", f"{1234567 + day}.{day:02}", False])
        bill.append(["A", date, "adj for incl cloud services", "-1.001", "USD", "-0.07", False])
    columns = [
        ["DW", "RAW", "ORDERS", "ID", 1, None],
        ["DW", "RAW", "ORDERS", "GONE", 2, "2026-01-01 00:00:00+00:00"],
    ]
    return dict(zip(VIEWS, [queries, metering, attribution, [], columns, bill], strict=True))


@pytest.fixture
def snowflake():
    """Yields the server's address, and a function that runs SQL on it."""
    url = f"http://127.0.0.1:{(port := free_port())}"

    def post(path, body, token=""):
        headers = {"Authorization": f'Snowflake Token="{token}"', "Content-Encoding": "gzip"}
        request = urllib.request.Request(url + path, gzip.compress(json.dumps(body).encode()), headers)
        with urllib.request.urlopen(request) as response:
            answer = json.load(response)
        assert answer["success"], answer
        return answer["data"]

    serve = f"uvicorn.run('fakesnow.server:app', host='127.0.0.1', port={port})"
    command = [FAKESNOW, "-c", f"import stand_ins, uvicorn; stand_ins.keep_sums_exact(); {serve}"]
    with subprocess.Popen(command, cwd=Path(__file__).parent, stdout=subprocess.DEVNULL) as server:
        try:
            for _ in range(600):
                try:
                    token = post("/session/v1/login-request", {"data": {"SESSION_PARAMETERS": {}}})["token"]
                    break
                except OSError:
                    assert server.poll() is None
                    time.sleep(0.1)
            yield url, lambda sql: post("/queries/v1/query-request", {"sqlText": sql}, token)
        finally:
            server.terminate()


def test_same_cents_as_files(tmp_path, snowflake):
    url, execute = snowflake
    views = rows_by_view()
    execute("create database snowflake")
    for view, rows in views.items():
        execute(f"create schema if not exists snowflake.{view.split('.')[0]}")
        execute(f"create table snowflake.{view} ({VIEWS[view]})")
        values = [", ".join("null" if cell is None else repr(str(cell)) for cell in row) for row in rows]
        if values:
            execute(f"insert into snowflake.{view} values ({'), ('.join(values)})")

    live, files = Workspace(tmp_path / "live"), Workspace(tmp_path / "files")
    fetch = "[queries, metering, bill, attribution, access_history, columns]"
    live.folder.mkdir()
    (live.folder / "tributary.yaml").write_text(
        CONFIG % f"live: {{url: '{url}', account: a, user: u, token: t0ken, since: 2026-02, fetch: {fetch}}}"
    )
    live.tributary("run", "--as-of", "2026-03-02")
    assert live.rows("select to_column from gold.column_lineage") == [("id",)]

    bill = views["organization_usage.usage_in_currency_daily"]
    bill[0][5] = "17.29"
    del bill[3]
    table = "snowflake.organization_usage.usage_in_currency_daily"
    first = "usage_date = '2026-02-01' and usage_type = 'compute'"
    execute(f"update {table} set usage_in_currency = 17.29 where {first}")
    execute(f"delete from {table} where usage_date = '2026-02-02' and usage_type <> 'compute'")
    # Each try is killed later than the last: while it fetches, models or commits.
    for seconds in (0.2, 0.3, 0.45, 0.7, 1, 1.5, 2.2, 3.3):
        with contextlib.suppress(subprocess.TimeoutExpired):
            subprocess.run([BINARY, "run", "--as-of", "2026-03-03"], cwd=live.folder, timeout=seconds)
    live.tributary("run", "--as-of", "2026-03-03")
    assert live.rows("select count(*) from bronze.files where state = 'retired'", "main") == [("2",)]

    files.folder.mkdir()
    for view, rows in views.items():
        with (files.folder / view.split(".")[1]).open("w", newline="") as file:
            header = re.findall(r"(\w+) \w", VIEWS[view])
            csv.writer(file).writerows([header, *rows])
    keys = (
        "queries: query_history, metering: warehouse_metering_history, attribution: query_attribution_history"
    )
    (files.folder / "tributary.yaml").write_text(CONFIG % f"{keys}, bill: usage_in_currency_daily")
    files.tributary("run", "--as-of", "2026-03-03")
    charges = "from gold.chargeback order by all"
    assert {row[2] for row in live.rows(charges)} >= {"north", "south"}
    assert live.rows(charges) == files.rows(charges)
