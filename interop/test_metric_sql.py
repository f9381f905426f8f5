"""The SQL of `metric compile`, read by sqlglot and run by other engines, against `metric query`.

BigQuery's runs on ZetaSQL's reference engine, Snowflake's on fakesnow and Databricks' on Spark.
PostgreSQL and Trino are real.
"""

import csv
import functools
import io
import json
import os
import random
import subprocess
from decimal import Decimal, InvalidOperation
from pathlib import Path

import postgres_server
import pytest
import sqlglot
import trino_server
from workspace import Workspace

HERE = Path(__file__).parent
STAND_INS = {"bigquery": "venv-zetasql", "snowflake": "venv-fakesnow", "databricks": "spark"}

FIELDS = {
    "gross": ("CAST(gross AS DECIMAL(18, 3))", "Decimal"),
    "rate": ("CAST(rate AS DECIMAL(20, 8))", "Decimal"),
    "units": ("units", "Integer"),
    "status": ("status", "String"),
    "placed": ("placed", "DateTimeTz"),
    "stamped": ("stamped", "DateTime"),
    "label": ("SUBSTR(TRIM(status), 1, 2) || '/' || MOD(units, 2)", "String"),
    "untyped": ("DATE(moment AT TIME ZONE 'Europe/Istanbul')", "Date"),
    "late": ("CAST(placed AS DATE) - INTERVAL '1' MONTH >= DATE '2025-01-31'", "Boolean"),
}
METRICS = {
    "revenue": ("SUM(orders.gross)", {}),
    "paid": ("SUM(orders.gross) FILTER (WHERE orders.status IN ('paid', 'it''s'))", {"scale": 2}),
    "converted": ("SUM(orders.gross * orders.rate)", {"scale": 2, "rounding": "half_even"}),
    "statuses": ("COUNT(DISTINCT orders.status)", {}),
    "mean": ("AVG(GREATEST(orders.gross, -1))", {"scale": 2}),
    "spread": ("MAX(orders.gross) - MIN(orders.gross)", {}),
    "unit_prices": ("SUM(ROUND(orders.gross / orders.units, 2))", {}),
    "share": ("CASE WHEN revenue > 0 THEN 1.0 * paid / revenue ELSE -1 END", {}),
    "last_status": ("MAX(orders.status)", {}),
    "per_shop": ("revenue / COUNT(shops.*)", {}),
    "before": ("revenue", {"offset": "1 month"}),
    "growth": ("revenue / before - 1", {"scale": 4}),
    "to_date": ("mean", {"cumulative": "year"}),
    "two_months": ("revenue", {"cumulative": "2 months"}),
    "two_weeks": ("revenue", {"cumulative": "2 weeks", "offset": "1 week"}),
}
PLAIN = "revenue,paid,converted,statuses,mean,spread,unit_prices,share,last_status"
REQUESTS = [
    f"--metrics {PLAIN}",
    f"--metrics {PLAIN},per_shop --by shops.country",
    f"--metrics {PLAIN} --by orders.placed:month,orders.label",
    "--metrics revenue --by orders.stamped:day,orders.late,orders.untyped --where orders.status!=it's",
    "--metrics revenue --by orders.placed:quarter --where orders.stamped<2025-01-31T21:00:00Z",
    "--metrics revenue,before --by orders.placed:year",
    "--metrics growth,to_date,two_months --by shops.country,orders.placed:month"
    " --where orders.placed>=2025-01-01",
    "--metrics two_weeks --by orders.placed:week",
]


def tables(dialect):
    """The data, as queries in a dialect: half cents, NULLs, refunds, and midnights in Istanbul."""
    dice = random.Random(1)
    decimal, text, instant, stamp = {
        "bigquery": ("NUMERIC", "STRING", "TIMESTAMP", "DATETIME"),
        "databricks": ("DECIMAL(20, 8)", "STRING", "TIMESTAMP", "TIMESTAMP_NTZ"),
        "snowflake": ("DECIMAL(20, 8)", "VARCHAR", "TIMESTAMP_TZ", "TIMESTAMP_NTZ"),
    }.get(dialect, ("DECIMAL(20, 8)", "VARCHAR", "TIMESTAMP WITH TIME ZONE", "TIMESTAMP"))

    whole = "INT64" if dialect == "bigquery" else "BIGINT"

    def literal(value):
        return sqlglot.exp.convert(None if value is None else str(value)).sql(dialect)

    def select(**columns):
        cells = (f"CAST({literal(value)} AS {kind}) AS {name}" for name, (value, kind) in columns.items())
        return "SELECT " + ", ".join(cells)

    orders = []
    for _ in range(30):
        day = dice.choice(
            ["2024-11-30", "2024-12-29", "2024-12-31", "2025-01-05", "2025-01-31", "2025-03-31"]
        )
        moment = f"{day} {dice.choice(['20:59:59', '21:00:00'])}"
        orders.append(
            select(
                shop_id=(dice.randrange(4), whole),
                gross=(
                    dice.choice([None, *(Decimal(dice.randrange(-900, 3000)) / 200 for _ in range(5))]),
                    decimal,
                ),
                rate=(dice.choice(["0.12345678", "1", "0.5"]), decimal),
                units=(dice.randrange(-1, 4), whole),
                status=(dice.choice(["paid", " paid", "it's", "Zed", None]), text),
                placed=(moment + "+00:00", instant),
                stamped=(moment, stamp),
                moment=(moment + "+00:00", instant),
            )
        )
    shops = [select(id=(n, whole), country=(name, text)) for n, name in enumerate(["TR", "de", None])]
    return {"orders": " UNION ALL ".join(orders), "shops": " UNION ALL ".join(shops)}


def write_model(path, sources):
    def defined(name, sql, **more):
        return {
            "name": name,
            "expression": {"dialects": [{"dialect": "ANSI_SQL", "expression": sql}]},
            **more,
        }

    def extended(settings):
        return {"custom_extensions": [{"vendor_name": "COMMON", "data": json.dumps(settings)}]}

    fields = [defined(name, sql, datatype=kind) for name, (sql, kind) in FIELDS.items()]
    country = defined("country", "country", datatype="String")
    link = {"name": "in", "from": "orders", "to": "shops", "from_columns": ["shop_id"], "to_columns": ["id"]}
    model = {
        "name": "shop",
        "datasets": [
            {"name": "orders", "source": sources["orders"], "fields": fields},
            {"name": "shops", "source": sources["shops"], "primary_key": ["id"], "fields": [country]},
        ],
        "relationships": [link],
        "metrics": [defined(name, sql, **extended(settings)) for name, (sql, settings) in METRICS.items()],
    }
    path.write_text(json.dumps(model | extended({"time_zone": "Europe/Istanbul"})))


@pytest.fixture(scope="module")
def metric(tmp_path_factory):
    folder = tmp_path_factory.mktemp("metrics")
    write_model(folder / "query.yaml", tables("duckdb"))
    write_model(folder / "compile.yaml", {"orders": "orders", "shops": "shops"})
    run = Workspace(folder).tributary
    return functools.cache(lambda verb, flags: run("metric", verb, "--model", f"{verb}.yaml", *flags.split()))


def exact(rows):
    def value(cell):
        try:
            return Decimal(cell)
        except (InvalidOperation, TypeError):
            return cell or None

    return sorted(([value(cell) for cell in row] for row in rows), key=lambda row: [sort_key(c) for c in row])


def sort_key(cell):
    return f"{cell.normalize():f}" if isinstance(cell, Decimal) else str(cell)


def answers(dialect, queries, folder):
    """Each query's rows, or its error."""
    if dialect in STAND_INS:
        python = HERE.parent / ".tools" / STAND_INS[dialect] / "bin" / "python"
        java = {"JAVA_HOME": f"{trino_server.PREFIX}/lib/jvm", "SPARK_LOCAL_IP": "127.0.0.1"}
        command = [python, HERE / "stand_ins.py", dialect]
        done = subprocess.run(
            command,
            input=json.dumps(queries),
            stdout=subprocess.PIPE,
            text=True,
            check=True,
            cwd=folder,
            env=os.environ | java,
        )
        return json.loads(done.stdout)
    if dialect == "trino":
        with trino_server.running({}) as trino:

            def run(sql):
                try:
                    return trino.run(sql).rows
                except trino_server.TrinoError as error:
                    return str(error)

            return [run(sql) for sql in queries]
    with postgres_server.running(folder / "log", {"timezone": "America/Los_Angeles"}) as server:
        found = []
        for sql in queries:
            try:
                server.client("psql", "postgres", "--csv", "-t", "-o", folder / "rows", "-c", sql)
                found.append(list(csv.reader(io.StringIO((folder / "rows").read_text()))))
            except subprocess.CalledProcessError as error:
                found.append(error.stderr)
        return found


@pytest.mark.parametrize("dialect", ["bigquery", "snowflake", "databricks", "trino", "postgres", "duckdb"])
def test_sqlglot_reads_it_and_finds_no_float(metric, dialect):
    for request in REQUESTS:
        for form in ["", " --parts"]:
            tree = sqlglot.parse_one(metric("compile", f"{request} --dialect {dialect}{form}"), dialect)
            assert {table.name.lower() for table in tree.find_all(sqlglot.exp.Table)} <= {"orders", "shops"}
            assert not [cast for cast in tree.find_all(sqlglot.exp.Cast) if cast.is_type("double", "float")]
            assert not tree.find(sqlglot.exp.Avg)


@pytest.mark.parametrize("dialect", [*STAND_INS, "postgres", "trino"])
def test_an_engine_gives_the_same_figures(metric, dialect, tmp_path):
    def over(data, sql):
        names = sqlglot.parse_one(sql, dialect).named_selects
        text = "STRING" if dialect in ("bigquery", "databricks") else "VARCHAR"
        cells = (f"CAST({sqlglot.exp.to_identifier(name, True).sql(dialect)} AS {text})" for name in names)
        sources = ", ".join(f"{name} AS ({query})" for name, query in data.items())
        return f"WITH {sources} SELECT {', '.join(cells)} FROM ({sql}) AS answer"

    data = tables(dialect)
    views = [metric("compile", f"{request} --dialect {dialect}") for request in REQUESTS]
    queries = [over(data, view) for view in views]
    queries.append(over(data | {"shops": f"{data['shops']} UNION ALL {data['shops']}"}, views[1]))
    queries.append(
        over(
            data, metric("compile", f"--metrics revenue --by orders.placed:month --parts --dialect {dialect}")
        )
    )
    *viewed, broken, parts = answers(dialect, queries, tmp_path)

    def wanted(request):
        return exact(list(csv.reader(io.StringIO(metric("query", request + " --format csv"))))[1:])

    for request, rows in zip(REQUESTS, viewed, strict=True):
        assert isinstance(rows, list), rows
        assert exact(rows) == wanted(request), request
    assert "dataset shops repeats its key id" in broken
    assert exact(row[1:] for row in parts) == wanted("--metrics revenue --by orders.placed:month")
