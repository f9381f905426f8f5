"""Runs queries on a stand-in for a cloud engine, in that stand-in's own environment.

Takes bigquery, snowflake or databricks, and a JSON list of queries whose columns are text.
Prints a JSON list with each query's rows, or its error.
"""

import json
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

import spark_server

Run = Callable[[str], list[Any]]


def bigquery() -> Run:
    api, types = import_module("zetasql.api"), import_module("zetasql.types")
    language = types.LanguageOptions.maximum_features()
    language.product_mode = types.ProductMode.PRODUCT_EXTERNAL
    functions = types.ZetaSQLBuiltinFunctionOptions(language_options=language)
    catalog = api.CatalogBuilder("empty").with_builtin_functions(functions).build()
    options = types.AnalyzerOptions(language_options=language, default_timezone="America/Los_Angeles")

    def run(sql: str) -> list[Any]:
        query = api.PreparedQuery.builder().set_sql(sql).set_analyzer_options(options).set_catalog(catalog)
        with query.prepare() as prepared:
            rows = prepared.execute().content.table_data.row
        return [[cell.string_value for cell in row.cell] for row in rows]

    return run


def keep_sums_exact() -> None:
    """fakesnow makes floats of all that it sums, in case it is text. Snowflake sums decimals exactly."""
    vars(import_module("fakesnow.transforms"))["numeric_agg_implicit_cast"] = lambda expression: expression


def snowflake() -> Run:
    keep_sums_exact()
    cursor = import_module("fakesnow.instance").FakeSnow().connect(database="shop", schema="public").cursor()
    return lambda sql: list(cursor.execute(sql).fetchall())


def databricks() -> Run:
    builder = import_module("pyspark.sql").SparkSession.builder.master("local[1]")
    for key, value in spark_server.SETTINGS.items():
        if key != "spark.sql.extensions":  # No table is read.
            builder = builder.config(key, value)
    session = builder.getOrCreate()
    return lambda sql: [list(row) for row in session.sql(sql).collect()]


def main() -> None:
    run = {"bigquery": bigquery, "snowflake": snowflake, "databricks": databricks}[sys.argv[1]]()
    answers: list[Any] = []
    for sql in json.load(sys.stdin):
        try:
            answers.append(run(sql))
        except Exception as error:  # Each stand-in has errors of its own.
            answers.append(str(error))
    json.dump(answers, sys.stdout)


if __name__ == "__main__":
    main()
