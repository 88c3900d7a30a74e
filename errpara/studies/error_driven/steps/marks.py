"""Speakers of the target language mark what looks wrong, and alignment finds its source."""

from collections import Counter, defaultdict

from django.db import transaction
from django.db.models import QuerySet

from errpara.campaigns.batches import get_batch
from errpara.campaigns.collect import Collect
from errpara.campaigns.computation import RowComputation
from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.steps import FillHITs, note_components
from errpara.core.bulk import save_all
from errpara.engines.aligning import load_aligner
from errpara.engines.registry import get_parser
from errpara.studies.error_driven.models import IN_ROUND_TRIP, SpanStage
from errpara.studies.error_driven.settings import Settings
from errpara.studies.models import ErrorSpan
from evaluation.spans.projection import project
from evaluation.text.protected import fit_spans
from evaluation.text.ranges import Range
from hits.kinds import mark
from hits.models import Answer
from hits.offers import post_in_hits


def _being_marked(campaign: Campaign) -> QuerySet[Entry]:
    entries = campaign.entries.filter(stage=SpanStage.MARK).select_related("sentence")
    return (
        entries if Settings.of(campaign).detector == Settings.Detector.MARKING else entries.none()
    )


class PostMarking(FillHITs[Entry]):
    name = "post marking HITs"

    def due(self) -> QuerySet[Entry]:
        return _being_marked(self.campaign).filter(marking_item=None).order_by("pk")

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
        for entry, item in zip(rows, items, strict=True):
            entry.marking_item = item
        save_all(rows, ["marking_item"])
        return len(rows)


class CollectMarks(Collect):
    """Spans that workers may already have paraphrased stay, whatever becomes of their markers."""

    name = "collect marks"
    kinds = [mark.KIND.name]

    def read(self, hits: list[int]) -> set[int]:
        return set()


class ProjectMarks(RowComputation[Entry]):
    name = "project marks"

    def due(self) -> QuerySet[Entry]:
        if Settings.of(self.campaign).detector == Settings.Detector.KNOWN:
            return self.campaign.entries.filter(stage=SpanStage.MARK).select_related("sentence")
        return _being_marked(self.campaign).filter(marking_item__hit__unfilled_slots=0)

    def run(self, rows: list[Entry]) -> None:
        settings = Settings.of(self.campaign)
        campaign, aligner, parser = self.campaign, load_aligner(), get_parser(settings.parser)
        note_components(
            campaign, aligner=aligner.signature, parser=parser.load(campaign.source_language)
        )
        agreed = _agreed_marks([entry.marking_item_id for entry in rows])
        marked = [e for e in rows if agreed.get(e.marking_item_id) or e.sentence.known_errors]
        texts = [entry.sentence.text for entry in marked]
        links = aligner.align(texts, [entry.translation for entry in marked])
        parses = parser.parse(texts, campaign.source_language)
        spans: list[ErrorSpan] = []
        for entry, text, own_links, parse in zip(marked, texts, links, parses, strict=True):
            known = {} if entry.marking_item_id else entry.sentence.known_errors
            found = project(
                text,
                agreed.get(entry.marking_item_id)
                or [Range(*m) for m in known.get("translation", ())],
                own_links,
                parse,
                max_tokens=settings.max_span_tokens,
                in_source=[Range(*each) for each in known.get("text", ())],
            )
            spans += (
                ErrorSpan(entry=entry, start=start, end=end)
                for start, end in fit_spans(text, found, settings.terms())
            )
        with transaction.atomic():
            ErrorSpan.objects.bulk_create(spans, ignore_conflicts=True)
            Entry.objects.filter(pk__in=[each.pk for each in rows]).update(stage=Entry.Stage.CROWD)


def _agreed_marks(items: list[int | None]) -> dict[int | None, list[Range]]:
    """For each item, the words that at least half of its workers marked."""
    given, texts = defaultdict(list), {}
    for answer in Answer.objects.counted().filter(item__in=items).select_related("item"):
        given[answer.item_id].append(mark.marked(answer.item.content, answer.value))
        texts[answer.item_id] = answer.item.content["text"]
    agreed: dict[int | None, list[Range]] = {}
    for item, answers in given.items():
        counts = Counter(word for words in answers for word in words)
        words = sorted(word for word, count in counts.items() if 2 * count >= len(answers))
        agreed[item] = _runs(texts[item], words)
    return agreed


def _runs(text: str, words: list[Range]) -> list[Range]:
    """Neighbouring words are one error."""
    runs: list[Range] = []
    for word in words:
        if runs and not text[runs[-1].end : word.start].strip():
            runs[-1] = Range(runs[-1].start, word.end)
        else:
            runs.append(word)
    return runs
