"""Asks the built binary for the lineage of statements."""

import json
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from workspace import BINARY

Json = dict[str, Any]
Edge = tuple[str, str]

# Other projects' statements. They are under their authors' licences, so they stay outside the repository.
PUBLIC = Path(__file__).parent.parent.parent / "shared" / "lineage"

PARSE = [str(BINARY), "parse", "--jsonl"]


def answers(requests: Iterable[Json], command: list[str] = PARSE) -> list[Json]:
    lines = "".join(json.dumps(request) + "\n" for request in requests)
    done = subprocess.run(command, input=lines, stdout=subprocess.PIPE, text=True, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def direct_edges(answer: Json) -> set[Edge]:
    return {(edge["from"], edge["to"]) for edge in answer["columns"] if edge["kind"] == "direct"}
