"""What the stand-ins share: the socket, the lock and the injected faults."""

import functools
import json
import random
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit


class Refused(Exception):
    """The platform would not let a worker do this."""


class Reply(NamedTuple):
    status: int
    body: str
    headers: dict


class Failure(Exception):
    """Ends a request with an error reply."""

    def __init__(self, reply):
        super().__init__(reply.body)
        self.reply = reply


def json_reply(status, data, headers=None):
    return Reply(status, json.dumps(data), {"Content-Type": "application/json", **(headers or {})})


def flaky(seed, throttle=0.1, drop=0.1):
    """A fault callable that throttles and drops these shares of requests."""
    chance = random.Random(seed)

    def fault(operation):
        roll = chance.random()
        if roll < throttle:
            return "throttle"
        return "drop" if roll < throttle + drop else None

    return fault


def locked(method):
    @functools.wraps(method)
    def wrapper(self, *args, **kwargs):
        with self.lock:
            return method(self, *args, **kwargs)

    return wrapper


def is_web_address(url):
    """HTTPS, or HTTP to loopback so that tests can use a live server."""
    parts = urlsplit(url)
    if parts.scheme == "http":
        return parts.hostname in ("127.0.0.1", "localhost", "::1")
    return parts.scheme == "https" and bool(parts.hostname)


class Handler(BaseHTTPRequestHandler):
    def handle(self):
        with suppress(ConnectionError):  # a test may kill its client at any point
            super().handle()

    def answer(self):
        length = int(self.headers.get("Content-Length", 0))
        self.body = self.rfile.read(length)
        if len(self.body) < length:
            return
        parts = urlsplit(self.path)
        self.route, self.query = parts.path, dict(parse_qsl(parts.query))
        standin = self.server.standin
        try:
            reply = standin.serve(self)
        except BaseException as error:
            # A client would take this for a dropped connection and retry it out of sight.
            standin.crashes.append(error)
            return
        if reply is None:
            return
        body = reply.body.encode()
        self.send_response(reply.status)
        for name, value in {**reply.headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = answer  # noqa: N815

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128


class StandIn:
    """A server for the length of a `with` block.

    `fault(operation)` is asked before each API request. "throttle" and "error" refuse without
    acting; "drop" acts and hangs up. `after(operation)` runs between acting and replying. Both run
    outside the lock, and an exception from either is raised again when the block ends.

    Subclasses supply `operation(request)`, `act(operation, request)` and `faults`.
    """

    prefix = ""

    def __init__(self):
        self.lock = threading.RLock()
        self.calls, self.payments, self.crashes = [], [], []
        self.fault = self.after = None
        self.page_size = 100

    def __enter__(self):
        self._server = Server(("127.0.0.1", 0), Handler)
        self._server.standin = self
        self.url = f"http://127.0.0.1:{self._server.server_port}{self.prefix}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()
        if self.crashes:
            raise self.crashes[0]

    def serve(self, request):
        operation = self.operation(request)
        with self.lock:
            self.calls.append(operation)
        fault = self.fault(operation) if self.fault else None
        if fault not in (None, "drop"):
            return self.faults[fault]
        try:
            with self.lock:
                reply = self.act(operation, request)
        except Failure as failure:
            reply = failure.reply
        if self.after:
            self.after(operation)
        return None if fault == "drop" else reply
