"""A throwaway Spark Thrift server with Iceberg on loopback, which Databricks' driver can use."""

import os
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from postgres_server import free_port
from seaweed_server import is_listening
from trino_server import HOME as TRINO_HOME
from trino_server import PATIENCE
from trino_server import PREFIX as TRINO_PREFIX

PREFIX = Path(__file__).parent.parent / ".tools" / "spark"

# These tests are short and their tables small, so compiling would cost more than it saves.
SETTINGS = {
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Duser.timezone=UTC",
    "spark.ui.enabled": "false",
    "spark.log.level": "WARN",
    "spark.sql.iceberg.vectorization.enabled": "false",  # It can't read PyIceberg's booleans.
    "spark.sql.shuffle.partitions": "1",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.hive.thriftServer.singleSession": "true",
    "spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
}

# In Thrift's binary protocol: the end of the call's name, then its number and the header of its one argument.
OPEN_SESSION, HEADER = b"OpenSession", 4 + 3
# Field 1, a 32-bit integer: HIVE_CLI_SERVICE_PROTOCOL_V10.
HIVE_PROTOCOL = b"\x08\x00\x01\x00\x00\x00\x09"


class Relay(ThreadingHTTPServer):
    """Carries the driver's calls to Spark's socket, as Spark's own HTTP port can't keep to loopback."""

    def __init__(self, port: int) -> None:
        super().__init__(("127.0.0.1", 0), RelayHandler)
        self.lock = threading.Lock()
        self.spark = socket.create_connection(("127.0.0.1", port)).makefile("rwb")
        # SASL: start, then a user and a password, which Spark accepts whatever they are.
        self.send(b"PLAIN", status=b"\x01")
        self.send(b"\0test\0test", status=b"\x02")
        self.spark.read(1)
        self.receive()

    def send(self, frame: bytes, status: bytes = b"") -> None:
        self.spark.write(status + len(frame).to_bytes(4) + frame)
        self.spark.flush()

    def receive(self) -> bytes:
        return self.spark.read(int.from_bytes(self.spark.read(4)))


class RelayHandler(BaseHTTPRequestHandler):
    server: Relay

    def do_POST(self) -> None:
        call = self.rfile.read(int(self.headers["Content-Length"]))
        if call[8:].startswith(OPEN_SESSION):  # The driver names a protocol that only Databricks knows.
            call = call[: 8 + len(OPEN_SESSION) + HEADER] + HIVE_PROTOCOL + b"\0\0"
        with self.server.lock:
            self.server.send(call)
            reply = self.server.receive()
        self.send_response(200)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextmanager
def running(log_file: Path, settings: dict[str, str]) -> Iterator[str]:
    """Starts a server with more settings, such as a catalog's, and yields the address for the driver."""
    home = next(PREFIX.glob("lib/python*/site-packages/pyspark"), None)
    if home is None:
        raise FileNotFoundError(f"Spark is not in {PREFIX}; 'make interop' installs it")
    jars = [*PREFIX.glob("iceberg/*.jar"), *TRINO_HOME.glob("plugin/iceberg/postgresql-*.jar")]
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        command = [f"{home}/bin/spark-submit", "--master", "local[2]", "--driver-memory", "2g"]
        command += ["--driver-class-path", os.pathsep.join(map(str, jars))]
        for key, value in (SETTINGS | settings).items():
            command += ["--conf", f"{key}={value}"]
        command += ["--class", "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2", "spark-internal"]
        for hive in ["server2.thrift.bind.host=127.0.0.1", f"server2.thrift.port={port}"]:
            command += ["--hiveconf", f"hive.{hive}"]
        command += ["--hiveconf", f"hive.exec.scratchdir={folder}/scratch"]
        environment = os.environ | {
            "SPARK_HOME": str(home),
            "SPARK_LOCAL_IP": "127.0.0.1",
            "JAVA_HOME": f"{TRINO_PREFIX}/lib/jvm",
        }
        with log_file.open("w") as log:
            process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + PATIENCE
            while not is_listening(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"Spark did not start:\n{log_file.read_text()[-4000:]}")
                time.sleep(0.2)
            with Relay(port) as relay:
                threading.Thread(target=relay.serve_forever, daemon=True).start()
                yield f"http://127.0.0.1:{relay.server_port}"
                relay.shutdown()
        finally:
            process.kill()  # The script has become the JVM.
            process.wait()
