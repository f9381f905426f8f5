"""Times MetricFlow on the model and requests of compiler_test.go, and prints the seconds as JSON."""

import json
import sys
import time
from importlib import import_module
from types import SimpleNamespace
from typing import Any

MODEL = """
project_configuration:
  time_spines:
    - node_relation: {schema_name: shop, alias: days}
      primary_column: {name: day, time_granularity: day}
---
semantic_model:
  name: orders
  node_relation: {schema_name: shop, alias: orders}
  defaults: {agg_time_dimension: day}
  entities: [{name: sale, type: primary, expr: id}, {name: shop, type: foreign, expr: shop_id}]
  dimensions:
    - {name: day, type: time, type_params: {time_granularity: day}}
    - {name: status, type: categorical}
  measures:
    - {name: net, agg: sum, expr: gross - refund}
    - {name: sold, agg: count, expr: id}
    - {name: customers, agg: count_distinct, expr: customer_id}
---
semantic_model:
  name: shops
  node_relation: {schema_name: shop, alias: shops}
  entities: [{name: shop, type: primary, expr: id}]
  dimensions: [{name: country, type: categorical}]
---
metric: {name: revenue, type: simple, type_params: {measure: {name: net}}}
---
metric: {name: orders, type: simple, type_params: {measure: {name: sold}}}
---
metric: {name: buyers, type: simple, type_params: {measure: {name: customers}}}
---
metric: {name: basket, type: ratio, type_params: {numerator: {name: revenue}, denominator: {name: orders}}}
---
metric:
  name: growth
  type: derived
  type_params:
    expr: revenue / earlier - 1
    metrics: [{name: revenue}, {name: revenue, alias: earlier, offset_window: 1 year}]
---
metric: {name: running, type: cumulative, type_params: {measure: {name: net}}}
"""

GROUPS = {
    "orders.day:month": "metric_time__month",
    "orders.status": "sale__status",
    "shops.country": "shop__country",
}


def find(module: str, name: str) -> Any:
    """MetricFlow is in an environment of its own, where the type checker doesn't look."""
    return getattr(import_module(module), name)


def main() -> None:
    parsing = "metricflow_semantic_interfaces.parsing"
    parse = find(f"{parsing}.dir_to_model", "parse_yaml_files_to_validation_ready_semantic_manifest")
    file = find(f"{parsing}.objects", "YamlConfigFile")(filepath="model.yaml", contents=MODEL)
    lookup = find("metricflow_semantics.model.semantic_manifest_lookup", "SemanticManifestLookup")
    engine_type = find("metricflow.engine.metricflow_engine", "MetricFlowEngine")
    request_type = find("metricflow.engine.metricflow_engine", "MetricFlowQueryRequest")
    client = SimpleNamespace(
        sql_engine_type=find("metricflow.protocols.sql_client", "SqlEngine").TRINO,
        sql_plan_renderer=find("metricflow.sql.render.trino", "TrinoSqlPlanRenderer")(),
    )
    requests = json.load(sys.stdin)

    def compile_all(engine: Any) -> None:
        for request in requests:
            groups = [GROUPS[group] for group in request["By"]]
            explained = engine.explain(
                request_type.create(metric_names=request["Metrics"], group_by_names=groups)
            )
            if "SELECT" not in explained.sql_statement.sql:
                raise RuntimeError(f"no SQL for {request}")

    rounds = []
    for _ in range(3):  # The first also pays for imports.
        started = time.process_time()
        engine = engine_type(lookup(parse([file]).semantic_manifest), client)
        loaded = time.process_time()
        compile_all(engine)  # This fills its caches.
        warm = time.process_time()
        compile_all(engine)
        rounds.append((loaded - started, time.process_time() - warm))
    load, compiling = map(min, zip(*rounds, strict=True))
    json.dump({"Load": load, "Compile": compiling}, sys.stdout)


if __name__ == "__main__":
    main()
