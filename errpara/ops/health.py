"""Answers for load balancers and supervisors, whatever host name and scheme they call by."""

import logging

from django.conf import settings
from django.db import Error
from django.http import HttpRequest, HttpResponseBase, JsonResponse

from errpara.engines.base import summarise
from errpara.ops.database import pending_migrations
from errpara.ops.security import Handler
from evaluation.errors import UserError

logger = logging.getLogger(__name__)

REDIS_SECONDS = 0.5


def answer_probes(get_response: Handler) -> Handler:
    probes = {"/healthz": _health, "/readyz": _readiness}

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not (probe := probes.get(request.path_info)):
            return get_response(request)
        response = probe()
        response["Cache-Control"] = "no-store"
        return response

    return middleware


def _health() -> JsonResponse:
    return JsonResponse({"status": "ok"})


def _readiness() -> JsonResponse:
    """Say whether the database is ready. Redis is only reported, as workers do not need it."""
    parts = {"database": _database(), "redis": _redis()}
    if parts["database"] == "ok":
        return JsonResponse({"status": "ok", **parts})
    return JsonResponse({"status": "unready", **parts}, status=503)


def _database() -> str:
    try:
        return "unmigrated" if pending_migrations() else "ok"
    except (Error, UserError) as error:
        logger.warning("The database does not answer: %s", summarise(error))
        return "unreachable"


def _redis() -> str:
    if not settings.REDIS_URL:
        return "unused"
    import redis  # nothing else in the web process needs it

    patience = {"socket_timeout": REDIS_SECONDS, "socket_connect_timeout": REDIS_SECONDS}
    try:
        with redis.Redis.from_url(settings.REDIS_URL, **patience) as client:
            client.ping()
    except (redis.RedisError, ValueError):  # Celery takes addresses that this client does not
        return "unreachable"
    return "ok"
