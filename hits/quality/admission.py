"""Consent and the qualification test, which come before a worker's first HIT."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.translation import gettext

from hits.models import Worker
from hits.quality.review import erase
from hits.questions import parse_test


def give_consent(*, worker: Worker) -> None:
    Worker.objects.filter(pk=worker.pk, consented_at=None).update(consented_at=timezone.now())


def refuse_consent(*, worker: Worker) -> None:
    """Forget someone who came before there was a consent text, unless they began to work."""
    came_unasked = worker.pk and (worker.is_stranger or worker.channel != "link")
    if came_unasked and worker.test_percent is None and not worker.assignments.exists():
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
        """Only a worker's first try is marked."""
        marks = [self.cleaned_data[f"q{n}"] in q.right for n, q in enumerate(self._questions)]
        untested = Worker.objects.filter(pk=self._worker.pk, test_percent=None)
        untested.update(test_percent=100 * sum(marks) // len(marks))
