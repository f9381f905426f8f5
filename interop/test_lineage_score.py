"""The binary passes the public cases' own scorer."""

import subprocess
import sys

import pytest
from parsing import PARSE, PUBLIC


@pytest.mark.skipif(not PUBLIC.exists(), reason="the public cases are not beside the repository")
def test_public_cases():
    scorer = [
        sys.executable,
        PUBLIC / "score.py",
        "--failures",
        "--min-parsed",
        "99.5%",
        "--min-exact",
        "99%",
    ]
    subprocess.run([*scorer, *PUBLIC.glob("cases/*.jsonl"), "--", *PARSE], check=True)
