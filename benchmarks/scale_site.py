"""An installation of errpara for one measurement: a scratch PostgreSQL database and processes."""

import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import django

from benchmarks.scratch import scratch

PROGRAM = [sys.executable, "-m", "errpara"]
START_SECONDS = 120


class Server(NamedTuple):
    url: str
    pid: int


class Site:
    def __init__(self, environment: dict[str, str]) -> None:
        self.environment = environment

    def process(self) -> ProcessPoolExecutor:
        """One process with Django set up, which keeps its connection between calls."""
        return ProcessPoolExecutor(1, get_context("spawn"), _set_up, (self.environment,))

    @contextmanager
    def serve(self) -> Iterator[Server]:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        command = [*PROGRAM, "serve", "--port", str(port)]
        with subprocess.Popen(command, env=self.environment, stdout=subprocess.DEVNULL) as server:
            try:
                _wait_for(port, server)
                yield Server(f"http://127.0.0.1:{port}", server.pid)
            finally:
                server.terminate()


@contextmanager
def scratch_site(**variables: str) -> Iterator[Site]:
    if not (given := os.environ.get("DATABASE_URL", "")).startswith("postgres"):
        sys.exit("Set DATABASE_URL to a PostgreSQL server on which a database may be created.")
    with scratch(given) as environment:
        environment |= {"DJANGO_SETTINGS_MODULE": "errpara.settings", **variables}
        subprocess.run([*PROGRAM, "migrate", "-v", "0"], env=environment, check=True)
        yield Site(environment)


def peak_megabytes(pid: int) -> float:
    """The most that a running process has had resident, as Linux tells it."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6


def cpu_seconds(pid: int) -> float:
    """Of a process's first thread; 0 if it is on another machine."""
    with suppress(FileNotFoundError):
        return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9
    return 0.0


def against(ratio: float, target: float) -> str:
    return f"{ratio:6.2f}x {'meets' if ratio <= target else 'MISSES'} {target:g}"


def _set_up(environment: dict[str, str]) -> None:
    os.environ.update(environment)
    django.setup()


def _wait_for(port: int, server: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.2)
    sys.exit("The web server did not start.")
