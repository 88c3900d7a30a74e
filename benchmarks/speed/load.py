"""Simulated workers who never pause. This needs only Django, so that Turkle can import it."""

import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from html import unescape
from http.client import HTTPConnection, HTTPException
from threading import Thread
from typing import NamedTuple
from urllib.parse import urlencode
from wsgiref.simple_server import WSGIRequestHandler, make_server

from django.core.signals import request_started
from django.core.wsgi import get_wsgi_application
from django.db import connection, reset_queries

ITEMS, SLOTS = 5, 3
CONTENT = {
    "before": "After a long debate, the council ",
    "span": "put off",
    "after": " the vote on the new bridge until the end of May.",
}
ANSWERS = {f"{item}-text": "postponed" for item in range(1, ITEMS + 1)}

FRAME = re.compile(r'<iframe src="([^"]+)"')
CSRF_FIELD = re.compile(r'name="(csrfmiddlewaretoken)" value="([^"]+)"')


class Refused(Exception):
    """The server failed, or led to a page without a HIT."""


class Entrance(NamedTuple):
    """The request that gives one worker a HIT."""

    method: str
    path: str
    cookies: dict[str, str]


@dataclass
class Tally:
    cycles: int = 0
    refused: int = 0
    seconds: list[float] = field(default_factory=list)  # of each request


class Browser:
    """One worker on one connection, with the site's static files already in their cache."""

    def __init__(self, port: int, entrance: Entrance) -> None:
        self._connection = HTTPConnection("127.0.0.1", port, timeout=120)
        self._entrance = entrance
        self._cookies = dict(entrance.cookies)
        self._form: tuple[str, dict[str, str]] | None = None

    def work(self, cycles: int) -> Tally:
        """Each cycle submits the HIT in view, and accepts and shows the next."""
        tally = Tally()
        self._connection.close()  # the server may have dropped it since the last round
        for _ in range(cycles):
            try:
                if not self._form:
                    self._open(self._entrance.method, self._entrance.path, {}, tally)
                assert self._form
                self._open("POST", *self._form, tally)
                tally.cycles += 1
            except (Refused, HTTPException, OSError):
                self._connection.close()
                tally.refused += 1
        return tally

    def _open(self, method: str, path: str, fields: dict[str, str], tally: Tally) -> None:
        self._form = None
        path, page = self._follow(method, path, fields, tally)
        if frame := FRAME.search(page):
            _, page = self._follow("GET", unescape(frame[1]), {}, tally)
        if not all(f'name="{name}"' in page for name in ANSWERS):
            raise Refused
        self._form = path.partition("?")[0], ANSWERS | dict(CSRF_FIELD.findall(page))

    def _follow(
        self, method: str, path: str, fields: dict[str, str], tally: Tally
    ) -> tuple[str, str]:
        headers = {"Cookie": "; ".join(map("=".join, self._cookies.items()))}
        if method == "POST":
            headers["Content-Type"] = "application/x-www-form-urlencoded"
        start = time.perf_counter()
        self._connection.request(method, path, urlencode(fields).encode() or None, headers)
        response = self._connection.getresponse()
        page = response.read().decode()
        tally.seconds.append(time.perf_counter() - start)
        for cookie in response.headers.get_all("Set-Cookie", []):
            name, _, value = cookie.partition(";")[0].partition("=")
            self._cookies[name] = value
        if response.status >= 400:
            raise Refused
        if location := response.headers["Location"]:
            return self._follow("GET", location, {}, tally)
        return path, page


def work_at_once(browsers: Sequence[Browser], cycles: int, into: Tally) -> None:
    with ThreadPoolExecutor(len(browsers)) as pool:
        for tally in pool.map(lambda browser: browser.work(cycles), browsers):
            into.cycles += tally.cycles
            into.refused += tally.refused
            into.seconds += tally.seconds


class Quiet(WSGIRequestHandler):
    def log_message(self, *args: object) -> None:
        pass


def count_queries(entrance: Entrance) -> dict[str, int]:
    """Count what this process's site logs for a third cycle, and how much is BEGIN or COMMIT."""
    logs = []

    def serve() -> None:
        connection.force_debug_cursor = True
        logs.append(connection.queries_log)
        server.serve_forever()
        connection.close()

    request_started.disconnect(reset_queries)
    with make_server("127.0.0.1", 0, get_wsgi_application(), handler_class=Quiet) as server:
        Thread(target=serve, daemon=True).start()
        browser = Browser(server.server_port, entrance)
        browser.work(2)
        logs[0].clear()
        assert browser.work(1).cycles == 1
        server.shutdown()
    queries = [query["sql"] for query in logs[0]]
    return {"all": len(queries), "brackets": sum(sql in ("BEGIN", "COMMIT") for sql in queries)}
