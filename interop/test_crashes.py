"""A killed run, a full disk and rival runs each leave readers one whole run."""

import os
import random
import shutil
import subprocess
import time

import pytest
from ledger import RUN, Ledger
from pyiceberg.catalog.sql import SqlCatalog
from workspace import BINARY

KILLS = int(os.environ.get("TRIBUTARY_KILLS", "200"))


def start(ledger, *arguments):
    return subprocess.Popen(
        [BINARY, *(arguments or RUN)],
        cwd=ledger.workspace.folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def verified(ledger):
    catalog = SqlCatalog("tributary", uri=f"sqlite:///{ledger.workspace.folder}/lake/group/catalog.db")
    columns = {"gold.chargeback": "amount", "gold.source_freshness": "statements"}
    return {
        int(sum(catalog.load_table(t).scan().use_ref("verified").to_arrow()[c].to_pylist()))
        for t, c in columns.items()
    }


@pytest.fixture
def ledger(tmp_path):
    ledger = Ledger.create(tmp_path)
    ledger.export()
    ledger.workspace.tributary(*RUN)
    return ledger


def test_kills_at_seeded_points(ledger):
    ledger.export()
    began = time.monotonic()
    ledger.workspace.tributary(*RUN)
    took, seeded = time.monotonic() - began, random.Random(6)
    shown, killed, outcomes = 2, 0, set()
    while killed < KILLS:
        ledger.export()
        # Half of the kills aim at a commit, which follows a lake's line about its models.
        aim = seeded.choice(["", "", "main ", "group "])
        run = start(ledger)
        if aim:
            next((line for line in run.stderr if aim in line and " models " in line), None)
        time.sleep(seeded.uniform(0, took / 5 if aim else took))
        run.kill()
        run.communicate()
        assert run.returncode in (0, -9)
        killed += run.returncode == -9
        before, shown = shown, ledger.published()
        assert shown in (before, ledger.exports)
        assert verified(ledger) == {shown}
        outcomes.add((run.returncode, shown == before))
        if killed % 10 == 0:
            ledger.workspace.tributary(*RUN)
            shown = ledger.published()
            assert shown == ledger.exports
    assert {(-9, True), (-9, False)} <= outcomes
    report = (ledger.workspace.folder / "reports/2026-03/group/journal.csv").read_text()
    assert f"{ledger.exports}.00" in report


def test_a_full_disk(ledger):
    lake = ledger.workspace.folder / "lake"
    kept = shutil.move(lake, lake.with_name("kept"))
    lake.mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", lake], capture_output=True
    ).returncode:
        pytest.skip("mounting a small disk needs root")
    try:
        shutil.copytree(kept, lake, dirs_exist_ok=True)
        ledger.workspace.tributary(*RUN)
        shown, failures = 1, 0
        for spare in [0, 8, 40, 100, 200, 300, 400, 600, 800, 1200]:
            ledger.export()
            with open(lake / "ballast", "wb") as ballast:
                os.posix_fallocate(ballast.fileno(), 0, shutil.disk_usage(lake).free - spare * 1024)
            run = start(ledger)
            _, errors = run.communicate()
            (lake / "ballast").unlink()
            assert run.returncode == 0 or "no space left" in errors.lower() or "disk is full" in errors, (
                errors
            )
            failures += run.returncode != 0
            before, shown = shown, ledger.published()
            assert shown in (before, ledger.exports)
            assert verified(ledger) == {shown}
        assert failures >= 3
        ledger.workspace.tributary(*RUN)
        assert ledger.published() == ledger.exports
    finally:
        subprocess.run(["umount", "--lazy", lake], check=True)


def test_queries_work_while_rival_runs_race(ledger):
    for _ in range(3):
        ledger.export()
        runs = [start(ledger), start(ledger)]
        while any(run.poll() is None for run in runs):
            assert ledger.published() in (ledger.exports - 1, ledger.exports)
        for run in runs:
            assert run.returncode == 0 or "another run" in run.communicate()[1]
        ledger.workspace.tributary(*RUN)
        assert ledger.published() == ledger.exports
