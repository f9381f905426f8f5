"""Throwaway emulators of Google Cloud Storage and Azure Blob Storage, on loopback."""

import base64
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from azure.storage.blob import BlobServiceClient
from postgres_server import free_port
from seaweed_server import PATIENCE, is_listening

TOOLS = Path(__file__).parent.parent / ".tools"
Store = dict[str, object]  # A lake's `location` and `storage`.


@contextmanager
def serving(port: int, command: list[str], environment: dict[str, str]) -> Iterator[None]:
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, env=os.environ | environment, stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + PATIENCE
            while not is_listening(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"{command[0]} did not start:\n{log.read().decode()}")
                time.sleep(0.1)
            yield
        finally:
            process.kill()
            process.wait()


@contextmanager
def gcs() -> Iterator[Store]:
    port = free_port()
    with tempfile.TemporaryDirectory() as seed:
        (Path(seed) / "lakes").mkdir()
        options = (
            f"-scheme http -backend memory -host 127.0.0.1 -port {port} -public-host 127.0.0.1:{port} -data"
        )
        with serving(port, [str(TOOLS / "fake-gcs-server"), *options.split(), seed], {}):
            storage = {
                "gcs.endpoint": f"http://127.0.0.1:{port}/storage/v1/",
                "gcs.no-auth": "true",
                "gcs.usejsonapi": "true",
            }
            yield {"location": "gs://lakes/tributary", "storage": storage}


@contextmanager
def azure() -> Iterator[Store]:
    port, key = free_port(), base64.b64encode(b"test-key").decode()
    options = f"--blobHost 127.0.0.1 --blobPort {port} --inMemoryPersistence"
    options += " --disableTelemetry --skipApiVersionCheck --silent"
    program = TOOLS / "azurite" / "node_modules" / ".bin" / "azurite-blob"
    with serving(port, [str(program), *options.split()], {"AZURITE_ACCOUNTS": f"test:{key}"}):
        credential = {"account_name": "test", "account_key": key}
        BlobServiceClient(f"http://127.0.0.1:{port}/test", credential).create_container("lakes")
        storage = {
            "adls.auth.shared-key.account.name": "test",
            "adls.auth.shared-key.account.key": key,
            "adls.endpoint": f"127.0.0.1:{port}",
            "adls.protocol": "http",
        }
        yield {"location": "abfs://lakes@test.dfs.core.windows.net/tributary", "storage": storage}
