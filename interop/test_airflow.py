"""Runs deploy/tributary_dag.py under Airflow, on SQLite and with no server."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from workspace import BINARY, Workspace

ROOT = Path(__file__).parent.parent
AIRFLOW = ROOT / ".tools" / "venv-airflow" / "bin" / "airflow"

SETTINGS = """
currency: EUR
brands: {north: {}, south: {}}
sources:
  north_sf: {engine: snowflake, region: eu, brand: north, bill: north}
  south_sf: {engine: snowflake, region: uk, brand: south, bill: south}
"""


def bill(folder, day, amount):
    folder.mkdir(exist_ok=True)
    header = "USAGE_DATE,USAGE_TYPE,CURRENCY,USAGE_IN_CURRENCY"
    (folder / f"{day}.csv").write_text(f"{header}\n2026-03-0{day},storage,EUR,{amount}\n")


def test_a_good_night_and_one_without_a_region(tmp_path):
    home, workspace = tmp_path / "airflow", Workspace(tmp_path / "it's a workspace")
    workspace.folder.mkdir()
    (workspace.folder / "tributary.yaml").write_text(SETTINGS)
    north, south = workspace.folder / "north", workspace.folder / "south"
    environment = {
        **{name: value for name, value in os.environ.items() if not name.startswith(("AIRFLOW", "OTEL_"))},
        "AIRFLOW_HOME": str(home),
        "AIRFLOW__CORE__DAGS_FOLDER": str(ROOT / "deploy"),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        "OTEL_SDK_DISABLED": "true",
        "TRIBUTARY_PROGRAM": str(BINARY),
        "TRIBUTARY_CONFIG": str(workspace.folder / "tributary.yaml"),
        "TRIBUTARY_REGIONS": "eu uk",
        "TRIBUTARY_RETRIES": "0",
    }

    def night():
        subprocess.run([AIRFLOW, "dags", "test", "tributary"], env=environment, timeout=300)
        with closing(sqlite3.connect(home / "airflow.db")) as db:
            run, state = db.execute("select run_id, state from dag_run order by id desc").fetchone()
            return state, dict(db.execute("select task_id, state from task_instance where run_id = ?", [run]))

    def figures():
        return workspace.rows("""
            select source, sum(amount), any_value(is_stale)
            from gold.chargeback join gold.source_freshness using (source) group by 1 order by 1""")

    subprocess.run([AIRFLOW, "db", "migrate"], env=environment, check=True)
    bill(north, 1, "10.01")
    bill(south, 1, "20.02")
    assert night() == ("success", dict.fromkeys(["region_eu", "region_uk", "group", "all_well"], "success"))
    assert figures() == [("north_sf", "10.01", "false"), ("south_sf", "20.02", "false")]

    # A share that is gone: the region exits 4, and the group says that it is stale.
    bill(north, 2, "1.00")
    shutil.move(south, tmp_path / "away")
    south.symlink_to("unmounted")
    tasks = {"region_eu": "success", "region_uk": "failed", "group": "failed", "all_well": "upstream_failed"}
    assert night() == ("failed", tasks)
    assert figures() == [("north_sf", "11.01", "false"), ("south_sf", "20.02", "true")]

    # A gate stops the region. The group still runs, and the night still counts as failed.
    south.unlink()
    shutil.move(tmp_path / "away", south)
    bill(north, 3, "1.00")
    bill(south, 3, "a lot")
    state, tasks = night()
    assert (state, tasks["region_uk"], tasks["all_well"]) == ("failed", "failed", "upstream_failed")
    assert figures() == [("north_sf", "12.01", "false"), ("south_sf", "20.02", "true")]
