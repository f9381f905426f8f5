"""Puts another lineage library behind the protocol of `tributary parse --jsonl`.

    python peer_adapters.py PEER

It runs in the peer's own environment. An adapter does what a careful user of the library would,
and each answer also says how much CPU time was spent inside the library.
"""

import inspect
import json
import logging
import os
import re
import sys
import time
from collections.abc import Callable, Iterable
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Adapter = Callable[[Json], Json]

PUBLIC = Path(__file__).resolve().parents[2] / "shared" / "lineage"


class Stopwatch:
    def __init__(self) -> None:
        self.seconds = 0.0

    def __enter__(self) -> None:
        self.seconds -= time.process_time()

    def __exit__(self, *_: object) -> None:
        self.seconds += time.process_time()


in_library = Stopwatch()


def completed(case: Json, table: str) -> str:
    parts = re.sub(r'["`]|<default>\.', "", table).split(".")
    defaults: list[str] = [case.get("default_catalog", ""), case.get("default_schema", "")]
    return ".".join(filter(None, defaults[: max(3 - len(parts), 0)] + parts))


def answer(reads: Iterable[str], writes: Iterable[str], edges: Iterable[tuple[str, str]]) -> Json:
    columns = [{"from": source, "to": target.lstrip(".")} for source, target in edges]
    return {"reads": list(reads), "writes": list(writes), "columns": columns}


def sqlglot() -> Adapter:
    """sqlglot traces only queries. The script that comes with the cases adds the rest."""
    sys.path.append(str(PUBLIC))
    script: Any = import_module("peer_sqlglot")
    qualify = script.qualify
    if "infer_schema" not in inspect.signature(qualify).parameters:  # Later releases have dropped the option.
        script.qualify = lambda query, infer_schema, **options: qualify(query, **options)

    def analyse(case: Json) -> Json:
        with in_library:
            result: Json = script.answer(case)
        return result

    return analyse


def openlineage() -> Adapter:
    parse = import_module("openlineage_sql").parse

    def analyse(case: Json) -> Json:
        with in_library:
            found = parse([case["sql"]], dialect=case["dialect"])
        name = cache(lambda table: completed(case, table))
        writes = [name(table.qualified_name) for table in found.out_tables]
        target = writes[0] if writes else ""
        edges = [
            (f"{name(source.origin.qualified_name)}.{source.name}", f"{target}.{column.descendant.name}")
            for column in found.column_lineage
            for source in column.lineage
            if source.origin
        ]
        return answer((name(table.qualified_name) for table in found.in_tables), writes, edges)

    return analyse


def datahub() -> Adapter:
    os.environ["DATAHUB_TELEMETRY_ENABLED"] = "false"
    lineage = import_module("datahub.sql_parsing.sqlglot_lineage").sqlglot_lineage
    new_resolver = import_module("datahub.sql_parsing.schema_resolver").SchemaResolver

    @cache  # An ingestion loads its schemas once, too.
    def resolver(platform: str, schemas: str) -> Any:
        known = new_resolver(platform=platform)
        for table, columns in json.loads(schemas).items():
            urn = f"urn:li:dataset:(urn:li:dataPlatform:{platform},{table},PROD)"
            known.add_raw_schema_info(urn, dict.fromkeys(columns, "unknown"))
        return known

    def name(urn: str | None) -> str:
        return urn.split(",")[1] if urn else ""

    def analyse(case: Json) -> Json:
        schemas = resolver(case["dialect"], json.dumps(case.get("schema", {})))
        with in_library:
            found = lineage(case["sql"], schemas, case.get("default_catalog"), case.get("default_schema"))
        if found.debug_info.table_error:
            raise found.debug_info.table_error
        # What follows are the cases' conventions: a field counts as its column, an output called _col_1
        # keeps that name, and the target of a change is no read.
        edges = []
        for position, to in enumerate(found.column_lineage or []):
            column = f"_col_{position}" if "(" in to.downstream.column else to.downstream.column
            target = f"{name(to.downstream.table)}.{column}"
            edges += [(f"{name(c.table)}.{c.column.partition('.')[0]}", target) for c in to.upstreams]
        changed = found.out_tables if found.query_type.name in ("UPDATE", "DELETE", "MERGE") else []
        reads = [table for table in found.in_tables if table not in changed]
        return answer(map(name, reads), map(name, found.out_tables), edges)

    return analyse


def collate(parser: str) -> Adapter:
    library = import_module("collate_sqllineage.runner")
    runner = partial(library.LineageRunner, analyzer=getattr(library, f"{parser}LineageAnalyzer"))
    output = "query_output"  # It traces columns only into a table.

    def analyse(case: Json) -> Json:
        def name(table: object) -> str:
            return "" if str(table).endswith(output) else completed(case, str(table))

        is_query = re.match(
            r"(?is)(\s|\(|--[^\n]*|/\*.*?\*/)*+(select|with)\b(?!.*\b(into|update)\b)", case["sql"]
        )
        with in_library:
            found = runner(f"insert into {output} " * bool(is_query) + case["sql"], dialect=case["dialect"])
            paths = found.get_column_lineage()
        edges = [
            (f"{name(path[0].parent)}.{path[0].raw_name}", f"{name(path[-1].parent)}.{path[-1].raw_name}")
            for path in paths
            if type(path[0].parent).__name__.endswith("Table")
        ]
        return answer(map(name, found.source_tables), filter(None, map(name, found.target_tables)), edges)

    return analyse


# The first word of a name is that of its environment.
ADAPTERS: dict[str, Callable[[], Adapter]] = {
    "sqlglot": sqlglot,
    "sqlglot-30.17": sqlglot,  # It still guesses at tables without schemas, and so scores better.
    "sqlglotc": sqlglot,
    "openlineage-sql": openlineage,
    "acryl-datahub": datahub,
    "collate-sqllineage": partial(collate, "SqlGlot"),  # Its default.
    "collate-sqllineage with sqlfluff": partial(collate, "SqlFluff"),
}


def main() -> None:
    logging.disable()
    analyse = ADAPTERS[sys.argv[1]]()
    for line in sys.stdin:
        in_library.seconds = 0
        try:
            result = analyse(json.loads(line))
        except Exception as error:  # Any failure is an answer.
            result = {"error": type(error).__name__}
        print(json.dumps(result | {"library_seconds": in_library.seconds}), flush=True)


if __name__ == "__main__":
    main()
