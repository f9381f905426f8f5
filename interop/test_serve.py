"""The official MCP client, an OpenAPI validator and pyiceberg, against the demo's metric API."""

import asyncio
import json
import re
import subprocess
from contextlib import contextmanager
from decimal import ROUND_HALF_UP, Decimal
from urllib.parse import urlencode

import httpx2
import jsonschema
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from openapi_spec_validator import validate
from pyiceberg.catalog.sql import SqlCatalog
from workspace import BINARY, Workspace

TOKENS = {"group_finance": "a-token-for-group-finance", "stranger": "a-token-for-a-stranger"}
RATES = {"EUR": Decimal(1), "GBP": Decimal("1.1475"), "TRY": Decimal("0.0199")}
BRANDS = ["fjell", "kiez", "lodos", "solera", "thistle", "wren"]
BY_BRAND = {"metrics": ["net_revenue"], "by": ["sales.brand"]}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("serve"))
    workspace.tributary("demo", ".", "--statements", "300")
    with (workspace.folder / "tributary.yaml").open("a") as settings:
        settings.write(f"\nserve: {json.dumps({'tokens': TOKENS})}\n")
    return workspace


@contextmanager
def serving(workspace):
    command = [BINARY, "serve", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, cwd=workspace.folder, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield next(found[0] for line in process.stderr if (found := re.search(r"http://[\d.:]+", line)))
        finally:
            process.terminate()
    assert process.returncode == 0


@pytest.fixture(scope="module")
def url(demo):
    with serving(demo) as address:
        yield address


@pytest.fixture(scope="module")
def revenue(demo):
    """Each brand's net revenue, worked out without Tributary."""
    catalog = SqlCatalog("lakehouse", uri=f"sqlite:///{demo.folder}/lakehouse/catalog.db")
    rows = []
    for brand in BRANDS:
        table = catalog.load_table(f"{brand}.daily_sales")
        sales = table.scan(snapshot_id=table.refs()["verified"].snapshot_id).to_arrow().to_pylist()
        net = sum((sale["gross_amount"] - sale["refund_amount"]) * RATES[sale["currency"]] for sale in sales)
        rows.append([brand, str(net.quantize(Decimal("0.01"), ROUND_HALF_UP))])
    return rows


def headers(principal):
    return {"Authorization": f"Bearer {TOKENS[principal]}"}


async def converse(server, mode):
    """The client checks each result against its tool's output schema."""
    async with Client(server, mode=mode) as client:
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["list_metrics", "query_metrics"]
        listing = (await client.call_tool("list_metrics", {})).structured_content
        names = [metric["name"] for model in listing["models"] for metric in model["metrics"]]
        return names, await client.call_tool("query_metrics", BY_BRAND)


async def converse_over_http(url, principal, mode):
    async with httpx2.AsyncClient(headers=headers(principal), trust_env=False) as http:
        return await converse(streamable_http_client(f"{url}/mcp", http_client=http), mode)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("transport", ["http", "stdio"])
def test_an_assistant_lists_and_queries(demo, url, revenue, transport, mode):
    def talk(principal):
        if transport == "http":
            return asyncio.run(converse_over_http(url, principal, mode))
        arguments = ["serve", "--stdio", "--as", principal]
        server = StdioServerParameters(command=str(BINARY), args=arguments, cwd=demo.folder)
        return asyncio.run(converse(server, mode))

    names, answer = talk("group_finance")
    assert {"net_revenue", "warehouse_cost"} <= set(names)
    assert answer.structured_content["rows"] == revenue

    names, answer = talk("stranger")
    assert names == []
    assert answer.is_error
    assert "stranger may not" in answer.content[0].text


def test_the_description_is_valid_and_true(url, revenue):
    with httpx2.Client(base_url=url, headers=headers("group_finance"), trust_env=False) as http:
        description = http.get("/openapi.json").json()
        validate(description)
        schemas = description["components"]["schemas"]
        jsonschema.validate(http.get("/v1/metrics").json(), schemas["Listing"])
        query = BY_BRAND | {"where": [{"field": "sales.brand", "op": "in", "values": ["lodos", "wren"]}]}
        jsonschema.validate(query, schemas["Query"])
        answer = http.post("/v1/query", json=query).json()
        jsonschema.validate(answer, schemas["Answer"])
        assert answer["rows"] == [revenue[2], revenue[5]]

        table = http.get("/v1/query?" + urlencode(BY_BRAND, doseq=True), headers={"Accept": "text/csv"})
        assert [line.split(",") for line in table.text.splitlines()[1:]] == revenue
