"""Compares `tributary parse --jsonl` with other lineage libraries: run `make bench-lineage`.

Every analyser is a process that answers JSON lines. Its speed is TPC-DS statements per second of the
whole process's CPU time, on all threads, counted from the end of one pass that warms it up. Needs Linux.
"""

import itertools
import json
import os
import statistics
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from peer_adapters import ADAPTERS, PUBLIC, Json

ROOT = Path(__file__).resolve().parents[1]
ROUNDS = 3
SECONDS_PER_ROUND = 2.0
TAKE_NO_SCHEMAS = {"openlineage-sql", "collate-sqllineage"}
LEAST_SPEEDUP = {"sqlglot": 40, "sqlglot-30.17": 40, "openlineage-sql": 2}

serial_numbers = itertools.count()


@dataclass
class Analyser:
    name: str
    pid: int
    requests: IO[bytes]
    answers: IO[bytes]
    speeds: list[float] = field(default_factory=list)
    library_speeds: list[float] = field(default_factory=list)

    def request(self, case: Json) -> bytes:
        hidden = {"expect", "label", *(["schema"] if self.name.split()[0] in TAKE_NO_SCHEMAS else [])}
        shown = {key: value for key, value in case.items() if key not in hidden}
        # No text is sent twice, so that no cache can answer.
        return json.dumps(shown | {"sql": f"/* {next(serial_numbers)} */ {case['sql']}"}).encode() + b"\n"

    def ask(self, cases: list[Json]) -> list[Json]:
        def send(lines: bytes) -> None:
            self.requests.write(lines)
            self.requests.flush()

        threading.Thread(target=send, args=[b"".join(map(self.request, cases))], daemon=True).start()
        return [json.loads(line) for line in [self.answers.readline() for _ in cases]]

    def cpu_seconds(self) -> float:
        user, system = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def time_one_round(self, cases: list[Json]) -> None:
        start, count, in_library = self.cpu_seconds(), 0, 0.0
        while (spent := self.cpu_seconds() - start) < SECONDS_PER_ROUND:
            # Batches grow, so that a fast analyser is not mostly timed while it waits for the next.
            answers = self.ask(cases * min(1 + count // len(cases) // 2, 20))
            count += len(answers)
            in_library += sum(answer.get("library_seconds", 0) for answer in answers)
        self.speeds.append(count / spent)
        self.library_speeds.append(count / (in_library or spent))


@contextmanager
def started(name: str) -> Iterator[Analyser]:
    command = [f"{ROOT}/bin/tributary", "parse", "--jsonl"]
    if name in ADAPTERS:
        command = [
            f"{ROOT}/.tools/peers/{name.split()[0]}/bin/python",
            "-B",
            f"{ROOT}/benchmarks/peer_adapters.py",
            name,
        ]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        yield Analyser(name, process.pid, process.stdin, process.stdout)


def read_cases(pattern: str) -> list[Json]:
    paths = sorted(PUBLIC.glob(f"cases/{pattern}.jsonl"))
    return [json.loads(line) for path in paths for line in path.read_text().splitlines()]


def accuracy(analyser: Analyser, cases: list[Json], scorer: Any) -> Any:
    tally = scorer.Tally()
    for case, answer in zip(cases, analyser.ask(cases), strict=True):
        scorer.judge(case["expect"], answer, tally)
    return tally


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def report_accuracy(analysers: list[Analyser], tpcds: list[Json]) -> None:
    sys.dont_write_bytecode = True
    sys.path.append(str(PUBLIC))
    scorer, labelled = import_module("score"), read_cases("labelled-*")
    row("Analyser", f"Exact, of {len(labelled)}", "Tables", "Edge precision", "Edge recall", "TPC-DS exact")
    row("---", *["---:"] * 5)
    for analyser in analysers:
        short, long = accuracy(analyser, labelled, scorer), accuracy(analyser, tpcds, scorer)
        shares = short.exact, short.tables, short.precision, short.recall, long.exact
        row(analyser.name, *(share.percent() for share in shares))


def report_speed(analysers: list[Analyser], tpcds: list[Json]) -> dict[str, float]:
    for _ in range(ROUNDS):  # In turns, so that a change in the machine's load falls on all.
        for analyser in analysers:
            analyser.time_one_round(tpcds)
    ours, speedups = statistics.median(analysers[0].speeds), {}
    row("Analyser", "Statements per CPU second", "Range", "Tributary's lead", "Library call alone")
    row("---", *["---:"] * 4)
    for analyser in analysers:
        speed, alone = statistics.median(analyser.speeds), statistics.median(analyser.library_speeds)
        speedups[analyser.name] = ours / speed
        spread = f"{min(analyser.speeds):,.0f} to {max(analyser.speeds):,.0f}"
        comparison = (f"{ours / speed:.1f}x", f"{alone:,.0f}") if analyser.name in ADAPTERS else ("", "")
        row(analyser.name, f"{speed:,.0f}", spread, *comparison)
    return speedups


def main() -> None:
    if not (tpcds := read_cases("tpcds")):
        sys.exit(f"The public cases are not in {PUBLIC}.")
    with ExitStack() as stack:
        analysers = [stack.enter_context(started(name)) for name in ["tributary", *ADAPTERS]]
        report_accuracy(analysers, tpcds)  # This is also the warm-up.
        print()
        speedups = report_speed(analysers, tpcds)
    if missed := [f"{least}x {name}" for name, least in LEAST_SPEEDUP.items() if speedups[name] < least]:
        sys.exit(f"Slower than {' and '.join(missed)}.")


if __name__ == "__main__":
    main()
