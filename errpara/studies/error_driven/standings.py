"""Where each sentence stands in a language: as it would be delivered, and what is left to mend."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from django.db.models import F, Q, QuerySet

from errpara.campaigns.models import Campaign, Entry
from errpara.studies.error_driven.buying import unmended
from errpara.studies.error_driven.left_alone import idle_texts, spared_texts
from errpara.studies.error_driven.open_work import owner_field
from errpara.studies.models import ErrorSpan
from errpara.studies.variants.delivery import delivered
from evaluation.spans.proposals import Proposal
from evaluation.spans.variants import Replacement


class Standing(NamedTuple):
    owner: int  # the main campaign's entry, which people work on
    text: str
    changes: tuple[Replacement, ...]
    hints: list[Proposal]  # the spans that the changes leave


def editable(language: Campaign) -> QuerySet[Entry]:
    """A language's finished sentences, less twins, each with the id of its `owner`."""
    entries = language.entries.filter(stage=Entry.Stage.DONE, twin_of=None)
    return entries.annotate(owner=F(owner_field(language))).exclude(owner=None)


def standings(language: Campaign, among: Collection[int] | None = None) -> Iterator[Standing]:
    """Yield the sentences that are `among` these owners, or else all that a round may choose.

    A round passes over what is left alone, and a researcher's own choice is final.
    """
    if among is None:
        is_open = Q(overruled_to__isnull=True) & ~Q(own_system=Entry.OwnSystem.DECLINED)
        entries, idle = editable(language).filter(is_open), idle_texts(language)
    else:
        entries, idle = editable(language).filter(Q(owner__in=among)), spared_texts(language)
    spans = defaultdict(list)
    hints = ErrorSpan.objects.filter(entry__in=entries.values("pk"), score__gt=0)
    for pk, start, end, score in hints.values_list("entry", "start", "end", "score").iterator(1000):
        spans[pk].append(Proposal(start, end, score))
    fields = "pk", "owner", "sentence__text", delivered("variant__replacements")
    for pk, owner, text, made in entries.values_list(*fields).iterator(1000):
        if text not in idle:
            changes = tuple(Replacement(*each) for each in made or ())
            yield Standing(owner, text, changes, unmended(spans[pk], changes))
