"""Limits on what a stranger can do. A request with a valid token is never counted or refused."""

import logging
import math
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.shortcuts import render

from errpara.api.errors import error_body
from errpara.ops.security import Handler
from hits.channels.base import ID
from hits.models import Listing
from hits.open_link import network_of

logger = logging.getLogger(__name__)

# How many, in how many seconds, for each address. A classroom of 100 needs a third of each.
LIMITS = {
    "unknown tokens": (300, 60),
    "new workers": (300, 600),
    "new platform workers": (300, 600),
    "arrivals of one worker": (300, 60),
    "failed logins": (300, 600),
    "schemas": (300, 600),
}
# These log no address, since a worker may not yet have agreed to have anything recorded.
OF_WORKERS = {"new workers", "new platform workers", "arrivals of one worker"}
WRONG_TOKEN_STATUSES = {"hits": (403, 404), "api": (401,)}
WORKER_ID_PARAMETERS = {"hits:mturk": "workerId", "hits:prolific": "PROLIFIC_PID"}
WARNINGS = (1, 60)
MAX_CALLERS = 10_000


class Allowance:
    """A token bucket for each caller, which holds `count` and refills in `seconds`."""

    def __init__(
        self, count: float, seconds: float, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._interval, self._seconds, self._clock = seconds / count, seconds, clock
        self._full_at: OrderedDict[str, float] = OrderedDict()
        self._lock = threading.Lock()

    def wait(self, caller: str) -> int:
        """Whole seconds until `caller` has one to spend."""
        now = self._clock()
        owed = self._full_at.get(caller, now) - now
        return max(0, math.ceil(owed + min(self._interval - self._seconds, 0)))

    def spend(self, caller: str) -> int:
        """Spend one and return 0, or else return the wait."""
        with self._lock:
            if wait := self.wait(caller):
                return wait
            now = self._clock()
            self._full_at[caller] = max(self._full_at.pop(caller, now), now) + self._interval
            if len(self._full_at) > MAX_CALLERS:
                self._full_at.popitem(last=False)
            return 0


class RateLimits:
    def __init__(self, get_response: Handler) -> None:
        if settings.RATE_FACTOR <= 0:
            raise MiddlewareNotUsed
        self._get_response = get_response
        self._warnings = Allowance(*WARNINGS)
        self._allowances = {
            name: Allowance(count * settings.RATE_FACTOR, seconds)
            for name, (count, seconds) in LIMITS.items()
        }

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        """Count what only the answer shows, so that no token is looked up twice."""
        response = self._get_response(request)
        if not (match := request.resolver_match):
            return response
        if response.status_code in WRONG_TOKEN_STATUSES.get(match.namespace, ()):
            return self._limit(request, "unknown tokens") or response
        if match.view_name == "hits:join" and "worker" in response.cookies:
            self._allowances["new workers"].spend(_address(request))
        elif match.view_name == "admin:login" and _is_failed_login(request, response):
            self._allowances["failed logins"].spend(_address(request))
        return response

    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponseBase | None:
        """Refuse what would write a row, call a platform, hash a password or build the schema."""
        assert request.resolver_match
        match request.resolver_match.view_name, request.method:
            case "hits:join", "POST":
                return self._limit(request, "new workers", spend=False)
            case "admin:login", "POST":
                return self._limit(request, "failed logins", spend=False)
            case "api:schema", _:
                return self._limit(request, "schemas")
            case name, _ if name in WORKER_ID_PARAMETERS:
                worker_id = request.GET.get(WORKER_ID_PARAMETERS[name], "")
                return self._limit_arrival(request, request.resolver_match.kwargs, worker_id)
        return None

    def _limit_arrival(
        self, request: HttpRequest, route: dict[str, str], worker_id: str
    ) -> HttpResponseBase | None:
        if not ID.fullmatch(worker_id):  # a preview, or a forgery that the view refuses unasked
            return None
        listing = Listing.objects.filter(token=route["token"])
        if listing.exclude(batch__project__workers__external_id=worker_id).exists():
            refusal = self._limit(request, "new platform workers")
        else:
            refusal = self._limit(request, "arrivals of one worker", who=worker_id)
        if refusal:
            refusal.xframe_options_exempt = True  # type: ignore[attr-defined]
        return refusal

    def _limit(
        self, request: HttpRequest, name: str, *, who: str = "", spend: bool = True
    ) -> HttpResponseBase | None:
        allowance, address = self._allowances[name], _address(request)
        caller = f"{address} {who}" if who else address
        if not (wait := allowance.spend(caller) if spend else allowance.wait(caller)):
            return None
        if not self._warnings.spend(f"{address} {name}"):
            caller = "An address" if name in OF_WORKERS else address
            logger.warning("%s is over the limit on %s", caller, name)
        return _too_many(request, wait)


def _address(request: HttpRequest) -> str:
    return network_of(request.META.get("REMOTE_ADDR", ""))


def _is_failed_login(request: HttpRequest, response: HttpResponseBase) -> bool:
    return request.method == "POST" and response.status_code == 200


def _too_many(request: HttpRequest, wait: int) -> HttpResponseBase:
    response: HttpResponseBase
    if request.path_info.startswith("/api/"):
        detail = f"Too many requests from your address. Check your token, and wait {wait} s."
        response = JsonResponse(error_body(detail, "throttled"), status=429)
    else:
        response = render(request, "429.html", {"wait": wait}, status=429)
    response["Retry-After"] = wait
    return response
