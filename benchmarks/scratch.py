"""An installation of errpara that lasts for one measurement: a home, a database and processes."""

import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import django
import psycopg2

from errpara.core.home import models_folder

ERRPARA = [sys.executable, "-m", "errpara"]
START_SECONDS = 120

Command = Sequence[str | Path]


class Server(NamedTuple):
    port: int
    pid: int

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"


@dataclass
class Site:
    """Runs commands and functions in a scratch home. The commands are a peer's, if one is named."""

    home: Path
    environment: dict[str, str]
    program: Command = tuple(ERRPARA)

    @property
    def database_url(self) -> str:
        return self.environment["DATABASE_URL"]

    def changed(self, **variables: str) -> "Site":
        return Site(self.home, self.environment | variables, self.program)

    def run(self, *arguments: str | Path) -> str:
        """Run a command to its end, and return what it printed."""
        return subprocess.check_output([*self.program, *arguments], env=self.environment, text=True)

    @contextmanager
    def start(self, *arguments: str | Path, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
        """Run a command in the background, with options for Popen."""
        command, options = [*self.program, *arguments], {"stdout": subprocess.DEVNULL} | options
        with subprocess.Popen(command, env=self.environment, **options) as process:
            try:
                yield process
            finally:
                process.terminate()

    @contextmanager
    def serving(self, *arguments: str, **options: Any) -> Iterator[Server]:
        """Start a command that takes `--port`, and wait until it listens."""
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        with self.start(*arguments, f"--port={port}", **options) as server:
            _wait_for(port, server)
            yield Server(port, server.pid)

    @contextmanager
    def process(self) -> Iterator[Callable[..., Any]]:
        """Yield a way to call functions in one process, which has Django set up for this site."""
        with ProcessPoolExecutor(1, get_context("spawn"), _set_up, (self.environment,)) as pool:
            yield lambda function, *arguments: pool.submit(function, *arguments).result()

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Call a function in a process of its own."""
        with self.process() as call:
            return call(function, *arguments)


@contextmanager
def scratch_site(server_url: str = "", **variables: str) -> Iterator[Site]:
    """A new home, and an empty database: on the PostgreSQL at `server_url`, or else in SQLite."""
    with ExitStack() as stack:
        home, url = stack.enter_context(TemporaryDirectory()), ""
        if server_url:
            name = f"errpara_scratch_{secrets.token_hex(4)}"
            execute(server_url, f"CREATE DATABASE {name} TEMPLATE template0 ENCODING 'UTF8'")
            stack.callback(execute, server_url, f"DROP DATABASE {name} WITH (FORCE)")
            url = urlsplit(server_url)._replace(path=f"/{name}").geturl()
        own = {
            "DATABASE_URL": url,
            # With a broker named, `serve` starts no child; the web process never talks to it.
            "REDIS_URL": "memory://" if url else "",
            "ERRPARA_HOME": home,
            "ERRPARA_MODELS": str(models_folder()),
        }
        yield Site(Path(home), os.environ | own | variables)


def postgres_url() -> str:
    if not (url := os.environ.get("DATABASE_URL", "")).startswith("postgres"):
        sys.exit("Set DATABASE_URL to a PostgreSQL server on which a database may be created.")
    return url


def execute(url: str, sql: str) -> list[Any]:
    with closing(psycopg2.connect(url)) as connection:
        connection.autocommit = True
        cursor = connection.cursor()
        cursor.execute(sql)
        return list(cursor) if cursor.description else []


def _set_up(environment: dict[str, str]) -> None:
    os.environ.update(environment)
    django.setup()


def _wait_for(port: int, server: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.2)
    sys.exit(f"The web server did not start: {server.args!r}")
