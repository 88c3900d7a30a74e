"""Turns a sentence's paraphrases into the edits that the judge tries."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Prefetch

from errpara.campaigns.models import Entry
from errpara.improving.choice import Edit
from errpara.improving.judge import Trust
from errpara.studies.models import Paraphrase
from errpara.studies.models.paraphrases import with_shared
from evaluation.spans.variants import Change, cut

Status = Paraphrase.Status


def accepted_paraphrases() -> list[Prefetch[Any]]:
    accepted = Paraphrase.objects.filter(status=Status.ACCEPTED)
    return with_shared(accepted.select_related("span"))


def edits_of(entry: Entry) -> list[Edit]:
    """List a sentence's accepted paraphrases as edits, best liked first. Prefetch them.

    A person's trusted rewrite stands alone: it began from the others and was verified as a whole.
    """
    accepted = list(entry.worked_on.paraphrases.all())
    accepted.sort(key=lambda each: (each.yes_votes, each.text, each.start, each.end), reverse=True)
    rewrites = [
        each
        for each in accepted
        if not (each.span_id or each.engine) and _trust(each) == Trust.VOUCHED_FOR
    ]
    return [edit_of(entry.sentence.text, each) for each in rewrites[:1] or accepted]


def edit_of(text: str, paraphrase: Paraphrase) -> Edit:
    places: Iterable[tuple[int, int, str]] = (
        [(paraphrase.start, paraphrase.end, paraphrase.text)]
        if paraphrase.span_id
        else cut(text, paraphrase.text)
    )
    return Edit(tuple(Change(*each, _reason(paraphrase)) for each in places), _trust(paraphrase))


def _trust(paraphrase: Paraphrase) -> Trust:
    """Say how far the judge may trust a paraphrase, counting on any votes that it awaits.

    With few Yes votes needed, some that most voters refused are accepted. They must gain the most.
    """
    if paraphrase.share_in_favour < 0.5:
        return Trust.UNKNOWN
    if not paraphrase.span_id or paraphrase.status == Status.UNJUDGED:
        return Trust.VOUCHED_FOR
    if paraphrase.is_judges_pick:
        return Trust.SAME_MEANING
    return Trust.VOUCHED_FOR if paraphrase.share_in_favour > 0.5 else Trust.UNKNOWN


def _reason(paraphrase: Paraphrase) -> str:
    if paraphrase.is_judges_pick:
        return "A machine’s paraphrase, which no person has verified"
    kind = "A machine’s paraphrase" if paraphrase.engine else "A worker’s paraphrase"
    return f"{kind}, accepted by {paraphrase.yes_votes} of {paraphrase.votes} verifiers"
