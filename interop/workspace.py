"""Drives the built binary."""

import csv
import io
import subprocess
from dataclasses import dataclass
from pathlib import Path

BINARY = Path(__file__).parent.parent / "bin" / "tributary"


@dataclass(frozen=True)
class Workspace:
    folder: Path

    def tributary(self, *arguments: str, exits: int = 0) -> str:
        done = subprocess.run([BINARY, *arguments], cwd=self.folder, capture_output=True, text=True)
        if done.returncode != exits:
            raise RuntimeError(f"tributary {arguments} exited with {done.returncode}:\n{done.stderr}")
        return done.stdout

    def rows(self, sql: str, region: str = "") -> list[tuple[str, ...]]:
        text = self.tributary("query", "--format", "csv", "--region", region, sql)
        return [tuple(row) for row in csv.reader(io.StringIO(text))][1:]
