"""A home and a database that last for one measurement."""

import os
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

import psycopg2

Environment = dict[str, str]


def execute(url: str, sql: str) -> list[Any]:
    with closing(psycopg2.connect(url)) as connection:
        connection.autocommit = True
        cursor = connection.cursor()
        cursor.execute(sql)
        return list(cursor) if cursor.description else []


@contextmanager
def scratch(server_url: str) -> Iterator[Environment]:
    """A new home, and a new database on the PostgreSQL at `server_url`, or else in SQLite."""
    with ExitStack() as stack:
        home, url = stack.enter_context(TemporaryDirectory()), ""
        if server_url:
            name = f"errpara_scratch_{secrets.token_hex(4)}"
            execute(server_url, f"CREATE DATABASE {name} TEMPLATE template0 ENCODING 'UTF8'")
            stack.callback(execute, server_url, f"DROP DATABASE {name} WITH (FORCE)")
            url = urlsplit(server_url)._replace(path=f"/{name}").geturl()
        # With a broker named, `serve` starts no child; the web process never talks to it.
        broker = "memory://" if url else ""
        yield {**os.environ, "DATABASE_URL": url, "REDIS_URL": broker, "ERRPARA_HOME": home}
