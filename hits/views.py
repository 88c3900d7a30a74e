"""The pages that workers see.

The token in the address is the credential. No cookie grants anything, so there is no request for
another site to forge, and the pages work where cookies are blocked.
"""

from collections.abc import Callable
from datetime import timedelta
from decimal import Decimal

from django.db.models import Count, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST

from hits import leases
from hits.kinds import KINDS
from hits.models import Assignment, Project, Worker

Status = Assignment.Status
View = Callable[..., HttpResponse]

NOTICES = {
    "submitted": "Thank you. Your answers are saved.",
    "surplus": "Your answers are saved, but time had run out and someone else has this HIT now.",
    "returned": "You returned the HIT.",
}


def worker_page(view: View) -> View:
    return csrf_exempt(never_cache(require_http_methods(["GET", "HEAD", "POST"])(view)))


@worker_page
def join(request: HttpRequest, token: str) -> HttpResponse:
    """The open link. A cookie brings a visitor back as the worker they already are."""
    project = get_object_or_404(Project, open_token=token)
    if known := project.workers.filter(token=request.COOKIES.get("worker")).first():
        return redirect(known.link)
    if request.method != "POST" or project.status != Project.Status.OPEN:
        return render(request, "hits/join.html", _offer(project))
    worker = project.workers.create()
    response = _to_next_hit(worker)
    response.set_cookie(
        "worker",
        worker.token,
        max_age=timedelta(days=365),
        path=project.open_link,
        secure=request.is_secure(),
        httponly=True,
        samesite="Lax",
    )
    return response


@worker_page
def home(request: HttpRequest, token: str) -> HttpResponse:
    worker = get_object_or_404(Worker.objects.select_related("project"), token=token)
    if request.method == "POST":
        return _to_next_hit(worker)
    leases.expire_overdue()
    context = {
        **_offer(worker.project),
        **_standing(request, worker),
        "available": leases.hits_open_to(worker).count(),
        "held": worker.assignments.filter(status=Status.LEASED).first(),
        "lapsed": worker.assignments.filter(status=Status.EXPIRED, hit__open_slots__gt=0).first(),
    }
    return render(request, "hits/home.html", context)


@worker_page
def assignment(request: HttpRequest, token: str, pk: int) -> HttpResponse:
    turn = _find_assignment(token, pk)
    posted = request.method == "POST"
    if turn.submitted_at or (turn.status == Status.RETURNED and not posted):
        return _to_next_hit(turn.worker, turn.status) if posted else redirect(turn.worker.link)

    batch = turn.hit.batch
    kind = KINDS[batch.kind]
    forms = kind.forms(turn.hit.items.all(), request.POST if posted else None)
    if posted and all(form.is_valid() for form in forms):
        stored = leases.submit(assignment=turn, values={f.item: f.cleaned_data for f in forms})
        return _to_next_hit(turn.worker, stored.status)

    context = {
        **_standing(request, turn.worker),
        "assignment": turn,
        "batch": batch,
        "kind": kind,
        "forms": forms,
        "refused": [form for form in forms if form.errors],
        "is_first_of_kind": not turn.worker.assignments.filter(
            hit__batch=batch, submitted_at__isnull=False
        ).exists(),
        "seconds_left": max(0, int((turn.expires_at - timezone.now()).total_seconds())),
    }
    return render(request, "hits/assignment.html", context)


@csrf_exempt
@require_POST
def give_back(request: HttpRequest, token: str, pk: int) -> HttpResponse:
    turn = _find_assignment(token, pk)
    leases.give_back(assignment=turn)
    return redirect(f"{turn.worker.link}?after=returned")


def _find_assignment(token: str, pk: int) -> Assignment:
    assignments = Assignment.objects.select_related("worker__project", "hit__batch")
    return get_object_or_404(assignments, worker__token=token, pk=pk)


def _to_next_hit(worker: Worker, after: str = "") -> HttpResponse:
    link = (leases.accept_next(worker=worker) or worker).link
    return redirect(f"{link}?after={after}" if after else link)


def _offer(project: Project) -> dict[str, object]:
    batches = project.batches.order_by("pk")
    return {"project": project, "offers": [(KINDS[batch.kind], batch) for batch in batches]}


def _standing(request: HttpRequest, worker: Worker) -> dict[str, object]:
    totals = worker.assignments.filter(status=Status.SUBMITTED).aggregate(
        done=Count("pk"), earned=Sum("reward", default=Decimal(0))
    )
    notice = NOTICES.get(request.GET.get("after", "")) if request.method == "GET" else None
    return {"worker": worker, "project": worker.project, "notice": notice, **totals}
