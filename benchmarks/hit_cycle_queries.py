"""Counts the queries of one cycle in the Django site that this process has set up."""

from threading import Thread
from wsgiref.simple_server import WSGIRequestHandler, make_server

from django.core.signals import request_started
from django.core.wsgi import get_wsgi_application
from django.db import connection, reset_queries

from benchmarks.hit_cycle_load import Browser, Entrance


class Quiet(WSGIRequestHandler):
    def log_message(self, *args: object) -> None:
        pass


def count_queries(entrance: Entrance) -> dict[str, int]:
    """All that Django logs for a worker's third cycle, and how much of it is BEGIN or COMMIT."""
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
