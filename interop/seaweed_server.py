"""A throwaway SeaweedFS on loopback: an S3 store, and an Iceberg REST catalog over it.

Its catalog loses commits that race, so give each table one writer at a time.
"""

import json
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

WEED = Path(__file__).parent.parent / ".tools" / "seaweed" / "bin" / "weed"
PATIENCE = 120  # Seconds.
ACCESS_KEY, SECRET_KEY, REGION = "test-key", "test-secret", "us-east-1"
BUCKET = "warehouse"  # The catalog's. It takes only paths that look like a table's.
PLAIN_BUCKET = "files"


@dataclass(frozen=True)
class Seaweed:
    s3_url: str
    catalog_url: str

    def storage(self) -> dict[str, str]:
        """Iceberg's properties for the store."""
        return {
            "s3.endpoint": self.s3_url,
            "s3.region": REGION,
            "s3.access-key-id": ACCESS_KEY,
            "s3.secret-access-key": SECRET_KEY,
        }

    def endpoint(self) -> dict[str, object]:
        """The catalog, as tributary.yaml describes it."""
        return {
            "type": "rest",
            "uri": self.catalog_url,
            "warehouse": f"s3://{BUCKET}",
            "prefix": BUCKET,
            "storage": self.storage(),
        }

    def trino_storage(self) -> dict[str, str]:
        return {
            "fs.native-s3.enabled": "true",
            "s3.endpoint": self.s3_url,
            "s3.region": REGION,
            "s3.path-style-access": "true",
            "s3.aws-access-key": ACCESS_KEY,
            "s3.aws-secret-key": SECRET_KEY,
        }

    def trino_catalog(self) -> dict[str, str]:
        return self.trino_storage() | {
            "connector.name": "iceberg",
            "iceberg.catalog.type": "rest",
            "iceberg.rest-catalog.uri": self.catalog_url,
            "iceberg.rest-catalog.warehouse": f"s3://{BUCKET}",
        }


def free_ports(names: list[str]) -> dict[str, int]:
    with ExitStack() as held:  # All at once, so that they differ.
        probes = {name: held.enter_context(socket.create_server(("127.0.0.1", 0))) for name in names}
        return {name: probe.getsockname()[1] for name, probe in probes.items()}


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running() -> Iterator[Seaweed]:
    """Starts a server with both buckets."""
    if not WEED.exists():
        raise FileNotFoundError(f"SeaweedFS is not at {WEED}; 'make interop' installs it")
    parts = ["master", "volume", "filer", "s3"]
    ports = free_ports(
        [f"{part}.port{kind}" for part in parts for kind in ("", ".grpc")] + ["s3.port.iceberg"]
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        identity = {
            "name": "test",
            "credentials": [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}],
            "actions": ["Admin", "Read", "Write", "List", "Tagging"],
        }
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        options = ports | {
            "dir": folder,
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 256,
            "volume.max": 50,
            "s3": "true",
            "s3.config": folder / "s3.json",
            "filer.localSocket": folder / "filer.sock",
            "s3.localSocket": folder / "s3.sock",
        }
        command = [str(WEED), "server", *(f"-{key}={value}" for key, value in options.items())]
        with (folder / "log").open("w") as log:
            process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=subprocess.STDOUT)
        try:
            deadline = time.monotonic() + PATIENCE
            while not all(map(is_listening, ports.values())):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"SeaweedFS did not start:\n{(folder / 'log').read_text()[-4000:]}")
                time.sleep(0.2)
            subprocess.run(
                [WEED, "shell", f"-master=127.0.0.1:{ports['master.port']}.{ports['master.port.grpc']}"],
                input=f"s3tables.bucket -create -name {BUCKET} -account 000000000000\n"
                f"s3.bucket.create -name {PLAIN_BUCKET}\n",
                cwd=folder,
                text=True,
                capture_output=True,
                check=True,
                timeout=PATIENCE,
            )
            yield Seaweed(
                f"http://127.0.0.1:{ports['s3.port']}", f"http://127.0.0.1:{ports['s3.port.iceberg']}"
            )
        finally:
            process.kill()
            process.wait()
