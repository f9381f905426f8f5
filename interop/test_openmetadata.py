"""Pushes the demo and reads it back with OpenMetadata's official client.

The server is the stand-in, unless OPENMETADATA_TEST_URL and OPENMETADATA_TEST_TOKEN name another.
"""

import importlib.util
import os
import re
import subprocess
import uuid
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from workspace import Workspace

if importlib.util.find_spec("metadata") is None:
    pytest.skip("these run in the environment of requirements-openmetadata.txt", allow_module_level=True)

import data_diff
import jsonpatch
import requests
from metadata.ingestion.ometa import ometa_api

data_diff.disable_tracking()  # The client imports it.

OWN_SERVER = os.environ.get("OPENMETADATA_TEST_URL")


def model(path):
    module, _, name = path.rpartition(".")
    return getattr(importlib.import_module(f"metadata.generated.schema.{module}"), name)


Table = model("entity.data.table.Table")

# The official model of each request's body. A list is checked item by item.
MODELS = {
    r"/services/databaseServices": "api.services.createDatabaseService.CreateDatabaseServiceRequest",
    r"/services/pipelineServices": "api.services.createPipelineService.CreatePipelineServiceRequest",
    r"/databases/bulk": "api.data.createDatabase.CreateDatabaseRequest",
    r"/databaseSchemas/bulk": "api.data.createDatabaseSchema.CreateDatabaseSchemaRequest",
    r"/tables/bulk": "api.data.createTable.CreateTableRequest",
    r"/tables/[^/]+/joins": "entity.data.table.TableJoins",
    r"/lineage": "api.lineage.addLineage.AddLineageRequest",
    r"/metrics": "api.data.createMetric.CreateMetricRequest",
    r"/usage/table/[^/]+": "type.usageRequest.UsageRequest",
    r"/queries": "api.data.createQuery.CreateQueryRequest",
    r"/queryCostRecord": "api.data.createQueryCostRecord.CreateQueryCostRecordRequest",
    r"/metadata/types/[^/]+": "type.customProperty.CustomProperty",
    r"/dataContracts": "api.data.createDataContract.CreateDataContractRequest",
    r"/dataContracts/[^/]+/results": "entity.datacontract.dataContractResult.DataContractResult",
    r"/dataQuality/testDefinitions": "api.tests.createTestDefinition.CreateTestDefinitionRequest",
    r"/dataQuality/testCases": "api.tests.createTestCase.CreateTestCaseRequest",
    r"/dataQuality/testCases/testCaseResults/[^/]+": "api.tests.createTestCaseResult.CreateTestCaseResult",
    r"/pipelines": "api.data.createPipeline.CreatePipelineRequest",
    r"/pipelines/[^/]+/status": "entity.data.pipeline.PipelineStatus",
}


@dataclass
class Pushed:
    workspace: Workspace
    url: str
    client: object
    prefix: str  # Of every service that the test made.
    tables: dict  # By the name in gold, in lower case.

    def in_gold(self, fqn):
        return fqn.lower().removeprefix(self.prefix).replace("lakehouse.default.", "lakehouse.")

    def upstream(self, table):
        graph = self.client.get_lineage_by_id(Table, self.tables[table].id.root, up_depth=1, down_depth=0)
        names = {node["id"]: self.in_gold(node["fullyQualifiedName"]) for node in graph["nodes"]}
        return {names[edge["fromEntity"]]: edge["lineageDetails"] for edge in graph["upstreamEdges"]}

    def edge_path(self, source, target):
        return f"/lineage/table/{self.tables[source].id.root}/table/{self.tables[target].id.root}"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    if OWN_SERVER:
        yield OWN_SERVER.rstrip("/"), os.environ["OPENMETADATA_TEST_TOKEN"]
        return
    program = tmp_path_factory.mktemp("standin") / "serve"
    repository = Path(__file__).parent.parent
    subprocess.run(["go", "build", "-o", program, "./openmetadata/standin/serve"], cwd=repository, check=True)
    with subprocess.Popen([program], stdout=subprocess.PIPE, text=True) as process:
        yield process.stdout.readline().split()
        process.terminate()


def write_recent_join(folder):
    """The demo's days are too old for joins."""
    day = (datetime.now(UTC) - timedelta(days=1)).date()
    (folder / "shop.csv").write_text(
        f'{day} 10:00:00.000 UTC,"ayla","dwh",1,"[local]",65f1.1,1,"SELECT",{day} 10:00:00 UTC,'
        '3/1,0,LOG,00000,"duration: 9.0 ms  statement: select a.x from a join b on a.x = b.x"'
        ',,,,,,,,,"psql","client backend",,0\n'
    )
    (folder / "tributary.yaml").write_text(
        "currency: EUR\nsources: {shop: {engine: postgres, queries: shop.csv}}\n"
    )


def turn_push_on(workspace, url, prefix, sources, extra=""):
    services = ", ".join(f"{source}: {prefix}{source}" for source in sources)
    with (workspace.folder / "tributary.yaml").open("a") as settings:
        settings.write(
            f"\nopenmetadata:\n  url: {url}\n  token: ${{OPENMETADATA_TEST_TOKEN}}\n"
            f"  name: {prefix}own\n  services: {{{services}}}\n{extra}"
        )


@pytest.fixture(scope="module")
def pushed(server, tmp_path_factory):
    url, token = server
    prefix = f"test{uuid.uuid4().hex[:6]}_"
    connection = model("entity.services.connections.metadata.openMetadataConnection.OpenMetadataConnection")
    settings = {"hostPort": f"{url}/api", "authProvider": "openmetadata", "enableVersionValidation": False}
    client = ometa_api.OpenMetadata(
        connection.model_validate(settings | {"securityConfig": {"jwtToken": token}})
    )

    demo, shop = Workspace(tmp_path_factory.mktemp("demo")), Workspace(tmp_path_factory.mktemp("shop"))
    demo.tributary("demo", ".", "--statements", "3000")
    sources = [source for (source,) in demo.rows("select source from gold.source_freshness")] + ["lakehouse"]
    # Queries outlive their service, so a real server is sent none.
    turn_push_on(demo, url, prefix, sources, "" if OWN_SERVER else "  sql_regions: [eu]\n")
    write_recent_join(shop.folder)
    turn_push_on(shop, url, f"{prefix}shop_", ["shop"])

    def ours(collection):
        services = client.client.get(f"/services/{collection}?limit=1000")["data"]
        return [service for service in services if service["name"].startswith(prefix)]

    with pytest.MonkeyPatch.context() as environment:
        environment.setenv("OPENMETADATA_TEST_TOKEN", token)
        try:
            demo.tributary("run", "--as-of", "2026-03-31")
            shop.tributary("run")
            result = Pushed(demo, url, client, prefix, {})
            for service in ours("databaseServices"):
                for database in client.client.get(f"/databases?service={service['name']}&limit=100")["data"]:
                    within = {"database": database["fullyQualifiedName"]}
                    fields = ["columns", "tags", "extension", "lifeCycle"]
                    for table in client.list_all_entities(Table, fields=fields, params=within):
                        result.tables[result.in_gold(table.fullyQualifiedName.root)] = table
            yield result
        finally:
            for collection in ("databaseServices", "pipelineServices"):
                for service in ours(collection):
                    client.client.delete(
                        f"/services/{collection}/{service['id']}?hardDelete=true&recursive=true"
                    )


@pytest.mark.skipif(bool(OWN_SERVER), reason="only the stand-in records requests")
def test_every_body_fits_the_official_models(pushed):
    checked = Counter()
    for write in requests.get(f"{pushed.url}/writes").json():
        if write["method"] == "PATCH":  # The fixture has parsed the patched tables.
            jsonpatch.JsonPatch(write["body"])
        elif "body" in write:
            (route,) = [route for route in MODELS if re.fullmatch(route, write["path"])]
            for body in write["body"] if isinstance(write["body"], list) else [write["body"]]:
                parsed = model(MODELS[route]).model_validate(body)
                assert set(body) <= parsed.model_fields_set | {"schema"}, "a key that the model ignores"
                checked[route] += 1
    assert set(checked) == set(MODELS)


def test_lineage_reads_back_equal_to_gold(pushed):
    edges, mappings = set(), set()
    for target in pushed.tables:
        for source, details in (
            pushed.upstream(target).items() if not target.startswith(("own.", "shop_")) else []
        ):
            edges.add((source, target))
            for mapping in details.get("columnsLineage", []):
                to_column = pushed.in_gold(mapping["toColumn"])
                mappings.update((pushed.in_gold(column), to_column) for column in mapping["fromColumns"])
    assert edges == set(
        pushed.workspace.rows("select lower(from_table), lower(to_table) from gold.table_lineage")
    )
    assert mappings == set(
        pushed.workspace.rows(
            "select lower(from_table || '.' || from_column), lower(to_table || '.' || to_column)"
            " from gold.column_lineage where kind = 'direct'"
        )
    )
    assert any(source.split(".")[0] != target.split(".")[0] for source, target in edges)


def test_cost_usage_and_tags_read_back(pushed):
    rows = pushed.workspace.rows(
        """select lower(table_name), total_amount::decimal(20, 2), personal_columns[1], day, statements
        from gold.contract_status join gold.table_cost using (table_name) join (
            select table_name, day, sum(statements) as statements from gold.table_usage group by 1, 2
            qualify day = max(day) over (partition by table_name)
        ) using (table_name)
        where period = '2026-03' and len(personal_columns) > 0"""
    )
    assert rows
    for name, cost, personal, day, statements in rows:
        table = pushed.tables[name]
        assert f"{table.extension.root['tributaryMonthlyCost']:.2f}" == cost
        (column,) = [column for column in table.columns if column.name.root == personal]
        assert [tag.tagFQN.root for tag in column.tags] == ["PII.Sensitive"]
        usage = pushed.client.client.get(f"/usage/table/{table.id.root}?date={day}&days=1")["usage"]
        assert {entry["date"]: entry["dailyStats"]["count"] for entry in usage}[day] == int(statements)


def test_a_second_push_has_nothing_to_write(pushed):
    assert not re.search(r"^(create|update|retire)", pushed.workspace.tributary("push", "--dry-run"), re.M)


def test_manual_work_survives_a_repair(pushed):
    source, target = pushed.workspace.rows(
        "select lower(from_table), lower(to_table) from gold.column_lineage"
        " where kind = 'direct' order by all"
    )[0]
    found = pushed.upstream(target)[source]["columnsLineage"]
    by_hand = {
        "fromColumns": [pushed.tables[source].columns[-1].fullyQualifiedName.root],
        "toColumn": pushed.tables[target].columns[0].fullyQualifiedName.root,
        "function": "by hand",
    }
    rest = pushed.client.client
    edit = [{"op": "add", "path": "/columnsLineage", "value": [by_hand]}]
    rest.patch(pushed.edge_path(source, target), jsonpatch.JsonPatch(edit).to_string())
    describe = [{"op": "add", "path": "/description", "value": "Curated."}]
    rest.patch(f"/tables/{pushed.tables[target].id.root}", jsonpatch.JsonPatch(describe).to_string())
    ends = {"fromEntity": target, "toEntity": source}
    backwards = {end: {"id": pushed.tables[table].id.root, "type": "table"} for end, table in ends.items()}
    backwards["lineageDetails"] = {"source": "Manual"}
    request = model("api.lineage.addLineage.AddLineageRequest").model_validate({"edge": backwards})
    assert "error" not in pushed.client.add_lineage(request)

    pushed.workspace.tributary("push")
    assert pushed.upstream(target)[source]["columnsLineage"] == [by_hand, *found]
    assert pushed.upstream(source)[target]["source"] == "Manual"
    assert pushed.client.get_by_id(Table, pushed.tables[target].id).description.root == "Curated."
    rest.delete(pushed.edge_path(target, source))
