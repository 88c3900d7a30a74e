"""The open link, on which one person could pose as several."""

import ipaddress

from django import forms
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy

from hits.models import Project, Worker
from hits.models.people import MAX_NOTE_CHARACTERS, new_token
from hits.names import is_taken

TAKEN = gettext_lazy(
    "Someone has already joined under this name or email address. If that was you, open the page "
    "that you bookmarked, or ask the researcher for your link. If not, give your own email address."
)


class JoinForm(forms.Form):
    contact = forms.CharField(
        label=gettext_lazy("Your name and email address"),
        max_length=MAX_NOTE_CHARACTERS,
        help_text=gettext_lazy("So that the researcher can pay you. This is never published."),
        error_messages={"required": gettext_lazy("Say how to reach you, or you cannot be paid.")},
    )
    # Sending one page twice makes one worker.
    visit = forms.CharField(required=False, widget=forms.HiddenInput, initial=new_token)

    def __init__(self, project: Project, data: dict[str, str] | None = None) -> None:
        super().__init__(data)
        self._project = project
        if not project.batches.filter(reward__gt=0).exists():
            del self.fields["contact"]

    @transaction.atomic
    def save(self, address: str) -> Worker | None:
        """Make the worker, who has agreed to any consent text. Return None if they are one already.

        Anyone can type a name, so it never leads to the page of the worker who has it.
        """
        project, contact = self._project, self.cleaned_data.get("contact", "")
        visit = f"{project.open_token} {self.cleaned_data['visit'] or new_token()} {contact}"
        token = salted_hmac("visit", visit).hexdigest()[:32]
        project.lock()  # one at a time
        if sent_before := project.workers.filter(token=token).first():
            return sent_before
        if contact and is_taken(project, contact):
            self.add_error("contact", TAKEN)
            return None
        return project.workers.create(
            token=token,
            note=contact,
            is_stranger=True,
            origin=_origin(project, address),
            consented_at=timezone.now() if project.consent_text else None,
        )


def note_origin(*, worker: Worker, address: str) -> None:
    """Record the address of a worker with a personal link, who could take the open link too."""
    if not worker.origin and worker.project.status == Project.Status.OPEN:
        Worker.objects.filter(pk=worker.pk).update(origin=_origin(worker.project, address))


def vouch(*, workers: QuerySet[Worker]) -> int:
    """Record that a researcher knows these to be people of their own."""
    return workers.filter(is_stranger=True).update(is_stranger=False)


def in_doubt(project: Project) -> QuerySet[Worker]:
    """Select the strangers who may be another worker at their address, until vouched for."""
    others = project.workers.filter(origin=OuterRef("origin")).exclude(pk=OuterRef("pk"))
    strangers = project.workers.filter(is_stranger=True, standing=Worker.Standing.ACTIVE)
    return strangers.exclude(origin="").filter(Exists(others))


def network_of(address: str) -> str:
    """An IPv4 address, or the /64 of an IPv6 one, since one subscriber has all of that."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))


def _origin(project: Project, address: str) -> str:
    reference = (project.lead or project).reference  # so that a follower knows its lead's people
    return salted_hmac("origin", f"{reference} {network_of(address)}").hexdigest()
