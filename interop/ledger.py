"""A small workspace whose right answer is known after every export."""

from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from workspace import Workspace

RUN = ("run", "--as-of", "2026-03-31")
SETTINGS = """
currency: EUR
brands: {a: {principals: [ann]}}
sources: {sf: {engine: snowflake, queries: exports/queries, metering: exports/metering, bill: exports/bill}}
"""


@dataclass
class Ledger:
    """Each export adds one statement and one euro, so gold's tables all show the same number."""

    workspace: Workspace
    exports: int = 0

    @classmethod
    def create(cls, folder: Path, settings: str = "") -> "Ledger":
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "tributary.yaml").write_text(SETTINGS + settings)
        return cls(Workspace(folder))

    def export(self) -> None:
        self.exports += 1
        n = self.exports
        files = {
            "bill": f"USAGE_DATE,USAGE_TYPE,CURRENCY,USAGE_IN_CURRENCY\n2026-03-02,compute,EUR,{n}.00\n",
            "metering": "START_TIME,WAREHOUSE_NAME,CREDITS_USED_COMPUTE\n2026-03-02 00:00,W,1\n",
            "queries": "QUERY_ID,USER_NAME,WAREHOUSE_NAME,WAREHOUSE_SIZE,EXECUTION_STATUS,END_TIME,"
            f"EXECUTION_TIME\nq{n},ann,W,S,SUCCESS,2026-03-02 00:10,1000\n",
        }
        for feed, content in files.items():
            file = self.workspace.folder / "exports" / feed / f"{n:04}.csv"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(content)

    def published(self) -> int:
        """Returns the number of exports that gold shows, and fails if its tables disagree."""
        (row,) = self.workspace.rows("""select (select sum(amount) from gold.chargeback),
            (select sum(bill) from gold.reconciliation),
            (select sum(statements) from gold.source_freshness)""")
        if len({Decimal(cell) for cell in row}) != 1:
            raise AssertionError(f"gold mixes runs: {row}")
        return int(Decimal(row[0]))
