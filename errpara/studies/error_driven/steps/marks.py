"""Speakers of the target language mark what looks wrong, and alignment finds its source."""

from collections import Counter, defaultdict

from django.db import transaction
from django.db.models import QuerySet

from errpara.campaigns.batches import get_batch
from errpara.campaigns.collect import Collect
from errpara.campaigns.computation import RowComputation
from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.steps import FillHITs, note_components
from errpara.engines.aligning import load_aligner
from errpara.engines.registry import get_parser
from errpara.studies.error_driven.models import IN_ROUND_TRIP, MarkRequest, SpanStage
from errpara.studies.error_driven.settings import Settings
from errpara.studies.models import ErrorSpan
from evaluation.spans.projection import project
from evaluation.text.parts import within_parts
from evaluation.text.protected import fit_spans
from evaluation.text.ranges import Range
from hits.kinds import mark
from hits.models import Answer
from hits.offers import post_in_hits


def _being_marked(campaign: Campaign) -> QuerySet[Entry]:
    return campaign.entries.filter(stage=SpanStage.MARK)


class PostMarking(FillHITs[Entry]):
    name = "post marking HITs"

    def due(self) -> QuerySet[Entry]:
        return _being_marked(self.campaign).filter(mark_request=None).order_by("pk")

    @property
    def hit_size(self) -> int:
        return Settings.of(self.campaign).translations_per_hit

    def is_more_coming(self) -> bool:
        return self.campaign.entries.filter(stage__in=IN_ROUND_TRIP).exists()

    def run(self, rows: list[Entry]) -> int:
        campaign, rows = self.campaign, rows[: self._postable(len(rows))]
        items = post_in_hits(
            batch=get_batch(campaign, mark.KIND.name, language=campaign.target_language),
            contents=[mark.content(text=entry.translation) for entry in rows],
            size=self.hit_size,
            slots=Settings.of(campaign).mark_workers,
        )
        MarkRequest.objects.bulk_create(
            MarkRequest(entry=entry, item=item) for entry, item in zip(rows, items, strict=True)
        )
        return len(rows)


class CollectMarks(Collect):
    """Notes that marking HITs have been read, and redoes nothing.

    Workers may already have paraphrased the spans, so they stay whatever becomes of their markers.
    """

    name = "collect marks"
    kinds = [mark.KIND.name]

    def read(self, hits: list[int]) -> set[int]:
        return set()


class ProjectMarks(RowComputation[Entry]):
    name = "project marks"

    def due(self) -> QuerySet[Entry]:
        entries = _being_marked(self.campaign).select_related("sentence")
        if Settings.of(self.campaign).detector == Settings.Detector.KNOWN:
            return entries
        return entries.filter(mark_request__item__hit__unfilled_slots=0)

    def run(self, rows: list[Entry]) -> None:
        settings = Settings.of(self.campaign)
        campaign, aligner, parser = self.campaign, load_aligner(), get_parser(settings.parser)
        note_components(
            campaign, aligner=aligner.signature, parser=parser.load(campaign.source_language)
        )
        if settings.detector == Settings.Detector.KNOWN:
            errors = {entry.pk: entry.sentence.known_errors for entry in rows}
        else:
            errors = {pk: {"translation": marks} for pk, marks in _agreed_marks(rows).items()}
        marked = [entry for entry in rows if errors.get(entry.pk)]
        texts = [entry.sentence.text for entry in marked]
        links = aligner.align(texts, [entry.translation for entry in marked])
        parses = parser.parse(texts, campaign.source_language)
        spans: list[ErrorSpan] = []
        for entry, text, own_links, parse in zip(marked, texts, links, parses, strict=True):
            found = project(
                text,
                [Range(*each) for each in errors[entry.pk].get("translation", ())],
                own_links,
                parse,
                max_tokens=settings.max_span_tokens,
                in_source=[Range(*each) for each in errors[entry.pk].get("text", ())],
            )
            spans += (
                ErrorSpan(entry=entry, start=start, end=end)
                for start, end in fit_spans(text, within_parts(text, found), settings.terms())
            )
        with transaction.atomic():
            ErrorSpan.objects.bulk_create(spans, ignore_conflicts=True)
            Entry.objects.filter(pk__in=[each.pk for each in rows]).update(stage=Entry.Stage.CROWD)


def _agreed_marks(entries: list[Entry]) -> dict[int, list[Range]]:
    """Find the words that at least half of a sentence's markers marked, by entry if it has any."""
    given, texts = defaultdict(list), {}
    answers = Answer.objects.counted().filter(item__mark_request__entry__in=entries)
    for pk, content, value in answers.values_list(
        "item__mark_request__entry", "item__content", "value"
    ):
        given[pk].append(mark.marked(content, value))
        texts[pk] = content["text"]
    agreed = {}
    for pk, marks in given.items():
        counts = Counter(word for words in marks for word in words)
        if words := sorted(word for word, count in counts.items() if 2 * count >= len(marks)):
            agreed[pk] = _runs(texts[pk], words)
    return agreed


def _runs(text: str, words: list[Range]) -> list[Range]:
    """Join neighbouring words into one error."""
    runs: list[Range] = []
    for word in words:
        if runs and not text[runs[-1].end : word.start].strip():
            runs[-1] = Range(runs[-1].start, word.end)
        else:
            runs.append(word)
    return runs
