"""Workers who come by a personal or an open link."""

from datetime import timedelta
from typing import Any, NamedTuple

from django.db.models import Q, Sum
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.functional import SimpleLazyObject
from django.utils.translation import gettext_lazy, gettext_noop
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from hits import corrections, leases, sql
from hits.errors import TurnedAway
from hits.fit import batches_fit_for, is_left_to_others
from hits.kinds import KINDS
from hits.models import HIT, Assignment, Payment, Project, Worker
from hits.money.payouts import Pay, pay_of
from hits.open_link import JoinForm, note_origin
from hits.views.gates import ask_consent, screen
from hits.views.shared import (
    TOO_LATE,
    answers_in,
    forms_for,
    render_hit,
    speak_for,
    speak_to,
    worker_page,
)

Status, Decision = Assignment.Status, Assignment.Decision

TURNS_SHOWN = 50

NOTICES = {
    "submitted": gettext_lazy("Thank you. Your answers are saved."),
    "surplus": gettext_lazy(
        "Your answers are saved, but this HIT was no longer yours, so they may not be paid."
    ),
    "too-late": TOO_LATE,
    "returned": gettext_lazy("You returned the HIT."),
}


class Turn:
    """A line of a worker's record, with what has become of its pay."""

    def __init__(self, assignment: Assignment) -> None:
        self.title = KINDS[assignment.hit.batch.kind].title
        self.submitted_at, self.feedback = assignment.submitted_at, assignment.feedback
        self.reward = assignment.reward
        payments = [p for p in assignment.payments.all() if p.status != Payment.Status.CANCELLED]
        self.bonuses = [each for each in payments if each.kind == Payment.Kind.BONUS]
        self.standing = _outcome(assignment, [p for p in payments if p not in self.bonuses])


class Record(NamedTuple):
    pay: Pay
    turns: list[Turn]


@worker_page
def join(request: HttpRequest, token: str) -> HttpResponse:
    """Serve the open link. A cookie brings a visitor back as the worker they already are."""
    project = get_object_or_404(Project, open_token=token)
    speak_to(Worker(project=project))
    known = project.workers.filter(token=request.COOKIES.get("worker")).first()
    if known and "new" not in request.GET:
        if request.method == "POST":
            return redirect(known.link)
        # A first name is enough to know oneself by, and the next person sees no address.
        name = known.note.replace("@", " ").partition(" ")[0].strip(",") or known.pseudonym
        return render(request, "hits/welcome_back.html", {"known": known, "name": name})
    form = JoinForm(project, request.POST.dict() if request.method == "POST" else None)
    worker = None
    if project.status == Project.Status.OPEN and form.is_valid():
        try:
            if gate := ask_consent(request, Worker(project=project), carried=form):
                return gate
        except TurnedAway as reason:
            return render(request, "hits/away.html", {"reason": reason})
        worker = form.save(request.META.get("REMOTE_ADDR", ""))
    if not worker:
        return render(request, "hits/join.html", _offer(Worker(project=project)) | {"form": form})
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
    worker = get_object_or_404(
        Worker.objects.select_related("project"), token=token, channel="link"
    )
    speak_to(worker)
    try:
        if gate := screen(request, worker):
            return gate
    except TurnedAway as reason:
        return render(request, "hits/away.html", _standing(request, worker) | {"reason": reason})
    if request.method == "POST":
        note_origin(worker=worker, address=request.META.get("REMOTE_ADDR", ""))
        return _to_next_hit(worker)
    leases.expire_overdue()
    lapsed = worker.assignments.filter(status=Status.EXPIRED, hit__open_slots__gt=0)
    context = {
        **_offer(worker),
        **_standing(request, worker),
        "available": (available := leases.count_open_to(worker)),
        "is_left_to_others": not available and is_left_to_others(worker),
        "left": HIT.objects.filter(batch__project=worker.project_id, open_slots__gt=0).aggregate(
            left=Sum("open_slots")
        )["left"],
        "held": worker.assignments.filter(status=Status.LEASED).first(),
        "lapsed": lapsed.exclude(hit__barred_workers=worker).first(),
    }
    return render(request, "hits/home.html", context)


@worker_page
def assignment(request: HttpRequest, token: str, pk: int) -> HttpResponse:
    if request.method != "POST":
        shown = _find(token, pk)
        is_over = shown.submitted_at or shown.status == Status.RETURNED
        is_running = shown.worker.project.status == Project.Status.OPEN
        if is_over or (shown.status == Status.EXPIRED and not is_running):
            return redirect(shown.worker.link)
        speak_for(shown.hit.batch)
        if shown.status == Status.EXPIRED and not shown.hit.open_slots:
            return render(
                request,
                "hits/taken.html",
                _heading(request, shown.worker) | sql.totals(shown)._asdict(),
            )
        # Mostly the page has its items cached, and asks for no forms.
        return _show(request, shown, SimpleLazyObject(lambda: forms_for(request, shown)))

    turn, stop = _find(token, pk), "stop" in request.POST
    speak_for(turn.hit.batch)
    forms = forms_for(request, turn)
    if not (values := answers_in(forms)):
        return _show(request, turn, forms)
    if turn.submitted_at:
        counts = corrections.correct(assignment=turn, values=values)
        return _to_next_hit(turn.worker, turn.status if counts else "too-late", stop=stop)
    stored = leases.submit(assignment=turn, values=values, lease_next=not stop)
    if stored.next_lease:
        return _go_to(stored.next_lease, stored.status)
    return _to_next_hit(turn.worker, stored.status, stop=stop)


@csrf_exempt
@require_POST
def give_back(request: HttpRequest, token: str, pk: int) -> HttpResponse:
    turn = _find(token, pk)
    leases.give_back(assignment=turn)
    return _to_next_hit(turn.worker, "" if turn.submitted_at else "returned", stop=True)


def _show(request: HttpRequest, turn: Assignment, forms: Any) -> HttpResponse:
    facts = sql.totals(turn)._asdict()
    return render_hit(request, turn, forms, _heading(request, turn.worker) | facts)


def _to_next_hit(worker: Worker, after: str = "", *, stop: bool = False) -> HttpResponse:
    return _go_to(worker if stop else leases.accept_next(worker=worker) or worker, after)


def _go_to(place: Worker | Assignment, after: str) -> HttpResponse:
    # `redirect` would first try the address as the name of a view.
    return HttpResponseRedirect(f"{place.link}?after={after}" if after in NOTICES else place.link)


def _offer(worker: Worker) -> dict[str, Any]:
    by_kind = {batch.kind: (KINDS[batch.kind], batch) for batch in batches_fit_for(worker)}
    is_paid = any(batch.reward for _, batch in by_kind.values())
    return {"project": worker.project, "offers": list(by_kind.values()), "is_paid": is_paid}


def _standing(request: HttpRequest, worker: Worker) -> dict[str, Any]:
    done, record = worker.assignments.earning().count(), _record_of(worker)
    return _heading(request, worker) | {"done": done, "earned": record.pay.earned, "record": record}


def _record_of(worker: Worker) -> Record:
    """The latest turns, and any earlier ones that were rejected or got a bonus."""
    turns = worker.assignments.reviewable().order_by("-submitted_at", "-pk")
    latest = list(turns.values_list("pk", flat=True)[:TURNS_SHOWN])
    is_shown = (
        Q(pk__in=latest) | Q(decision=Decision.REJECTED) | Q(payments__kind=Payment.Kind.BONUS)
    )
    shown = turns.filter(is_shown).distinct().select_related("hit__batch")
    turns_shown = [Turn(each) for each in shown.prefetch_related("payments")]
    return Record(pay_of(worker=worker), turns_shown)


def _outcome(assignment: Assignment, rewards: list[Payment]) -> str:
    if assignment.decision == Decision.REJECTED:
        return gettext_noop("Rejected")
    if any(each.status == Payment.Status.PAID for each in rewards):
        return gettext_noop("Paid")
    if assignment.decision == Decision.APPROVED:
        return gettext_noop("Approved")
    if assignment.status == Status.SURPLUS and not assignment.cost:
        return gettext_noop("Too late, so it may not be paid")
    return gettext_noop("Waiting for review")


def _heading(request: HttpRequest, worker: Worker) -> dict[str, Any]:
    notice = NOTICES.get(request.GET.get("after", "")) if request.method == "GET" else None
    return {"worker": worker, "project": worker.project, "notice": notice}


def _find(token: str, pk: int) -> Assignment:
    if not (turn := sql.find_turn(pk, token)):
        raise Http404
    return turn
