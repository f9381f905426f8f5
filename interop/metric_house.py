"""A workspace of three brands in two regions, with verified Iceberg tables and random metrics over them.

CONFORMANCE_SEED chooses other metrics and rows.
"""

import json
import os
import random
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
import random_metrics
from pyiceberg.catalog.sql import SqlCatalog
from random_metrics import Json, metric
from workspace import BINARY, Workspace

SEED = int(os.environ.get("CONFORMANCE_SEED", "1"))
BRANDS = {"north": "eu", "south": "eu", "east": "tr"}
COLUMNS = {"orders": random_metrics.ORDERS, "shops": random_metrics.SHOPS}
ARROW = {"bigint": pa.int64(), "integer": pa.int32(), "text": pa.string(), "boolean": pa.bool_()}
ARROW |= {"timestamptz": pa.timestamp("us", "UTC"), "timestamp": pa.timestamp("us")}
ARROW |= {f"decimal({p},{s})": pa.decimal128(p, s) for p, s in [(18, 3), (18, 2), (12, 8)]}


def arrow(table: str, rows: list[Json]) -> Any:
    return pa.Table.from_pylist(rows, pa.schema({name: ARROW[kind] for name, kind in COLUMNS[table].items()}))


def contract(brand: str) -> Json:
    def described(table: str) -> Json:
        properties: list[Json] = [{"name": name} for name in COLUMNS[table]]
        properties[0] |= {"required": True, "unique": True}
        if table == "orders":
            properties[2] |= {"classification": "pii"}
        return {"name": table, "properties": properties}

    return {
        "apiVersion": "v3.1.0",
        "kind": "DataContract",
        "id": brand,
        "version": "1.0.0",
        "status": "active",
        "servers": [{"server": "lakehouse", "type": "custom", "schema": brand}],
        "schema": [described(table) for table in COLUMNS],
    }


def models(rng: random.Random) -> list[Json]:
    fields = ["orders.brand", "orders.channel", "orders.paid", "orders.placed", "orders.booked", "shops.city"]
    local = random_metrics.metrics(rng, 24) + [
        metric("first_order", "MIN(orders.placed)"),
        metric("last_channel", "MAX(orders.channel)"),
        metric("rent", "SUM(shops.rent)"),
    ]
    group = [
        metric("net_revenue", "SUM(orders.gross - COALESCE(orders.refund, 0))", scale=2),
        metric("basket", "net_revenue / COUNT(orders.id)", scale=2),
        metric("customers", "COUNT(DISTINCT orders.customer)"),
    ]
    return [
        random_metrics.model("local", "eu.orders", "eu.shops", fields, local),
        random_metrics.model("group", "all.orders", "all.shops", ["orders.placed", "orders.customer"], group),
    ]


def literal(value: Any) -> str:
    return "null" if value is None else "'" + str(value).replace("'", "''") + "'"


@dataclass
class House:
    workspace: Workspace
    rows: dict[str, dict[str, list[Json]]] = field(default_factory=dict)  # By brand and table, as verified.
    snapshots: dict[str, str] = field(default_factory=dict)
    engines: Json = field(default_factory=dict)

    def catalog(self) -> SqlCatalog:
        folder = self.workspace.folder
        return SqlCatalog("lakehouse", uri=f"sqlite:///{folder}/catalog.db", warehouse=f"file://{folder}/w")

    def configure(self, *engines: str, serves: Sequence[str] = ()) -> None:
        def union(table: str, regions: list[str]) -> Json:
            brands = [brand for brand, region in BRANDS.items() if region in regions]
            return {f"lakehouse.{brand}.{table}": {"values": {"brand": brand}} for brand in brands}

        unions = {f"eu.{table}": union(table, ["eu"]) for table in COLUMNS}
        unions |= {f"all.{table}": union(table, ["eu", "tr"]) for table in COLUMNS}
        named = {name: self.engines[name] | {"serves": name in serves} for name in [*engines, *serves]}
        catalog = {"type": "sqlite", "path": "catalog.db", "region": "eu", "namespaces": BRANDS}
        configuration: Json = {
            "currency": "EUR",
            "contracts": "*.odcs.json",
            "catalogs": {"lakehouse": catalog},
        }
        configuration["metrics"] = {"models": "*.ossie.json", "unions": unions, "engines": named}
        (self.workspace.folder / "tributary.yaml").write_text(json.dumps(configuration))

    def conform(self, model: str, exits: int = 0) -> Any:
        arguments = ["metric", "conform", "--format", "json", "--model", f"{model}.ossie.json"]
        done = self.run(*arguments)
        assert done.returncode == exits, " ".join(done.stdout.split()) + done.stderr
        return json.loads(done.stdout)[0]

    def run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        far_away = os.environ | {"TZ": "Pacific/Auckland"}
        return subprocess.run(
            [BINARY, *arguments], cwd=self.workspace.folder, env=far_away, capture_output=True, text=True
        )

    def query(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return self.run("metric", "query", "--format", "csv", *arguments)

    def write(self) -> None:
        """Commits the tables, verifies them, and writes the models."""
        folder, catalog, rng = self.workspace.folder, self.catalog(), random.Random(SEED)
        for brand in BRANDS:
            catalog.create_namespace(brand)
            (folder / f"{brand}.odcs.json").write_text(json.dumps(contract(brand)))
            self.rows[brand] = {"orders": random_metrics.orders(rng, 300), "shops": random_metrics.shops(rng)}
            for name, rows in self.rows[brand].items():
                table = catalog.create_table((brand, name), arrow(name, rows).schema)
                table.append(arrow(name, rows))
                self.snapshots[f"lakehouse.{brand}.{name}"] = str(table.metadata.current_snapshot_id)
        self.configure()
        self.workspace.tributary("contract", "verify")
        for model in models(rng):
            (folder / f"{model['name']}.ossie.json").write_text(json.dumps(model, ensure_ascii=False))

    def spoil(self) -> None:
        """Commits what must never show: every order again, and a rename."""
        catalog = self.catalog()
        for brand in BRANDS:
            catalog.load_table((brand, "orders")).append(arrow("orders", self.rows[brand]["orders"]))
        with catalog.load_table("north.orders").update_schema() as change:
            change.rename_column("gross", "gross_amount")
        self.workspace.tributary("contract", "verify", exits=3)

    def copies(self, database: str, types: dict[str, str]) -> list[str]:
        """Statements that copy the verified rows into another engine, with its names for types."""
        statements = []
        for brand, tables in self.rows.items():
            statements.append(f"create schema {database}{brand}")
            for name, rows in tables.items():
                table, snapshot = f"{database}{brand}.{name}", self.snapshots[f"lakehouse.{brand}.{name}"]
                columns = ", ".join(f"{key} {types.get(kind, kind)}" for key, kind in COLUMNS[name].items())
                values = "), (".join(", ".join(map(literal, row.values())) for row in rows)
                statements += [f"create table {table} ({columns})", f"insert into {table} values ({values})"]
                statements.append(f"comment on table {table} is 'Copied from snapshot {snapshot}'")
        return statements
