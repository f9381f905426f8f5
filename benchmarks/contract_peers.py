"""Compares `contract lint` and `contract diff` with datacontract-cli: run `make bench-contracts`.

Each call is a whole process, as in CI, and both tools must reach the expected verdict. They take turns,
and the median of the rounds counts. The peer runs with its look-ups of references off.
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TRIBUTARY = [str(ROOT / "bin/tributary"), "contract"]
PEER = str(ROOT / ".tools/peers/datacontract-cli/bin/datacontract")
ROUNDS = 3
LEAST_SPEEDUP = 10
SIZES = [(1, 20), (50, 20)]  # Tables, and columns in each.


def contract(tables: int, columns: int) -> str:
    text = "apiVersion: v3.1.0\nkind: DataContract\nid: sales\nversion: 1.0.0\nstatus: active\nschema:\n"
    for table in range(tables):
        text += f"  - name: table_{table}\n    properties:\n"
        for column in range(columns):
            text += (
                f"      - name: column_{column}\n"
                f"        description: Amount {column} of table {table}, after discounts.\n"
                "        logicalType: number\n"
                "        physicalType: decimal(18,2)\n"
                "        required: true\n"
            )
            if column % 5 == 0:
                text += "        quality:\n          - metric: nullValues\n            mustBe: 0\n"
    return text


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: list[str], exit_code: int, words: str, folder: str) -> tuple[float, float]:
    """Returns the seconds that passed, and those of CPU."""
    started, cpu = time.perf_counter(), cpu_seconds()
    environment = {"PATH": os.environ["PATH"], "HOME": folder, "COLUMNS": "200"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode != exit_code or words not in done.stdout:
        sys.exit(f"{command} exited {done.returncode}:\n{done.stdout}{done.stderr}")
    return time.perf_counter() - started, cpu_seconds() - cpu


def main() -> int:
    print("| Job | Columns | Tributary, s | datacontract-cli, s | Speed-up | By CPU time |")
    print("|---|--:|--:|--:|--:|--:|")
    speedups = []
    offline = "--no-inline-references"
    for tables, columns in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            old = contract(tables, columns)
            Path(folder, "old.yaml").write_text(old)
            Path(folder, "new.yaml").write_text(old.replace("column_1\n", "renamed\n", 1))
            pair = ["old.yaml", "new.yaml"]
            jobs = {
                "lint": [
                    ([*TRIBUTARY, "lint", "old.yaml"], 0, "0 errors"),
                    ([PEER, "lint", offline, "old.yaml"], 0, "valid"),
                ],
                "diff": [
                    ([*TRIBUTARY, "diff", *pair], 3, "column_1"),
                    ([PEER, "breaking", offline, *pair], 1, "column_1"),
                ],
            }
            for job, calls in jobs.items():
                rounds = [[measure(*call, folder) for call in calls] for _ in range(ROUNDS + 1)][1:]
                (ours, our_cpu), (theirs, their_cpu) = (
                    [statistics.median(seconds) for seconds in zip(*tool, strict=True)]
                    for tool in zip(*rounds, strict=True)
                )
                speedups.append(theirs / ours)
                print(
                    f"| {job} | {tables * columns:,} | {ours:.3f} | {theirs:.2f} "
                    f"| {theirs / ours:.0f}x | {their_cpu / our_cpu:.0f}x |",
                    flush=True,
                )
    return int(min(speedups) < LEAST_SPEEDUP)


if __name__ == "__main__":
    sys.exit(main())
