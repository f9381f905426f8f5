"""Tributary's night in Airflow 3: a task per region, and then the group."""

import os
import shlex
from datetime import timedelta

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, CronTriggerTimetable, TriggerRule

PROGRAM = os.environ.get("TRIBUTARY_PROGRAM", "tributary")
CONFIG = os.environ.get("TRIBUTARY_CONFIG", "/var/lib/tributary/tributary.yaml")
REGIONS = os.environ.get("TRIBUTARY_REGIONS", "eu uk tr").split()
RETRIES = int(os.environ.get("TRIBUTARY_RETRIES", "1"))


def stage(task_id: str, *scope: str, after: TriggerRule = TriggerRule.ALL_SUCCESS) -> BashOperator:
    # No --as-of: running an old night again would take back the fixed costs of the days since.
    command = [PROGRAM, "run", "--config", CONFIG, *scope]
    return BashOperator(
        task_id=task_id,
        # Add queue=task_id to keep each region's task, and its credentials, on its own workers.
        bash_command="exec " + shlex.join(command),
        trigger_rule=after,
        retries=RETRIES,
        retry_delay=timedelta(minutes=15),
        execution_timeout=timedelta(hours=4),
        do_xcom_push=False,  # The last line of output may quote a region's rows.
    )


with DAG(
    "tributary",
    schedule=CronTriggerTimetable("30 2 * * *", timezone="UTC"),
    catchup=False,  # One run reads all that is new.
    max_active_runs=1,
    doc_md=__doc__,
) as dag:
    regions = [stage(f"region_{name}", "--region", name) for name in REGIONS]
    # A region that failed is shown as stale, and doesn't hold up the others' figures.
    group = stage("group", "--group", after=TriggerRule.ALL_DONE)
    group.set_upstream(regions)
    # Airflow judges a run by its last tasks, so one must depend on all of them.
    EmptyOperator(task_id="all_well").set_upstream([*regions, group])
