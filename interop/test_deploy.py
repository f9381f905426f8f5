"""Checks deploy/ with systemd's and Prometheus' own tools, and `schedule` with real signals."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from workspace import BINARY, Workspace

DEPLOY = Path(__file__).parent.parent / "deploy"


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "tributary.yaml").write_text(
        "currency: EUR\nsources: {sf: {engine: snowflake, bill: bill.csv}}\n"
    )
    header = "USAGE_DATE,USAGE_TYPE,CURRENCY,USAGE_IN_CURRENCY"
    (tmp_path / "bill.csv").write_text(f"{header}\n2026-03-01,storage,EUR,7.10\n")
    return Workspace(tmp_path)


def test_systemd_accepts_the_unit(tmp_path):
    unit = tmp_path / "tributary.service"
    unit.write_text((DEPLOY / unit.name).read_text().replace("/usr/local/bin/tributary", str(BINARY)))
    done = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert done.returncode == 0 and unit.name not in done.stderr, done.stderr


def test_the_crontab_line_feeds_the_alerts(workspace):
    folder = workspace.folder
    command = (DEPLOY / "crontab").read_text().splitlines()[-1].split(maxsplit=6)[6].partition("| logger")[0]
    for there, here in {
        "/etc/tributary/env": os.devnull,
        "/usr/local/bin/tributary": BINARY,
        "/var/lib/tributary": folder,
        "/var/lib/prometheus/node-exporter": folder,
    }.items():
        command = command.replace(there, str(here))
    log = subprocess.run(["sh", "-c", command], capture_output=True, text=True, check=True).stdout
    assert [json.loads(line)["stage"] for line in log.splitlines()][-1] == "done"
    assert json.loads((folder / "last-run.json").read_text())["totals"][0]["amount"] == "7.10"
    metrics = (folder / "tributary.prom").read_text()
    subprocess.run(["promtool", "check", "metrics"], input=metrics, text=True, check=True)

    # The file stays as it is, as when cron stops. promtool's clock starts at 0.
    samples = dict(line.rsplit(" ", 1) for line in metrics.splitlines() if not line.startswith("#"))
    published = 'tributary_last_published_timestamp_seconds{scope="all"}'
    assert float(samples[published]) > 0
    samples[published] = "0"

    def firing(at, *names):
        series = [{"labels": f'{{alertname="{name}"}}', "value": 1} for name in names]
        return {
            "expr": 'count by (alertname) (ALERTS{alertstate="firing"})',
            "eval_time": at,
            "exp_samples": series,
        }

    series = [{"series": name, "values": f"{value}x1700"} for name, value in samples.items()]
    checks = [firing("26h"), firing("27h", "TributaryNoGoodNight"), firing("30h", "TributarySilent")]
    tests = [{"interval": "1m", "input_series": series, "promql_expr_test": checks}]
    (folder / "rules.yml").write_text(
        json.dumps({"rule_files": [str(DEPLOY / "alerts.yml")], "tests": tests})
    )
    subprocess.run(["promtool", "test", "rules", folder / "rules.yml"], check=True)


def test_sigterm_stops_a_run_and_the_next_start_catches_up(workspace):
    def schedule_until(message):
        command = [BINARY, "schedule", "--log-format", "json", "--summary", "last.json"]
        with subprocess.Popen(command, cwd=workspace.folder, stderr=subprocess.PIPE, text=True) as process:
            try:
                next(line for line in process.stderr if message in json.loads(line)["msg"])
            finally:
                process.send_signal(signal.SIGTERM)
            assert json.loads(process.stderr.readlines()[-1])["msg"] == "stopped"
        assert process.returncode == 0
        return json.loads((workspace.folder / "last.json").read_text())["status"]

    assert schedule_until("1 new row") == "interrupted"
    assert schedule_until("run ended") == "published"
    assert workspace.rows("select sum(amount) from gold.chargeback") == [("7.10",)]
