"""A real Trino works on a REST catalog through the proxy, and OPA itself runs the bundle."""

import base64
import json
import re
import subprocess
import time
import urllib.error
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
import seaweed_server
import trino_server
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.exceptions import ForbiddenError
from trino_server import TrinoError, fetch
from workspace import BINARY, Workspace

OPA = Path(__file__).parent.parent / ".tools" / "opa" / "bin" / "opa"
KEY = Ed25519PrivateKey.generate()
ISSUER = "https://login.example.com"

CONTRACT = {
    "apiVersion": "v3.1.0",
    "kind": "DataContract",
    "id": "shop",
    "version": "1.0.0",
    "status": "active",
    "servers": [{"server": "lakehouse", "type": "custom", "schema": "shop"}],
    "schema": [
        {
            "name": name,
            "properties": properties,
            "customProperties": [{"property": "dataClass", "value": data_class}],
        }
        for name, data_class, properties in [
            ("orders", "row-level", [{"name": "email", "classification": "pii"}, {"name": "net"}]),
            ("sales", "aggregate", [{"name": "net"}]),
        ]
    ],
    "customProperties": [
        {"property": "writerPrincipal", "value": "north_etl"},
        {"property": "readerPrincipals", "value": ["south_etl"]},
    ],
}


def encoded(value):
    raw = value if isinstance(value, bytes) else json.dumps(value).encode()
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


def token(principal):
    claims = {"iss": ISSUER, "aud": "lakehouse", "sub": principal, "exp": int(time.time()) + 86400}
    signed = f"{encoded({'alg': 'EdDSA'})}.{encoded(claims)}"
    return f"{signed}.{encoded(KEY.sign(signed.encode()))}"


def workspace_in(folder, catalog):
    key = {"kty": "OKP", "crv": "Ed25519", "x": encoded(KEY.public_key().public_bytes_raw())}
    configuration = {
        "currency": "EUR",
        "contracts": "shop.json",
        "catalogs": {"lakehouse": catalog},
        "policy": {
            "group": "finance",
            "verifiers": "verifier",
            "tokens": {"issuer": ISSUER, "audience": "lakehouse", "jwks_file": "keys.json"},
        },
    }
    files = {"keys.json": {"keys": [key]}, "shop.json": CONTRACT, "tributary.yaml": configuration}
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    return Workspace(folder)


@contextmanager
def serving(workspace, command):
    arguments = [BINARY, "policy", command, "--listen", "127.0.0.1:0"]
    log = workspace.folder / f"{command}.log"
    with log.open("w") as out, subprocess.Popen(arguments, cwd=workspace.folder, stderr=out) as process:
        try:
            while not (url := re.search(r"http://[\d.:]+(?=,)", log.read_text())):
                assert process.poll() is None, log.read_text()
                time.sleep(0.1)
            yield url[0]
        finally:
            process.kill()


@dataclass
class Guarded:
    """Trino has one catalog for each principal, with that principal's token."""

    trino: trino_server.Trino
    url: str
    storage: dict
    log: Path  # The proxy's.

    def rows(self, principal, sql):
        return self.trino.run(sql, catalog=principal, schema="shop", user=principal).rows

    def orders(self, principal):
        catalog = RestCatalog("lakehouse", uri=self.url, token=token(principal), **self.storage)
        return catalog.load_table("shop.orders")


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    with ExitStack() as servers:
        seaweed = servers.enter_context(seaweed_server.running())
        workspace = workspace_in(tmp_path_factory.mktemp("guarded"), seaweed.endpoint())
        url = servers.enter_context(serving(workspace, "proxy"))
        catalogs = {
            principal: seaweed.trino_catalog()
            | {
                "iceberg.rest-catalog.uri": url,
                "iceberg.rest-catalog.security": "OAUTH2",
                "iceberg.rest-catalog.oauth2.token": token(principal),
            }
            for principal in ("north_etl", "south_etl", "finance")
        }
        trino = servers.enter_context(trino_server.running(catalogs))
        house = Guarded(trino, url, seaweed.storage(), workspace.folder / "proxy.log")
        house.rows("north_etl", "create schema shop")
        for table, query in [
            ("orders", "select 'ada@example.com' as email, 10 as net"),
            ("sales", "select sum(net) as net from orders"),
        ]:
            location = f"s3://{seaweed_server.BUCKET}/shop/{table}"
            house.rows("north_etl", f"create table {table} with (location = '{location}') as {query}")
        yield house


def test_the_writer_commits_and_a_second_principal_does_not(guarded):
    guarded.rows("north_etl", "insert into orders values ('bob@example.com', 20)")
    before = guarded.orders("north_etl").metadata_location
    for statement in [
        "insert into orders values ('eve@example.com', 1000)",
        "delete from orders",
        "alter table orders rename column net to gross",
        "drop table orders",
    ]:
        refusals = guarded.log.read_text().count("its writer is north_etl")
        with pytest.raises(TrinoError):
            guarded.rows("south_etl", statement)
        assert guarded.log.read_text().count("its writer is north_etl") > refusals, statement
    assert guarded.orders("north_etl").metadata_location == before
    assert guarded.rows("south_etl", "select net from orders where net in (20, 1000)") == [[20]]


def test_only_the_verifier_moves_the_tag(guarded):
    def tag(principal):
        table = guarded.orders(principal)
        table.manage_snapshots().create_tag(table.current_snapshot().snapshot_id, "verified").commit()

    tag("verifier")
    total = "select sum(net) from orders for version as of 'verified'"
    verified = guarded.rows("south_etl", total)
    guarded.rows("north_etl", "insert into orders values ('cem@example.com', 5)")
    with pytest.raises(ForbiddenError, match="only its region's verifier"):
        tag("north_etl")
    assert guarded.rows("south_etl", total) == verified
    tag("verifier")
    assert guarded.rows("south_etl", total) == [[verified[0][0] + 5]]


def test_the_group_neither_sees_nor_lists_a_row_level_table(guarded):
    assert guarded.rows("south_etl", "show tables") == [["orders"], ["sales"]]
    assert guarded.rows("finance", "show tables") == [["sales"]]
    assert guarded.rows("finance", "select net from sales") == [[10]]
    assert guarded.rows("finance", 'select count(*) from "sales$files"') == [[1]]
    columns = "select distinct table_name from information_schema.columns where table_schema = 'shop'"
    assert guarded.rows("finance", columns) == [["sales"]]
    for table in ["orders", '"orders$files"', '"orders$partitions"']:
        with pytest.raises(TrinoError, match="does not exist"):
            guarded.rows("finance", f"select * from {table}")


def test_no_token_no_catalog(guarded):
    with pytest.raises(urllib.error.HTTPError, match="401"):
        fetch(f"{guarded.url}/v1/namespaces")


def table(name):
    return {"table": {"catalogName": "lakehouse", "schemaName": "shop", "tableName": name}}


def from_trino(user, operation, **action):
    return {
        "context": {"identity": {"user": user, "groups": []}},
        "action": {"operation": operation} | action,
    }


def from_polaris(principal, action):
    parents = [{"type": "CATALOG", "name": "lakehouse"}, {"type": "NAMESPACE", "name": "shop"}]
    target = {"type": "TABLE_LIKE", "name": "orders", "parents": parents}
    return {"actor": {"principal": principal}, "action": action, "resource": {"targets": [target]}}


# Trino 434 has no OPA plugin, so these are the requests that later versions document.
REQUESTS = [
    ("trino/allow", from_trino("north_etl", "InsertIntoTable", resource=table("orders")), True),
    ("trino/allow", from_trino("south_etl", "InsertIntoTable", resource=table("orders")), False),
    ("trino/allow", from_trino("finance", "SelectFromColumns", resource=table("sales$files")), True),
    ("trino/allow", from_trino("finance", "SelectFromColumns", resource=table("orders$files")), False),
    ("trino/allow", from_trino("finance", "ExecuteQuery"), True),
    ("trino/allow", from_trino("stranger", "ExecuteQuery"), False),
    (
        "trino/batch",
        from_trino("finance", "FilterTables", filterResources=[table("orders"), table("sales")]),
        [1],
    ),
    ("polaris/authz", from_polaris("north_etl", "ADD_TABLE_SNAPSHOT"), True),
    ("polaris/authz", from_polaris("south_etl", "ADD_TABLE_SNAPSHOT"), False),
    ("polaris/authz", from_polaris("finance", "LOAD_TABLE"), False),
]


def test_opa_passes_the_bundles_tests_and_answers_as_we_do(tmp_path):
    workspace = workspace_in(tmp_path, {"type": "files", "path": "."})
    workspace.tributary("policy", "bundle")

    def opa(*arguments, stdin=None):
        done = subprocess.run([OPA, *arguments], cwd=tmp_path, input=stdin, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    opa("check", "--strict", "--bundle", "bundle.tar.gz")
    assert opa("test", "--bundle", "bundle.tar.gz").startswith("PASS")
    with serving(workspace, "serve") as url:
        for path, request, expected in REQUESTS:
            ours = fetch(f"{url}/v1/data/{path}", json.dumps({"input": request}).encode())["result"]
            query = ["--bundle", "bundle.tar.gz", "--format", "raw", f"data.{path.replace('/', '.')}"]
            theirs = json.loads(opa("eval", "--stdin-input", *query, stdin=json.dumps(request)))
            if path == "polaris/authz":
                ours, theirs = ours["allow"], theirs["allow"]
            assert ours == theirs == expected, request
