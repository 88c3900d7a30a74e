"""From sentences to the spans that the translation probably gets wrong."""

from functools import cached_property

from django.db import transaction

from errpara.campaigns.models import Entry
from errpara.campaigns.steps.base import EntryStep, note_components
from errpara.campaigns.translation_cache import CachedTranslator
from errpara.core.bulk import save_all
from errpara.engines.faults import find_fault
from errpara.engines.registry import chunk_size_for
from errpara.studies.error_driven.components import load_detector, load_rule
from errpara.studies.error_driven.left_alone import idle_texts
from errpara.studies.error_driven.settings import Settings
from errpara.studies.error_driven.stages import SpanStage
from errpara.studies.models import ErrorSpan
from errpara.studies.variants.forward import Translate
from evaluation.edit_distance import alignment

AFTER_TRANSLATING: dict[str, str] = {
    Settings.Detector.RULE: SpanStage.BACK_TRANSLATE,
    Settings.Detector.MARKING: SpanStage.MARK,
    Settings.Detector.KNOWN: SpanStage.MARK,
    **dict.fromkeys(Settings.RANKING_DETECTORS, SpanStage.FIND_SPANS),
}


class TranslateSentences(Translate):
    def run(self, rows: list[Entry]) -> None:
        if Settings.of(self.campaign).edit_percent:
            firsts = [row.pk for row in rows if not row.twin_of_id]
            Entry.objects.filter(pk__in=firsts).update(needs_draft=True)
        super().run(rows)

    def next_stage(self, entry: Entry) -> str:
        """A twin has no spans of its own, nor has a sentence that is left alone."""
        if entry.twin_of_id or entry.sentence.text in self._idle:
            return Entry.Stage.CROWD
        return AFTER_TRANSLATING[Settings.of(self.campaign).detector]

    @cached_property
    def _idle(self) -> frozenset[str]:
        return idle_texts(self.campaign)


class BackTranslate(EntryStep):
    name = "back-translate"
    stage = SpanStage.BACK_TRANSLATE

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
    stage = SpanStage.FIND_SPANS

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
        for entry, proposals in zip(rows, proposed, strict=True):
            entry.proposals, entry.stage = proposals, SpanStage.PICK_SPANS
        save_all(rows, ["proposals", "stage"])
