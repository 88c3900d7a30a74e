"""What the pages of link workers and of platforms' workers have in common.

The token in the address is the credential. No cookie grants anything, so there is no request for
another site to forge, and the pages work where cookies are blocked.
"""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from hits import leases
from hits.kinds import KINDS
from hits.models import Assignment

View = Callable[..., HttpResponse]


def worker_page(view: View) -> View:
    return csrf_exempt(never_cache(require_http_methods(["GET", "HEAD", "POST"])(view)))


def show_hit(
    request: HttpRequest,
    turn: Assignment,
    context: dict[str, Any],
    *,
    then: Callable[[Assignment], HttpResponse],
) -> HttpResponse:
    """Show a HIT or refuse its answers in place. Once they are stored, go on to `then`."""
    posted, batch = request.method == "POST", turn.hit.batch
    kind = KINDS[batch.kind]
    forms = kind.forms(turn.hit.items.all(), request.POST if posted else None)
    if posted and all(form.is_valid() for form in forms):
        return then(leases.submit(assignment=turn, values={f.item: f.cleaned_data for f in forms}))

    earlier = turn.worker.assignments.filter(hit__batch=batch, submitted_at__isnull=False)
    context |= {
        "project": turn.worker.project,
        "assignment": turn,
        "batch": batch,
        "kind": kind,
        "forms": forms,
        "refused": [form for form in forms if form.errors],
        "is_first_of_kind": not earlier.exists(),
        "seconds_left": max(0, int((turn.expires_at - timezone.now()).total_seconds())),
    }
    return render(request, "hits/assignment.html", context)
