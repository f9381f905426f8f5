"""PyIceberg reads our lakes, and we read its catalog."""

import shutil
from collections import Counter

import pyarrow as pa
import pytest
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.types import StringType
from workspace import Workspace


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("holding")
    Workspace(folder).tributary("demo", ".", "--statements", "2000")
    return Workspace(folder)


def catalog(workspace, lake):
    return SqlCatalog("tributary", uri=f"sqlite:///{workspace.folder}/lake/{lake}/catalog.db")


def verified(lake, name, **options):
    return lake.load_table(name).scan(**options).use_ref("verified").to_arrow()


def assert_same_totals(workspace):
    totals = Counter()
    for line in verified(catalog(workspace, "group"), "gold.chargeback").to_pylist():
        totals[line["period"], line["source"], line["brand"]] += line["amount"]
    ours = workspace.rows("select period, source, brand, sum(amount) from gold.chargeback group by all")
    assert len(ours) > 50
    assert {(*key, str(amount)) for key, amount in totals.items()} == set(ours)


def test_gold_has_the_same_totals(demo):
    assert_same_totals(demo)


@pytest.mark.parametrize("region", ["", "eu"])
def test_every_table_is_readable_at_verified(demo, region):
    lake = catalog(demo, region or "group")
    tables = [name for (name,) in demo.rows("select schema || '.' || name from (show all tables)", region)]
    assert len(tables) > 15
    for name in tables:
        assert [(str(len(verified(lake, name))),)] == demo.rows(f"select count(*) from {name}", region), name


def test_a_partition_filter_finds_its_rows(demo):
    costs = verified(catalog(demo, "eu"), "gold.statement_cost", row_filter="period = '2026-02'")
    ours = demo.rows("select count(*), sum(amount) from gold.statement_cost where period = '2026-02'", "eu")
    assert ours == [(str(len(costs)), str(sum(costs["amount"].to_pylist())))]


def test_a_moved_lake_is_readable_after_its_next_run(demo, tmp_path):
    first = Workspace(shutil.copytree(demo.folder, tmp_path / "first"))
    first.tributary("run")
    moved = Workspace(first.folder.rename(tmp_path / "moved"))
    moved.tributary("run")
    assert_same_totals(moved)
    assert len(verified(catalog(moved, "eu"), "bronze.files")) > 0
    assert len(verified(catalog(moved, "eu"), "silver.statements")) > 0


def test_commits_outlive_their_expiry(tmp_path):
    (tmp_path / "tributary.yaml").write_text("currency: EUR\ncatalogs: {lh: {type: sqlite, path: shared.db}}")
    workspace = Workspace(tmp_path)
    shared = SqlCatalog("any", uri=f"sqlite:///{tmp_path}/shared.db", warehouse=f"file://{tmp_path}/tables")
    shared.create_namespace("shop")
    rows = pa.table({"id": [1, 2, 3]})
    table = shared.create_table("shop.orders", rows.schema)
    table.append(rows)
    first = table.current_snapshot().snapshot_id
    workspace.tributary("run")

    table.update_schema().add_column("note", StringType()).commit()
    table.append(rows)
    second = table.current_snapshot().snapshot_id
    table.manage_snapshots().create_tag(second, "verified").commit()
    table.maintenance.expire_snapshots().by_id(first).commit()
    workspace.tributary("run")

    commits = "select kind, snapshot_id, ref_name, row_count from silver.commits"
    assert Counter(workspace.rows(commits, "main")) == Counter(
        [
            ("snapshot", str(first), "", "3"),
            ("snapshot", str(second), "", "6"),
            ("schema", "", "", ""),
            ("schema", "", "", ""),
            ("ref", str(first), "main", ""),
            ("ref", str(second), "main", ""),
            ("ref", str(second), "verified", ""),
        ]
    )
    freshness = "select table_name, snapshot_id, row_count from gold.table_freshness"
    assert workspace.rows(freshness) == [("lh.shop.orders", str(second), "6")]
