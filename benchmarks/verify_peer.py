"""Compares `contract verify` with `datacontract test` on one table: run `make bench-contracts`.

Both get the same contract and the same Parquet files. The peer reads them directly, which spares it
the catalog; Tributary also tags the table and records the verdict. Each call is a whole process, the
tools take turns, and the median of the rounds counts. Both must then catch one bad row.
"""

import json
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from contract_peers import ROOT, ROUNDS, TRIBUTARY, measure
from pyiceberg.catalog.sql import SqlCatalog

PEER = str(ROOT / ".tools/peers/datacontract-duckdb/bin/datacontract")
ROWS, FILES = 10_000_000, 10
LEAST_SPEEDUP = 2
STATUSES = ["placed", "paid", "shipped", "returned"]

CONTRACT = f"""apiVersion: v3.1.0
kind: DataContract
id: orders
version: 1.0.0
status: active
servers:
  - {{server: lakehouse, type: custom, schema: shop}}
  - {{server: files, type: local, format: parquet, path: ./warehouse/shop/orders/data/*.parquet}}
schema:
  - name: orders
    quality:
      - {{metric: rowCount, mustBeGreaterOrEqualTo: {ROWS}}}
      - {{type: sql, query: "select count(*) from {{object}} where refund > gross", mustBe: 0}}
    properties:
      - {{name: id, logicalType: integer, required: true, unique: true}}
      - {{name: customer, logicalType: integer, required: true}}
      - {{name: gross, logicalType: number, required: true, logicalTypeOptions: {{minimum: 0}}}}
      - {{name: refund, logicalType: number, quality: [{{metric: nullValues, mustBe: 0}}]}}
      - {{name: placed, logicalType: date, required: true}}
      - name: status
        logicalType: string
        quality: [{{metric: invalidValues, arguments: {{validValues: {json.dumps(STATUSES)}}}, mustBe: 0}}]
"""


def orders(first: int, count: int) -> pa.Table:
    ids = pa.array(range(first, first + count), pa.int64())

    def scattered(seed: int, limit: int) -> pa.Array:
        return pc.cast(pc.floor(pc.multiply(pc.random(count, initializer=first + seed), limit)), pa.int32())

    def money(seed: int, least: int, spread: int) -> pa.Array:
        return pc.cast(pc.add(scattered(seed, spread), pa.scalar(least, pa.int32())), pa.decimal128(18, 2))

    return pa.table(
        {
            "id": ids,
            "customer": scattered(1, 1_000_000),
            "gross": money(2, 100, 900),
            "refund": money(3, 0, 100),
            "placed": pc.cast(pc.add(scattered(4, 365), pa.scalar(20_000, pa.int32())), pa.date32()),
            "status": pc.take(pa.array(STATUSES), scattered(5, len(STATUSES))),
        }
    )


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "orders.yaml").write_text(CONTRACT)
        Path(folder, "tributary.yaml").write_text(
            "currency: EUR\ncontracts: orders.yaml\ncatalogs: {lakehouse: {type: sqlite, path: catalog.db}}\n"
        )
        catalog = SqlCatalog(
            "lake", uri=f"sqlite:///{folder}/catalog.db", warehouse=f"file://{folder}/warehouse"
        )
        catalog.create_namespace("shop")
        table = catalog.create_table("shop.orders", orders(0, 1).schema)
        for first in range(0, ROWS, ROWS // FILES):
            table.append(orders(first, ROWS // FILES))

        ours = [[*TRIBUTARY, "verify"]]
        theirs = [[PEER, "test", "--no-inline-references", "--server", "files", "orders.yaml"]]
        rounds = []
        for _ in range(ROUNDS + 1):
            shutil.rmtree(Path(folder, "lake"), ignore_errors=True)  # Or it would remember the table.
            rounds.append(
                [
                    measure(ours, 0, "1 verified; 1 scanned", folder),
                    measure(theirs, 0, "valid", folder),
                    measure(ours, 0, "1 verified; 0 scanned", folder),
                ]
            )
        catalog.load_table("shop.orders").append(orders(0, 1))
        measure(ours, 3, "id is unique: 1 row", folder)
        measure(theirs, 1, "duplicate", folder)

    scan, peer, again = (
        [statistics.median(seconds) for seconds in zip(*call, strict=True)]
        for call in zip(*rounds[1:], strict=True)
    )
    print("| Job | Rows | Tributary, s | datacontract-cli, s | Speed-up | By CPU time |")
    print("|---|--:|--:|--:|--:|--:|")
    for job, (seconds, cpu) in {"verify": scan, "verify, unchanged": again}.items():
        print(
            f"| {job} | {ROWS:,} | {seconds:.2f} | {peer[0]:.2f} "
            f"| {peer[0] / seconds:.1f}x | {peer[1] / cpu:.1f}x |"
        )
    return int(peer[0] / scan[0] < LEAST_SPEEDUP)


if __name__ == "__main__":
    sys.exit(main())
