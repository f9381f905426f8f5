"""A real Trino reports the same direct edges for CREATE TABLE AS.

Trino 434 leaves out sources in three cases: the key of a USING join and the outputs of UNNEST get
none, and a plain reference to a column of a set operation gets those of the first branch only. So
where it reports fewer edges than we do, it is asked again about an equivalent query that has none
of the three, and then it must report exactly ours.
"""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest
import random_queries
import trino_server
from parsing import answers, direct_edges
from workspace import Workspace

RANDOM_QUERIES = 300

CATALOGS = {
    "memory": {"connector.name": "memory"},
    "tpch": {"connector.name": "tpch", "tpch.column-naming": "STANDARD"},
    "tpcds": {"connector.name": "tpcds"},
}

CONFIG = """
currency: EUR
brands: {north: {principals: [north]}}
sources: {shop: {engine: postgres, queries: log.json, monthly_cost: 100}}
"""

LOG_LINE = {
    "timestamp": "2026-01-05 10:00:00.000 UTC",
    "user": "north",
    "dbname": "shop",
    "session_id": "1",
    "line_num": 1,
    "error_severity": "LOG",
    "message": "duration: 1.0 ms  statement: select 1",
}


@pytest.fixture(scope="module")
def trino():
    with trino_server.running(CATALOGS) as server:
        yield server


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    """The least that lets `tributary query` reach DuckDB, which has the texts of the TPC queries."""
    folder = tmp_path_factory.mktemp("workspace")
    (folder / "tributary.yaml").write_text(CONFIG)
    (folder / "log.json").write_text(json.dumps(LOG_LINE) + "\n")
    Workspace(folder).tributary("run")
    return Workspace(folder)


def in_trino_dialect(sql):
    """Respells what only DuckDB accepts. No select list changes, apart from its constants' types."""
    sql = re.sub(r"(?i)(?<!cast\()(?<!date )('\d{4}-\d\d?-\d\d?')", r"date \1", sql.strip().rstrip(";"))
    sql = re.sub(r"(d_date \+) (\d+)\b", r"\1 interval '\2' day", sql)
    for column, alias in re.findall(r"(\w+) AS (\w+)", sql):
        sql = re.sub(rf"(GROUP BY\s+){alias}\s*\)", rf"\g<1>{column})", sql)
    query, _, last_order = sql.rpartition("ORDER BY")
    return query if re.search(r"grouping ?\(", last_order) else sql


@dataclass
class Oracle:
    trino: trino_server.Trino
    catalog: str
    schema: str

    def __post_init__(self):
        self.tables = {}
        listing = f"""select table_name, column_name from information_schema.columns
                      where table_schema = '{self.schema}' order by ordinal_position"""
        for table, column in self.run(listing).rows:
            self.tables.setdefault(table, []).append(column)

    def run(self, sql):
        return self.trino.run(sql, self.catalog, self.schema)

    def create(self, target, query):
        """Returns the event of a CREATE TABLE AS, which needs distinct names for its columns."""
        statement = "create table memory.default.{} as {} with no data"
        try:
            return self.run(statement.format(target, query)).event
        except trino_server.TrinoError as error:
            if not str(error).partition(": ")[2].startswith("Column name"):
                raise
        width = len(self.run(f"select * from ({query}) limit 0").columns)
        return self.run(
            statement.format(f"{target} ({', '.join(f'c{i}' for i in range(width))})", query)
        ).event

    def over_computed_columns(self, query):
        """Trino stops at the first branch of a set operation only when that is a table's own column."""
        shadows = [
            f"{table} as (select {', '.join(f'coalesce({c}, {c}) as {c}' for c in columns)} from {table})"
            for table, columns in self.tables.items()
            if re.search(rf"\b{table}\b", query)
        ]
        return f"with {', '.join(shadows)} select * from ({query})"

    def compare(self, cases):
        """Takes each query and its explicit twin."""
        with ThreadPoolExecutor(2) as pool:
            names = [f"{self.catalog}_{number}" for number in range(len(cases))]
            events = list(pool.map(self.create, names, [query for query, _ in cases]))
            request = {
                "dialect": "trino",
                "default_catalog": self.catalog,
                "default_schema": self.schema,
                "schema": {f"{self.catalog}.{self.schema}.{t}": c for t, c in self.tables.items()},
            }
            ours = answers(request | {"sql": event["metadata"]["query"]} for event in events)
            at_once = list(pool.map(self.agrees_at_once, names, cases, events, ours))
        edges = sum(len(direct_edges(answer)) for answer in ours)
        print(f"{self.catalog}: {len(cases)} queries and {edges} edges agree, {sum(at_once)} queries at once")

    def agrees_at_once(self, name, case, event, answer):
        query, twin = case
        assert (answer["error"], answer["unresolved"]) == (None, []), query
        ours = {(source, target.rpartition(".")[2]) for source, target in direct_edges(answer)}
        assert reported_edges(event) <= ours, query
        if reported_edges(event) == ours:
            return True
        assert reported_edges(self.create(f"{name}_twin", self.over_computed_columns(twin))) == ours, query
        return False


def reported_edges(event):
    return {
        ("{catalog}.{schema}.{table}.{columnName}".format(**source), column["columnName"].lower())
        for column in event["ioMetadata"]["output"]["columns"]
        for source in column["sourceColumns"]
    }


@pytest.mark.parametrize(("suite", "count"), [("tpch", 22), ("tpcds", 99)])
def test_tpc_queries(trino, workspace, suite, count):
    texts = json.loads(workspace.tributary("query", "--format", "json", f"from {suite}_queries()"))
    assert len(texts) == count
    Oracle(trino, suite, "tiny").compare([(in_trino_dialect(row["query"]),) * 2 for row in texts])


def test_random_queries(trino):
    trino.run("create schema memory.shop")
    for definition in random_queries.definitions():
        trino.run(definition, "memory", "shop")
    query = random_queries.random_query
    cases = [(query(seed), query(seed, explicit=True)) for seed in range(RANDOM_QUERIES)]
    Oracle(trino, "memory", "shop").compare(cases)
