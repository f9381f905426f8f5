"""Lakes on a real PostgreSQL catalog and on object stores, shared by several machines."""

import json
import shutil
import subprocess
from contextlib import contextmanager

import postgres_server
import pytest
import seaweed_server
import store_servers
from ledger import RUN, Ledger
from workspace import BINARY, Workspace


@contextmanager
def s3():
    with seaweed_server.running() as server:
        yield {"location": "s3://plain/tributary", "storage": server.storage()}


@pytest.fixture
def catalog(tmp_path):
    with postgres_server.running(tmp_path / "log", {"fsync": "off"}) as server:
        yield {"type": "postgres", "uri": f"postgres://postgres@127.0.0.1:{server.port}/postgres"}


def on_another_machine(ledger, folder):
    shutil.copytree(
        ledger.workspace.folder, folder, ignore=shutil.ignore_patterns("lake"), dirs_exist_ok=True
    )
    return Ledger(Workspace(folder), ledger.exports)


@pytest.mark.parametrize("store", [s3, store_servers.gcs, store_servers.azure])
def test_rival_machines_publish_each_export_once(tmp_path, catalog, store):
    with store() as place:
        ledger = Ledger.create(
            tmp_path / "one", "lakes: " + json.dumps({"main": catalog | place, "group": catalog | place})
        )
        for _ in range(2):
            ledger.export()
            rival = on_another_machine(ledger, tmp_path / "two")
            runs = [
                subprocess.Popen(
                    [BINARY, *RUN], cwd=machine.workspace.folder, stderr=subprocess.PIPE, text=True
                )
                for machine in (ledger, rival)
            ]
            for run in runs:
                errors = run.communicate()[1]
                assert run.returncode == 0 or "another run" in errors, errors
            ledger.workspace.tributary(*RUN)
            assert ledger.published() == rival.published() == ledger.exports
        assert ledger.workspace.rows("select count(*) from bronze.snowflake_queries", "main") == [("2",)]

        # The group's machine gets no more of a region than its aggregates.
        group = on_another_machine(ledger, tmp_path / "three")
        group.workspace.tributary(*RUN, "--group")
        assert [folder.name for folder in (tmp_path / "three/lake/main/cache").iterdir()] == ["aggregates"]

        ledger.workspace.tributary("backup", str(tmp_path / "backup"))
    restored = Ledger.create(tmp_path / "four")
    restored.workspace.tributary("restore", str(tmp_path / "backup"))
    restored.workspace.tributary(*RUN, "--rebuild")
    assert restored.published() == 2
