"""A throwaway PostgreSQL server on loopback that logs every statement."""

import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def program(name: str) -> str:
    # Debian keeps the server's programs off the PATH.
    folders = [*map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)), os.environ["PATH"]]
    found = shutil.which(name, path=os.pathsep.join(folders))
    if found is None:
        raise FileNotFoundError(f"PostgreSQL's {name} is not installed")
    return found


@dataclass(frozen=True)
class Postgres:
    port: int

    def client(self, name: str, user: str, *arguments: str, script: str = "") -> None:
        command = [program(name), "-h", "127.0.0.1", "-p", str(self.port), "-U", user, *arguments, "postgres"]
        subprocess.run(command, input=script, text=True, capture_output=True, check=True)


@contextmanager
def running(log_folder: Path, settings: dict[str, str]) -> Iterator[Postgres]:
    """Starts a server, and copies its logs into log_folder once it has stopped."""
    owner = "nobody" if os.geteuid() == 0 else None  # The server refuses to run as root.
    with tempfile.TemporaryDirectory() as home:
        if owner:
            shutil.chown(home, owner)

        def as_owner(name: str, *arguments: str) -> None:
            command = [program(name), "-D", f"{home}/data", *arguments]
            subprocess.run(command, user=owner, cwd=home, stdout=subprocess.DEVNULL, check=True)

        server = Postgres(free_port())
        as_owner("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        always = {
            "port": str(server.port),
            "listen_addresses": "127.0.0.1",
            "unix_socket_directories": "",
            "logging_collector": "on",
            "log_destination": "csvlog,jsonlog",
        }
        with open(f"{home}/data/postgresql.conf", "a") as conf:
            conf.writelines(f"{key} = '{value}'\n" for key, value in (always | settings).items())
        as_owner("pg_ctl", "-w", "-l", f"{home}/server.out", "start")
        try:
            yield server
        finally:
            as_owner("pg_ctl", "-w", "stop")
            shutil.copytree(f"{home}/data/log", log_folder)
