from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext

from hits.errors import TurnedAway
from hits.models import Worker
from hits.quality.admission import TestForm, give_consent, refuse_consent


def ask_consent(
    request: HttpRequest, worker: Worker, *, carried: Form | None = None
) -> HttpResponse | None:
    """A newcomer is not stored until they agree, so the page carries what they have typed."""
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
