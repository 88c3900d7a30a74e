"""Translates sentences, and finds the spans that the translation probably gets wrong."""

from functools import cached_property

from django.db import transaction
from django.db.models import Exists, QuerySet

from errpara.campaigns.computation import EntryStep
from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.states import lock_campaign
from errpara.campaigns.steps import Step, note_components
from errpara.campaigns.translation_cache import CachedTranslator
from errpara.core.bulk import NewRows, save_all
from errpara.engines.faults import find_fault
from errpara.engines.registry import chunk_size_for
from errpara.studies.error_driven.components import load_detector, load_rule
from errpara.studies.error_driven.forecast import cost_of_a_span
from errpara.studies.error_driven.left_alone import idle_texts
from errpara.studies.error_driven.models import IN_ROUND_TRIP, ProposedSpans, SpanStage
from errpara.studies.error_driven.settings import Settings
from errpara.studies.models import ErrorSpan
from errpara.studies.models.variants import TranslationStage
from errpara.studies.variants.forward import Translate
from evaluation.edit_distance import alignment
from evaluation.spans.proposals import Proposal, count_words, pick

# A share of a very short text would hold no span, and so nobody would be asked about it.
LEAST_HINTED_WORDS = 10


class TranslateSentences(Translate):
    def run(self, rows: list[Entry]) -> None:
        if Settings.of(self.campaign).edit_percent:
            firsts = [row.pk for row in rows if not row.twin_of_id]
            Entry.objects.filter(pk__in=firsts).update(needs_draft=True)
        super().run(rows)

    def translate(self, rows: list[Entry]) -> None:
        """Let a sentence that fails in one of several languages go on: a rewrite may translate."""
        having = ErrorSpan.objects.filter(entry__in=rows).values_list("entry", flat=True)
        self._with_spans = set(having)  # they are starting over
        super().translate(rows)
        if (failed := [row for row in rows if row.failure]) and self.campaign.has_languages:
            for entry in failed:
                entry.stage, entry.failure = Entry.Stage.CROWD, ""

    def next_stage(self, entry: Entry) -> str:
        """Send a sentence to its detector, unless it is a twin, has spans or is left alone.

        An edition's spans only rank and hint, so it has none where people paraphrase spans.
        """
        settings = Settings.of(self.campaign)
        has_no_use = self.campaign.edition_of_id and not settings.edit_percent
        is_done = entry.twin_of_id or entry.pk in self._with_spans
        if is_done or entry.sentence.text in self._idle or has_no_use:
            return Entry.Stage.CROWD
        if settings.follows_marks:
            return SpanStage.MARK
        return SpanStage.BACK_TRANSLATE if settings.translates_back else SpanStage.FIND_SPANS

    @cached_property
    def _idle(self) -> frozenset[str]:
        return idle_texts(self.campaign)


class BackTranslate(EntryStep):
    name = "back-translate"
    only_at = SpanStage.BACK_TRANSLATE

    @property
    def chunk_size(self) -> int:  # type: ignore[override]
        return chunk_size_for(Settings.of(self.campaign).engine_for_way_back)

    def run(self, rows: list[Entry]) -> None:
        campaign = self.campaign
        engine = CachedTranslator.load(
            Settings.of(campaign).engine_for_way_back,
            campaign.target_language,
            campaign.source_language,
        )
        note_components(campaign, back_engine=engine.memory.signature)
        outputs = engine.translate([entry.translation for entry in rows])
        for entry, output in zip(rows, outputs, strict=True):
            entry.back_translation, entry.stage = output, SpanStage.FIND_SPANS
            if fault := find_fault(entry.translation, output):
                entry.fail(f"Back-translation: {fault}")
        save_all(rows, ["back_translation", "stage", "failure"])


class FindSpans(EntryStep):
    name = "find spans"
    only_at = SpanStage.FIND_SPANS

    def run(self, rows: list[Entry]) -> None:
        if Settings.of(self.campaign).detector == Settings.Detector.RULE:
            self._apply_rule(rows)
        else:
            self._propose(rows)

    def _apply_rule(self, rows: list[Entry]) -> None:
        detector = load_rule(self.campaign)
        note_components(self.campaign, **detector.signatures)
        detections = detector.detect(
            [entry.sentence.text for entry in rows], [entry.back_translation for entry in rows]
        )
        spans: list[ErrorSpan] = []
        for entry, found in zip(rows, detections, strict=True):
            entry.alignment, entry.stage = alignment.to_json(found.columns), Entry.Stage.CROWD
            spans += (ErrorSpan(entry=entry, start=start, end=end) for start, end in found.spans)
        with transaction.atomic():
            ErrorSpan.objects.bulk_create(spans, ignore_conflicts=True)
            save_all(rows, ["alignment", "stage"])

    def _propose(self, rows: list[Entry]) -> None:
        detector = load_detector(self.campaign)
        note_components(self.campaign, **detector.signatures)
        proposed = detector.propose(
            [entry.sentence.text for entry in rows],
            [entry.translation for entry in rows],
        )
        new = [ProposedSpans(entry=row, spans=own) for row, own in zip(rows, proposed, strict=True)]
        with transaction.atomic():
            # A sentence whose translation was corrected may have some already.
            ProposedSpans.objects.bulk_create(
                new, update_conflicts=True, unique_fields=["entry"], update_fields=["spans"]
            )
            Entry.objects.filter(pk__in=[row.pk for row in rows]).update(stage=SpanStage.PICK_SPANS)


class PickSpans(Step[Campaign]):
    """Picks the best proposals that the budget covers, once every sentence has made its own."""

    name = "pick spans"
    only_at = SpanStage.PICK_SPANS

    def due(self) -> QuerySet[Campaign]:
        campaign = self.campaign
        coming = [TranslationStage.AWAIT_FILE, *IN_ROUND_TRIP]
        return Campaign.objects.filter(
            Exists(self._waiting()),
            ~Exists(campaign.entries.filter(stage__in=coming)),
            pk=campaign.pk,
        )

    def _do_chunk(self) -> int:
        if not self.has_work():
            return 0
        waiting = (
            self._waiting().order_by("pk").values_list("pk", "sentence__text", "proposed__spans")
        )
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
            ProposedSpans.objects.filter(entry__in=ids).delete()
            return entries.update(stage=Entry.Stage.CROWD)

    def _waiting(self) -> QuerySet[Entry]:
        return self.campaign.entries.filter(stage=SpanStage.PICK_SPANS)

    def _left(self) -> dict[str, int]:
        """Count the spans or words that earlier sentences have left of the budget."""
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
