"""A researcher's corrections to the spans, for as long as no worker or platform has them."""

from django.db import transaction
from django.db.models import QuerySet

from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.registry import has_settings
from errpara.campaigns.states import lock_campaign
from errpara.studies.error_driven.settings import Settings
from errpara.studies.error_driven.steps.variants import outdate
from errpara.studies.models import EditRequest, ErrorSpan
from errpara.studies.models.variants import WITH_VARIANTS
from evaluation.errors import UserError
from evaluation.text.parts import within_parts
from evaluation.text.protected import fit_spans
from evaluation.text.ranges import Range
from hits.models import HIT
from hits.offers import recall_hits, unpublished
from hits.slots import lock_hits

EDITABLE_STAGES = [Entry.Stage.CROWD, *WITH_VARIANTS]


@transaction.atomic
def add_span(*, entry: Entry, start: int, end: int) -> ErrorSpan:
    """Mark code points `start` up to `end`. A finished sentence or campaign opens again."""
    campaign = _lock(entry)
    span = ErrorSpan(entry=entry, is_edited=True)
    _place(span, start, end)
    _unpack(span)
    span.save()
    outdate(campaign, campaign.entries.filter(pk=entry.pk))
    return span


@transaction.atomic
def move_span(*, span: ErrorSpan, start: int, end: int) -> ErrorSpan:
    campaign = _lock(span.entry)
    span = _current(span)
    _place(span, start, end)
    _unpack(span)
    span.item, span.is_answered, span.is_suggested, span.is_edited = None, False, False, True
    span.score = 1
    span.paraphrases.all().delete()
    span.save()
    outdate(campaign, campaign.entries.filter(pk=span.entry_id))
    return span


@transaction.atomic
def drop_span(*, span: ErrorSpan) -> None:
    campaign = _lock(span.entry)
    span = _current(span)
    _unpack(span)
    span.delete()
    if not span.entry.spans.filter(score__gt=0).exists():
        span.entry.edit_requests.filter(item=None).delete()
    outdate(campaign, campaign.entries.filter(pk=span.entry_id))


def why_no_spans(entry: Entry) -> str:
    """Say why this sentence takes no changes to its spans, or "" if it does."""
    if not has_settings(entry.campaign, Settings):
        return f"The preset {entry.campaign.preset} rewrites whole sentences, so it has no spans."
    if entry.source:
        language = entry.source.campaign.target_language
        return f"People’s work serves every language. Change the spans on the page for {language}."
    if entry.twin_of:
        return f"{entry} repeats {entry.twin_of}. Change that one’s spans."
    if entry.stage == Entry.Stage.FAILED:
        return f"{entry} has failed. Try it again first."
    if entry.stage not in EDITABLE_STAGES:
        return f"{entry} has not been aligned yet. Run the campaign until it has."
    return ""


def _lock(entry: Entry) -> Campaign:
    campaign = lock_campaign(entry.campaign)
    entry.refresh_from_db(fields=["stage"])
    if reason := why_no_spans(entry):
        raise UserError(reason)
    return campaign


def _current(span: ErrorSpan) -> ErrorSpan:
    """Read the span again, as it may have been packed or dropped while the lock was awaited."""
    if current := span.entry.spans.select_related("item").filter(pk=span.pk).first():
        return current
    raise UserError("This span has been dropped. Add it again if you want it.")


def _place(span: ErrorSpan, start: int, end: int) -> None:
    text = span.entry.sentence.text
    if not 0 <= start < end <= len(text):
        raise UserError(
            f"{start} to {end} is no part of the sentence. "
            f"Give a start before the end, from 0 to {len(text)}."
        )
    words = text[start:end]
    if words.isspace():
        raise UserError("That is only space. Choose some words.")
    span.start, span.end = end - len(words.lstrip()), start + len(words.rstrip())
    place, terms = Range(span.start, span.end), Settings.of(span.entry.campaign).terms()
    if fit_spans(text, [place], terms) != [place]:
        raise UserError(
            "That is a placeholder, tag or term, or cuts one. Choose words, and all or none of it."
        )
    if within_parts(text, [place]) != [place]:
        raise UserError("That crosses a line break or a tab. Choose words on one side of it.")
    others = span.entry.spans.exclude(pk=span.pk)
    if other := others.filter(start__lt=span.end, end__gt=span.start).first():
        raise UserError(f"That overlaps the span “{other}”. Change or drop that one first.")


def _unpack(span: ErrorSpan) -> None:
    """Recall the HIT that shows the span, so that its items are posted again."""
    own = showing(span)
    # Locked before they are checked: a worker either has their lease by now, or finds no slot.
    ids = lock_hits(list(own.values_list("pk", flat=True)))
    free = unpublished(HIT.objects.filter(pk__in=ids))
    is_being_verified = span.pk and span.paraphrases.filter(votes_asked__gt=0).exists()
    if is_being_verified or (span.pk and free.count() < len(ids)):
        raise UserError(
            "This span is published: a worker or a platform has its HIT, so it cannot change."
        )
    # A HIT with no slots was withdrawn for good, and its other items stay so.
    recalled = list(free.filter(slots__gt=0).values_list("pk", flat=True))
    ErrorSpan.objects.filter(item__hit__in=recalled).update(item=None, is_answered=False)
    EditRequest.objects.filter(item__hit__in=recalled).update(item=None)
    recall_hits(ids=recalled)


def showing(span: ErrorSpan) -> QuerySet[HIT]:
    """The HITs that ask about the span, or about its whole sentence."""
    items = [span.item_id, *span.entry.edit_requests.values_list("item", flat=True)]
    return HIT.objects.filter(items__in=[pk for pk in items if pk])
