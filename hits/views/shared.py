"""What the pages of link workers and of platforms' workers have in common.

The token in the address is the credential. No cookie grants anything, so there is no request for
another site to forge, and the pages work where cookies are blocked.
"""

from collections.abc import Callable, Iterable
from datetime import timedelta
from functools import wraps
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone, translation
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from evaluation.text.tokens import primary_language
from hits import sql
from hits.kinds import KINDS, Value
from hits.kinds.base import ItemForm
from hits.models import HIT, Assignment, Batch, Item, Worker

TOO_LATE = gettext_lazy(
    "It is too late to change this HIT, so your earlier answers stand, not these."
)

View = Callable[..., HttpResponse]


def worker_page(view: View) -> View:
    view = _then_english(require_http_methods(["GET", "HEAD", "POST"])(view))
    return csrf_exempt(never_cache(view))


def _then_english(view: View) -> View:
    """Reset the language after `view`, since its thread may next serve a researcher."""

    @wraps(view)
    def restoring(*args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return view(*args, **kwargs)
        finally:
            translation.deactivate()

    return restoring


def forms_for(request: HttpRequest, turn: Assignment) -> list[ItemForm]:
    data = request.POST if request.method == "POST" else None
    return KINDS[turn.hit.batch.kind].forms(sql.items_of(turn.hit), data)


def answers_in(forms: list[ItemForm]) -> dict[Item, Value] | None:
    """What is to be stored, if every item has been answered well."""
    if all(form.is_valid() for form in forms):
        return {form.item: form.cleaned_data for form in forms}
    return None


@_then_english
def preview_hit(request: HttpRequest, hit: HIT) -> HttpResponse:
    """Render the page that a worker would get, for a turn that is never stored."""
    speak_for(batch := hit.batch)
    expires_at = timezone.now() + timedelta(minutes=batch.minutes_for(hit.seconds))
    turn = Assignment(hit=hit, reward=hit.reward, expires_at=expires_at)
    context = {
        "is_preview": True,
        "is_first_of_kind": True,
        "notice": f"A preview of {hit}. Nothing is reserved, and nothing can be submitted.",
    }
    return render_hit(request, turn, KINDS[batch.kind].forms(hit.items.all()), context)


def render_hit(
    request: HttpRequest, turn: Assignment, forms: list[ItemForm], context: dict[str, Any]
) -> HttpResponse:
    batch = turn.hit.batch
    context |= {
        "project": context.get("project") or batch.project,
        "assignment": turn,
        "batch": batch,
        "kind": KINDS[batch.kind],
        "forms": forms,
        "refused": [form for form in forms if form.errors] if request.method == "POST" else [],
        "seconds_left": max(0, int((turn.expires_at - timezone.now()).total_seconds())),
    }
    return render(request, "hits/assignment.html", context)


def speak_for(batch: Batch) -> None:
    _speak([batch.language, batch.source_language])


def speak_to(worker: Worker) -> None:
    _speak(worker.languages.split() or worker.project.language.split()[::-1])


def _speak(known: Iterable[str]) -> None:
    """Choose this page's language. Whoever knows English gets it, as the rest are translations."""
    shipped = {primary_language(code): code for code, _ in settings.LANGUAGES}
    usable = [shipped[each] for each in map(primary_language, known) if each in shipped]
    translation.activate(usable[0] if usable and "en" not in usable else "en")
