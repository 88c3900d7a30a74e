"""From the spans that a detector proposed to those that the budget covers."""

from django.db import transaction
from django.db.models import Exists, QuerySet

from errpara.campaigns.lifecycle import lock_campaign
from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.steps.base import Step
from errpara.core.bulk import NewRows
from errpara.studies.error_driven.forecast import cost_of_a_span
from errpara.studies.error_driven.left_alone import idle_texts
from errpara.studies.error_driven.settings import Settings
from errpara.studies.error_driven.stages import IN_ROUND_TRIP, SpanStage
from errpara.studies.models import ErrorSpan
from errpara.studies.variants.stages import TranslationStage
from evaluation.spans.proposals import Proposal, count_words, pick

# A share of a very short text would hold no span, and so nobody would be asked about it.
LEAST_HINTED_WORDS = 10


class PickSpans(Step[Campaign]):
    """Waits for every sentence, since the best spans may all be in the last of them."""

    name = "pick spans"

    def due(self) -> QuerySet[Campaign]:
        campaign = self.campaign
        if Settings.of(campaign).detector not in Settings.RANKING_DETECTORS:
            return Campaign.objects.none()
        coming = [TranslationStage.AWAIT_FILE, *IN_ROUND_TRIP]
        return Campaign.objects.filter(
            Exists(self._waiting()),
            ~Exists(campaign.entries.filter(stage__in=coming)),
            pk=campaign.pk,
        )

    def _do_chunk(self) -> int:
        if not self.has_work():
            return 0
        waiting = self._waiting().order_by("pk").values_list("pk", "sentence__text", "proposals")
        read = [
            (pk, text, [Proposal(*each) for each in proposed])
            for pk, text, proposed in waiting.iterator(1000)
        ]
        if not read:  # another process has just done it
            return 0
        ids, texts, proposals = zip(*read, strict=True)
        picks = pick(texts, proposals, **self._left())
        picked = (
            ErrorSpan(entry_id=pk, start=start, end=end, score=score)
            for pk, proposed, spans in zip(ids, proposals, picks, strict=True)
            for start, end, score in sorted(proposed)
            if (start, end) in spans
        )
        new, entries = NewRows(ErrorSpan, picked), self._waiting().filter(pk__in=ids)
        with transaction.atomic():
            is_changed = lock_campaign(self.campaign).settings != self.campaign.settings
            if is_changed or entries.count() < len(ids):
                return 0
            new.insert()
            return entries.update(stage=Entry.Stage.CROWD, proposals=[])

    def _waiting(self) -> QuerySet[Entry]:
        return self.campaign.entries.filter(stage=SpanStage.PICK_SPANS)

    def _left(self) -> dict[str, int]:
        """Sentences that are added later get what the earlier ones have left."""
        campaign, settings = self.campaign, Settings.of(self.campaign)
        spans = ErrorSpan.objects.of(campaign).filter(score__gt=0).with_sentences()
        if settings.span_money and (cost := cost_of_a_span(campaign)):
            return {"spans": max(int(settings.span_money / cost) - spans.count(), 0)}
        usable = campaign.entries.filter(twin_of=None).exclude(stage=Entry.Stage.FAILED)
        texts = usable.values_list("sentence__text", flat=True).iterator()
        idle = idle_texts(campaign)
        words = sum(count_words(text) for text in texts if text not in idle)
        taken = sum(count_words(span.own_words) for span in spans.iterator(1000))
        least = LEAST_HINTED_WORDS if settings.edit_percent and settings.span_percent else 0
        return {"words": max(max(words * settings.span_percent // 100, least) - taken, 0)}
