"""Consent and the qualification test, which come before a worker's first HIT."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext

from hits.errors import TurnedAway
from hits.models import Worker
from hits.quality.review import erase
from hits.screening import parse_test


def ask_consent(
    request: HttpRequest, worker: Worker, *, carried: Form | None = None
) -> HttpResponse | None:
    """Return the consent page if `worker` has yet to agree, or record their reply.

    A newcomer is not stored until they agree, so the page carries what they have typed.
    """
    if not (worker.is_welcome and worker.needs_consent):
        return None
    match request.POST.get("step"):
        case "agree":
            give_consent(worker=worker)
            return None
        case "decline":
            refuse_consent(worker=worker)
            raise TurnedAway(gettext("You chose not to take part."))
    return render(request, "hits/consent.html", {"project": worker.project, "carried": carried})


def screen(request: HttpRequest, worker: Worker, *, may_test: bool = True) -> HttpResponse | None:
    """The page that `worker` must get past before any HIT, if there is one. It posts to itself."""
    if gate := ask_consent(request, worker):
        return gate
    if worker.is_welcome and worker.needs_test and may_test:
        form = TestForm(worker, request.POST if request.POST.get("step") == "test" else None)
        if not form.is_valid():
            return render(request, "hits/test.html", {"project": worker.project, "form": form})
        form.save()
        worker.refresh_from_db()
    if not worker.is_welcome:
        goodbye = gettext("This study has no more work for you. Thank you for your time.")
        if not worker.has_failed_test:
            raise TurnedAway(goodbye)
        result = gettext("Your result in the test was {right} of 100, and {needed} was needed.")
        marks = {"right": worker.test_percent, "needed": worker.project.pass_percent}
        raise TurnedAway(f"{result.format(**marks)} {goodbye}")
    return None


def give_consent(*, worker: Worker) -> None:
    Worker.objects.filter(pk=worker.pk, consented_at=None).update(consented_at=timezone.now())


def refuse_consent(*, worker: Worker) -> None:
    """Forget someone who came before there was a consent text, unless they began to work."""
    came_unasked = worker.pk and (worker.is_stranger or worker.channel != "link")
    is_new = worker.test_percent is None and not worker.carried_from_id
    if came_unasked and is_new and not worker.assignments.exists():
        erase(worker=worker)


class TestForm(forms.Form):
    use_required_attribute = False

    def __init__(self, worker: Worker, data: Mapping[str, Any] | None = None) -> None:
        super().__init__(data)
        self._worker = worker
        self._questions = parse_test(worker.project.qualification_test)
        for number, question in enumerate(self._questions):
            self.fields[f"q{number}"] = forms.TypedChoiceField(
                label=question.text,
                choices=list(enumerate(question.options)),
                coerce=int,
                widget=forms.RadioSelect,
                error_messages=dict.fromkeys(
                    ["required", "invalid_choice"], gettext("Choose one.")
                ),
            )

    def save(self) -> None:
        """Mark the test, if this is the worker's first try."""
        marks = [self.cleaned_data[f"q{n}"] in q.right for n, q in enumerate(self._questions)]
        untested = Worker.objects.filter(pk=self._worker.pk, test_percent=None)
        untested.update(test_percent=100 * sum(marks) // len(marks))
