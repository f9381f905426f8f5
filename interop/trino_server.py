"""A throwaway Trino server on loopback, and the events that it reports."""

import json
import os
import queue
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from postgres_server import free_port

Json = dict[str, Any]
Settings = dict[str, str]

PREFIX = Path(__file__).parent.parent / ".tools" / "trino"
HOME = PREFIX / "opt" / "trino-server"
PROBE = "probe"  # The catalog and the user of the statements that tell whether a server is ready.
PATIENCE = 300  # Seconds, for a start or a statement on a busy machine.

# These tests are short, so compiling hot code a second time would only cost.
JVM_OPTIONS = ["-server", "-Xmx3G", "-XX:TieredStopAtLevel=1", "-Djdk.attach.allowAttachSelf=true"]

WITHOUT_PROXY = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class TrinoError(Exception):
    """The server refused a statement."""


def fetch(url: str, body: bytes | None = None, headers: Settings | None = None) -> Json:
    with WITHOUT_PROXY.open(urllib.request.Request(url, body, headers or {}), timeout=PATIENCE) as response:
        page: Json = json.load(response)
        return page


class EventListener(ThreadingHTTPServer):
    """Receives an event for each statement that completes."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), EventHandler)
        self.events: dict[str, queue.SimpleQueue[Json]] = {}

    def mailbox(self, query_id: str) -> queue.SimpleQueue[Json]:
        return self.events.setdefault(query_id, queue.SimpleQueue())


class EventHandler(BaseHTTPRequestHandler):
    server: EventListener

    def do_POST(self) -> None:
        event = json.loads(self.body())
        self.server.mailbox(event["metadata"]["queryId"]).put(event)
        self.send_response(200)
        self.end_headers()

    def body(self) -> bytes:
        if length := self.headers["Content-Length"]:
            return self.rfile.read(int(length))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size))
            self.rfile.readline()
        self.rfile.readline()
        return b"".join(chunks)

    def log_message(self, format: str, *args: Any) -> None:
        pass


@dataclass(frozen=True)
class Result:
    columns: list[str]
    rows: list[list[Any]]
    event: Json


@dataclass(frozen=True)
class Trino:
    url: str
    listener: EventListener

    def run(self, sql: str, catalog: str = "", schema: str = "", user: str = "test") -> Result:
        headers = {"X-Trino-User": user, "X-Trino-Catalog": catalog, "X-Trino-Schema": schema}
        page = fetch(f"{self.url}/v1/statement", sql.encode(), {k: v for k, v in headers.items() if v})
        rows = page.get("data", [])
        while "nextUri" in page:
            page = fetch(page["nextUri"])
            rows += page.get("data", [])
        if "error" in page:
            raise TrinoError(f"{page['error']['message']}\n{sql}")
        event = self.listener.mailbox(page["id"]).get(timeout=PATIENCE)
        del self.listener.events[page["id"]]
        return Result([column["name"] for column in page.get("columns", [])], rows, event)

    def is_ready(self) -> bool:
        """A server has started some seconds before it finds itself among its catalogs' nodes."""
        try:
            if fetch(f"{self.url}/v1/info")["starting"]:
                return False
            return bool(self.run(f"select max(name) from {PROBE}.tiny.region", user=PROBE).rows)
        except (OSError, TrinoError):
            return False


def configure(folder: Path, port: int, listeners: list[Settings], catalogs: dict[str, Settings]) -> None:
    # Loading all the plugins would double the time to start.
    (folder / "plugin").mkdir()
    for plugin in {"http-event-listener", *(settings["connector.name"] for settings in catalogs.values())}:
        (folder / "plugin" / plugin).symlink_to(HOME / "plugin" / plugin)
    files = {
        "node": {
            "node.environment": "test",
            "node.bind-ip": "127.0.0.1",
            "node.internal-address": "127.0.0.1",
            "plugin.dir": str(folder / "plugin"),
        },
        "config": {
            "coordinator": "true",
            "node-scheduler.include-coordinator": "true",
            "http-server.http.port": str(port),
            "discovery.uri": f"http://127.0.0.1:{port}",
            "event-listener.config-files": ",".join(
                f"{folder}/etc/listener-{number}.properties" for number in range(len(listeners))
            ),
        },
    } | {f"catalog/{name}": settings for name, settings in catalogs.items()}
    for number, listener in enumerate(listeners):
        files[f"listener-{number}"] = {"event-listener.name": "http"} | {
            f"http-event-listener.{key}": value
            for key, value in {"log-completed": "true", **listener}.items()
        }
    (folder / "etc" / "catalog").mkdir(parents=True)
    (folder / "etc" / "jvm.config").write_text("\n".join([*JVM_OPTIONS, "-Duser.timezone=UTC"]))
    for name, settings in files.items():
        lines = (f"{key}={value}\n" for key, value in settings.items())
        (folder / "etc" / f"{name}.properties").write_text("".join(lines))


@contextmanager
def running(catalogs: dict[str, Settings], *more_listeners: Settings) -> Iterator[Trino]:
    """Starts a server with the given catalogs and HTTP event listeners, each described by its properties."""
    if not HOME.exists():
        raise FileNotFoundError(f"Trino is not in {PREFIX}; 'make interop' installs it")
    with tempfile.TemporaryDirectory() as name, EventListener() as listener:
        folder, port = Path(name), free_port()
        ours = {"connect-ingest-uri": f"http://127.0.0.1:{listener.server_port}/"}
        configure(folder, port, [ours, *more_listeners], catalogs | {PROBE: {"connector.name": "tpch"}})
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        launch = [sys.executable, f"{HOME}/bin/launcher.py", "run"]
        launch += ["--etc-dir", f"{folder}/etc", "--data-dir", f"{folder}/data"]
        environment = os.environ | {"PATH": f"{PREFIX}/lib/jvm/bin{os.pathsep}{os.environ['PATH']}"}
        with (folder / "log").open("w") as log:
            process = subprocess.Popen(launch, env=environment, stdout=log, stderr=subprocess.STDOUT)
        try:
            server, deadline = Trino(f"http://127.0.0.1:{port}", listener), time.monotonic() + PATIENCE
            while not server.is_ready():
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"Trino did not start:\n{(folder / 'log').read_text()[-4000:]}")
                time.sleep(0.2)
            yield server
        finally:
            process.kill()  # The launcher has become the JVM, and nothing in it is worth saving.
            process.wait()
            listener.shutdown()
