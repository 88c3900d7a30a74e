"""Spans go to the crowd, and paraphrases come back."""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef, Q, QuerySet

from errpara.campaigns.batches import get_batch
from errpara.campaigns.collect import Collect
from errpara.campaigns.models import Campaign
from errpara.campaigns.models.entries import EntryRows
from errpara.campaigns.steps import FillHITs
from errpara.core.bulk import save_all
from errpara.studies.error_driven.models import BEFORE_SPANS
from errpara.studies.error_driven.settings import Settings
from errpara.studies.error_driven.steps.suggestions import Suggest
from errpara.studies.error_driven.verdicts import SHOWN_AS, recollect_judgments, tally, who_gave
from errpara.studies.models import ErrorSpan, Paraphrase
from hits.kinds import Content, paraphrase
from hits.models import HIT, Answer, Assignment
from hits.offers import bar_authors, post_in_hits

Status = Paraphrase.Status


def unposted_spans(campaign: Campaign) -> EntryRows[ErrorSpan]:
    """The spans that wait for people, now that any machines have had their turn."""
    spans = ErrorSpan.objects.of(campaign).filter(item=None, is_answered=False)
    if Settings.of(campaign).paraphrasers:
        return spans.filter(is_suggested=True).prefetch_related("paraphrases")
    return spans


class PostSpans(FillHITs[ErrorSpan]):
    name = "post paraphrase HITs"

    def due(self) -> QuerySet[ErrorSpan]:
        spans = unposted_spans(self.campaign).with_sentences()
        return spans.none() if Settings.of(self.campaign).edit_percent else spans

    @property
    def hit_size(self) -> int:
        return Settings.of(self.campaign).spans_per_hit

    def is_more_coming(self) -> bool:
        searching = self.campaign.entries.filter(stage__in=BEFORE_SPANS)
        return searching.exists() or Suggest(self.campaign).has_work()

    def run(self, rows: list[ErrorSpan]) -> int:
        rows = rows[: self._postable(len(rows))]
        items = post_in_hits(
            batch=get_batch(self.campaign, paraphrase.KIND.name),
            contents=[self._content(span) for span in rows],
            size=self.hit_size,
            slots=Settings.of(self.campaign).rule.first_writers,
            subjects=[span.entry_id for span in rows],
        )
        for span, item in zip(rows, items, strict=True):
            span.item = item
        save_all(rows, ["item"])
        return len(rows)

    def _content(self, span: ErrorSpan) -> Content:
        settings = Settings.of(self.campaign)
        is_offered = settings.paraphrasers and settings.offers_suggestions
        offered = sorted(each.text for each in span.paraphrases.all()) if is_offered else []
        terms = [each.text for each in settings.terms().find(span.entry.sentence.text)]
        return paraphrase.content(
            before=span.before,
            span=span.own_words,
            after=span.after,
            suggestions=offered,
            terms=terms,
        )


class CollectParaphrases(Collect):
    name = "collect paraphrases"
    kinds = [paraphrase.KIND.name]

    def read(self, hits: list[int]) -> set[int]:
        entry_of = dict(ErrorSpan.objects.filter(item__hit__in=hits).values_list("pk", "entry"))
        paraphrases = Paraphrase.objects.filter(span__in=entry_of, part_of=None)
        # An item of a recalled HIT has no span, yet a late answer to it can be readmitted.
        unread = Answer.objects.counted().filter(item__span__in=entry_of, paraphrases=None)
        answers = unread.select_related("item__span", "assignment").order_by("pk")
        given = [(answer, _reworded(answer)) for answer in answers if not answer.value["unable"]]
        credit(self.campaign, given, known=paraphrases)
        is_complete = Exists(HIT.objects.filter(items=OuterRef("item"), unfilled_slots=0))
        ErrorSpan.objects.filter(pk__in=entry_of).update(is_answered=is_complete)
        follow_authors(self.campaign, paraphrases)
        return set(entry_of.values())


def _reworded(answer: Answer) -> Paraphrase:
    widening = {side: answer.value.get(side, 0) for side in ("left", "right")}
    return answer.item.span.reworded(answer.value["text"], **widening)


def credit(
    campaign: Campaign, given: Iterable[tuple[Answer, Paraphrase]], *, known: QuerySet[Paraphrase]
) -> list[Paraphrase]:
    """Store each answer's paraphrase, unless it is `known`, and return those that are new."""
    by_words = {_identity(each): each for each in known.all()}
    credits = [(answer, by_words.setdefault(_identity(each), each)) for answer, each in given]
    new = [each for each in by_words.values() if not each.pk]
    for each in new:
        each.status = Settings.of(campaign).first_status
    Paraphrase.objects.bulk_create(new)
    link = Paraphrase.answers.through
    link.objects.bulk_create(link(paraphrase=each, answer=answer) for answer, each in credits)
    return new


def follow_authors(campaign: Campaign, paraphrases: QuerySet[Paraphrase]) -> None:
    """Withdraw paraphrases whose authors' answers no longer count, and restore the others.

    A withdrawn one is kept, so that its votes are still there if its author is readmitted.
    """
    authorship = Paraphrase.answers.through.objects.filter(paraphrase__in=paraphrases)
    authorship.exclude(answer__assignment__status=Assignment.Status.SUBMITTED).delete()
    authored = set(authorship.values_list("paraphrase", flat=True))
    paraphrases.filter(engine="").exclude(pk__in=authored).update(status=Status.WITHDRAWN)
    restored = paraphrases.filter(pk__in=authored, status=Status.WITHDRAWN)
    restored.update(status=Settings.of(campaign).first_status)
    if posted := list(paraphrases.filter(votes_asked__gt=0).values_list("pk", flat=True)):
        recollect_judgments(posted)
        tally(campaign, posted)
    # As in a reopened slot, someone may have given words that are already being judged.
    judged = paraphrases.filter(Q(votes_asked__gt=0) | Q(status=Status.ACCEPTED))
    rows = list(judged.values_list("pk", "status", "entry__choice_request__item"))
    givers = who_gave([pk for pk, _, _ in rows])
    for pk, status, choosing in rows:
        items = list(SHOWN_AS.filter(paraphrase=pk).values_list("item", flat=True))
        if status == Status.ACCEPTED:
            items.append(choosing)
        bar_authors(hits=HIT.objects.filter(items__in=items), authors=givers[pk])


def _identity(paraphrase: Paraphrase) -> tuple[object, ...]:
    return (
        paraphrase.entry_id,
        paraphrase.span_id,
        paraphrase.start,
        paraphrase.end,
        paraphrase.text,
    )
