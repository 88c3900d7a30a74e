"""Log lines that say what happened, and to which route, but never hold a link's token."""

import json
import logging
import re
import time
from datetime import UTC, datetime
from typing import Any

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponseBase

from errpara.ops.security import Handler

logger = logging.getLogger("errpara.requests")

NAMED_GROUP = re.compile(r"\(\?P(<\w+>)(?:\[[^]]*\]|[^[)])*\)")
TOKEN = re.compile(r"(/(?:join|work|hit|mturk|prolific|invited/\d+/\w+)/)[\w-]{20,}")


class PlainFormatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("{asctime} {levelname} {name}: {message}", style="{")

    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        context = (f"{name}={value}" for name, value in _context(record).items())
        return " ".join([super().formatMessage(record), *context])

    def format(self, record: logging.LogRecord) -> str:
        return _without_tokens(super().format(record))


class JSONFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(),
            "level": record.levelname,
            "logger": record.name,
            "message": record.getMessage(),
            **_context(record),
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return _without_tokens(json.dumps(line))


def log_requests(get_response: Handler) -> Handler:
    if not settings.LOG_REQUESTS:
        raise MiddlewareNotUsed

    def middleware(request: HttpRequest) -> HttpResponseBase:
        started = time.perf_counter()
        response = get_response(request)
        milliseconds = round(1000 * (time.perf_counter() - started), 1)
        outcome = {"status": response.status_code, "ms": milliseconds}
        logger.info("Served", extra={"request": request, "outcome": outcome})
        return response

    return middleware


def _context(record: logging.LogRecord) -> dict[str, Any]:
    """Describe the record's request, which Django gives with each error that it logs."""
    request = getattr(record, "request", None)
    if not isinstance(request, HttpRequest):
        return {}
    match = request.resolver_match
    route = match and "/" + NAMED_GROUP.sub(r"\1", match.route).replace("\\", "").strip("^$")
    return {"method": request.method, "route": route, **getattr(record, "outcome", {})}


def _without_tokens(text: str) -> str:
    return TOKEN.sub(r"\1<token>", text)
