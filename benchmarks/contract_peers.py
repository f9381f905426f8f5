"""Compares `contract lint` and `contract diff` with datacontract-cli: run `make bench-contracts`.

Each call is a whole process, as in CI, and both tools must reach the expected verdict. They take turns,
and the median of the rounds counts. The peer takes one file per call, and runs with its look-ups off.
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
SIZES = [(1, 1), (1, 50), (6, 1)]  # Files, and tables in each.
COLUMNS = 20


def contract(name: str, tables: int) -> str:
    text = f"apiVersion: v3.1.0\nkind: DataContract\nid: {name}\nversion: 1.0.0\nstatus: active\nschema:\n"
    for table in range(tables):
        text += f"  - name: table_{table}\n    properties:\n"
        for column in range(COLUMNS):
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


def measure(commands: list[list[str]], exit_code: int, words: str, folder: str) -> tuple[float, float]:
    """Returns the seconds that passed, and those of CPU."""
    started, cpu = time.perf_counter(), cpu_seconds()
    environment = {"PATH": os.environ["PATH"], "HOME": folder, "COLUMNS": "200"}
    for command in commands:
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        if done.returncode != exit_code or words not in done.stdout:
            sys.exit(f"{command} exited {done.returncode}:\n{done.stdout}{done.stderr}")
    return time.perf_counter() - started, cpu_seconds() - cpu


def compare(files: int, tables: int, folder: str) -> list[float]:
    names = [f"{number}.yaml" for number in range(files)]
    for name in names:
        old = contract(name, tables)
        for side, text in {"old": old, "new": old.replace("column_1\n", "renamed\n", 1)}.items():
            Path(folder, side).mkdir(exist_ok=True)
            Path(folder, side, name).write_text(text)
    offline = "--no-inline-references"
    jobs = {
        "lint": [
            ([[*TRIBUTARY, "lint", "old"]], 0, "0 errors"),
            ([[PEER, "lint", offline, f"old/{name}"] for name in names], 0, "valid"),
        ],
        "diff": [
            ([[*TRIBUTARY, "diff", "old", "new"]], 3, f"{files} breaking"),
            ([[PEER, "breaking", offline, f"old/{name}", f"new/{name}"] for name in names], 1, "column_1"),
        ],
    }
    speedups = []
    for job, calls in jobs.items():
        rounds = [[measure(*call, folder) for call in calls] for _ in range(ROUNDS)]
        (ours, our_cpu), (theirs, their_cpu) = (
            [statistics.median(seconds) for seconds in zip(*tool, strict=True)]
            for tool in zip(*rounds, strict=True)
        )
        speedups.append(theirs / ours)
        print(
            f"| {job} | {files} | {tables * COLUMNS:,} | {ours:.2f} | {theirs:.2f} "
            f"| {theirs / ours:.1f}x | {their_cpu / our_cpu:.1f}x |",
            flush=True,
        )
    return speedups


def main() -> int:
    print("| Job | Files | Columns in each | Tributary, s | datacontract-cli, s | Speed-up | By CPU time |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    speedups = []
    for files, tables in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            speedups += compare(files, tables, folder)
    return int(min(speedups) < LEAST_SPEEDUP)


if __name__ == "__main__":
    sys.exit(main())
