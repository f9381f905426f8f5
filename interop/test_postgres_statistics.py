"""A real server's pg_stat_statements, through resets and evictions, and beside its log."""

import postgres_server
from workspace import Workspace

SETTINGS = {
    "shared_preload_libraries": "pg_stat_statements",
    "pg_stat_statements.max": "100",
    "pg_stat_statements.track": "all",
    "log_min_duration_statement": "0",
}

SET_UP = """
create extension pg_stat_statements;
create user north superuser; create user south superuser; create user reader;
create table orders as select n as id, n * 1.5 as amount from generate_series(1, 1000) as n;
create function total() returns numeric language plpgsql
  as 'begin return (select sum(amount) from orders); end';
"""

CONFIG = """
currency: EUR
brands: {north: {principals: [north]}, south: {principals: [south]}}
sources:
  pg: {engine: postgres, monthly_cost: 100, %s}
"""

READ = "select amount from orders where id = 5;"


def test_statistics(tmp_path):
    workspace = Workspace(tmp_path)

    def reads():
        return workspace.rows(
            "select sum(calls) from silver.statements"
            " where runner = 'south' and reads = ['pg.postgres.public.orders']",
            "main",
        )

    with postgres_server.running(tmp_path / "log", SETTINGS) as server:
        live = f"live: {{url: 'postgres://reader@127.0.0.1:{server.port}/postgres', retries: 0}}"
        (tmp_path / "tributary.yaml").write_text(CONFIG % live)
        server.client("psql", "postgres", script=SET_UP)
        server.client("psql", "south", script=READ * 7)
        workspace.tributary("run", exits=4)
        assert "grant pg_read_all_stats" in workspace.tributary("doctor", exits=3)
        server.client("psql", "postgres", script="grant pg_read_all_stats to reader")
        workspace.tributary("doctor")
        workspace.tributary("run")
        assert workspace.rows("from silver.statements", "main") == []

        server.client("psql", "north", script="create table copied as select * from orders; select total();")
        server.client("psql", "south", script=READ * 10)
        workspace.tributary("run")
        assert reads() == [("10",)]
        assert workspace.rows("select sum(calls) from silver.statements", "main") == [("12",)]
        assert workspace.rows("select to_column from gold.column_lineage order by 1") == [
            ("amount",),
            ("id",),
        ]

        # More calls than before the reset, so the totals alone would not show it.
        server.client("psql", "postgres", script="select pg_stat_statements_reset()")
        server.client("psql", "south", script=READ * 30)
        workspace.tributary("run")
        assert reads() == [("40",)]

        # Entries that are used more push it out.
        crowd = "".join(f"select {', '.join(['1'] * width)};" * 40 for width in range(1, 200))
        server.client("psql", "north", script=crowd)
        server.client("psql", "south", script=READ * 3)
        workspace.tributary("run")
        assert reads() == [("43",)]

    workspace.tributary("run", exits=4)
    workspace.tributary("run", "--rebuild", "--region", "main")
    assert reads() == [("43",)]

    # The log has the same day, and the seven reads before the first snapshot too.
    (tmp_path / "tributary.yaml").write_text(CONFIG % "queries: log/*.csv")
    workspace.tributary("run")
    assert reads() == [("50",)]
