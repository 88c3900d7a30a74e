"""Gathers each sentence's outputs, with the marks to begin with and the metrics' figures."""

import io
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from django.db import models, transaction

from errpara.campaigns.computation import EntryStep
from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.registry import study_of
from errpara.campaigns.steps import note_components
from errpara.campaigns.translation_cache import CachedTranslator
from errpara.corpus.models import Sentence
from errpara.engines.aligning import load_aligner
from errpara.engines.registry import choose_parser
from errpara.formats.appraise import AppraiseRow
from errpara.formats.corpora.columns import SUPPLIED
from errpara.formats.mqm import MqmRating, as_cell
from errpara.formats.rating_files import read_any_ratings
from errpara.formats.text import InputFile
from errpara.nlp.detectors import Detector, make_detector
from errpara.studies.models import RatedText
from errpara.studies.systems.sentence_index import SentenceIndex, place_of
from errpara.studies.systems.settings import Settings
from evaluation.error_marks import MINOR, Mark
from evaluation.errors import UserError
from evaluation.metrics import Segment, reported_metrics
from evaluation.spans.proposals import pick_share
from evaluation.text.ranges import Range, overlap

REFERENCE = "reference"
SUGGESTED_SHARE, LONGEST_SUGGESTION = 0.15, 5


class OutputStage(models.TextChoices):
    GATHER = "gather", "Outputs being gathered"


def given_outputs(sentence: Sentence, settings: Settings) -> dict[str, str]:
    """The outputs that came with the corpus, by system."""
    chosen = settings.chosen_systems
    outputs = {
        _apart(name, settings): text
        for name, text in sentence.outputs.items()
        if name in chosen or not chosen
    }
    own = sentence.supplied_translation
    is_new = own not in sentence.outputs.values()
    if own and (is_new or settings.is_supplied_a_system) and (SUPPLIED in chosen or not chosen):
        outputs[SUPPLIED] = own
    if settings.rates_references:
        is_first_shown = settings.rate_against == Settings.Against.REFERENCE
        for number, text in enumerate(sentence.references, start=1):
            if text and number > is_first_shown:
                outputs[f"{REFERENCE} {number}".removesuffix(" 1")] = text
    return outputs


def _apart(system: str, settings: Settings) -> str:
    """Rename a corpus's system if an engine, a reference or the supplied text has its name."""
    is_taken = (
        system in settings.engine_names  # in sentences that were added later
        or (system == SUPPLIED and settings.is_supplied_a_system)
        or (settings.rates_references and re.fullmatch(rf"{REFERENCE}( \d+)?", system))
    )
    return f"{system} (file)" if is_taken else system


def system_names(campaign: Campaign) -> list[str]:
    if campaign.is_prepared and not study_of(campaign).entries_under_way().exists():
        names = RatedText.objects.of(campaign).values_list("key", flat=True)
        return sorted(set(names.distinct()))
    settings = Settings.of(campaign)
    sentences = campaign.corpus.sentences.iterator()
    given = {name for sentence in sentences for name in given_outputs(sentence, settings)}
    return sorted({*given, *settings.engine_names})


def has_texts(campaign: Campaign) -> bool:
    """Whether its sentences have texts. Those that were made from Appraise's CSV have none."""
    return not campaign.corpus.sentences.filter(text="").exists()


def load_detector(campaign: Campaign) -> Detector:
    source = campaign.source_language
    parser = choose_parser("", source).name
    return make_detector(
        "learned", source=source, parser=parser, max_tokens=LONGEST_SUGGESTION, seed=campaign.seed
    )


def marks_in_file(settings: Settings) -> dict[tuple[str, str], list[Mark]]:
    """Read the marks to begin with, by system and sentence id. The last rater's marks stand."""
    if not settings.prefill_file:
        return {}
    file = InputFile("The file of marks", io.BytesIO(settings.prefill_file.encode()), "utf-8")
    sentences = SentenceIndex(settings.campaign.corpus.sentences.all())
    found = {}
    for row in read_any_ratings(file):
        if isinstance(row, AppraiseRow) and (
            row.is_tutorial or row.is_filler or row.item_type == "BAD"
        ):
            continue
        sentence = sentences.find(row)
        text = given_outputs(sentence, settings).get(row.system) if sentence else None
        if not sentence or (text is None and row.system not in settings.engine_names):
            raise UserError(
                f"Row {row.row} is of '{row.system}' on {place_of(row)}: not rated here."
            )
        has_text = isinstance(row, MqmRating) or row.text
        is_other = has_text and text is not None and as_cell(row.text) != as_cell(text)
        if is_other or (text and not all(_fits(mark, text) for mark in row.marks or ())):
            raise UserError(f"Row {row.row} marks another text than sentence {row.segment} has.")
        found[row.system, sentence.key] = list(row.marks or ())
    if not any(found.values()):
        raise UserError("It has no error spans. Give MQM's TSV or ESA's CSV.")
    return found


class GatherOutputs(EntryStep):
    name = "gather outputs"
    only_at = OutputStage.GATHER
    chunk_size = 50

    @cached_property
    def settings(self) -> Settings:
        return Settings.of(self.campaign)

    def run(self, rows: list[Entry]) -> None:
        made = {engine: self._translate(engine, rows) for engine in self.settings.engine_names}
        outputs = [
            RatedText(entry=entry, key=system, systems=[system], text=text)
            for at, entry in enumerate(rows)
            for system, text in (
                given_outputs(entry.sentence, self.settings)
                | {engine: texts[at] for engine, texts in made.items()}
            ).items()
        ]
        self._suggest(outputs)
        self._measure([each for each in outputs if each.entry.sentence.given_references])
        with transaction.atomic():
            # An import that was cut short may have left some, under other settings.
            unposted = RatedText.objects.filter(entry__in=rows, state=RatedText.State.NEW)
            unposted.exclude(key__in={each.key for each in outputs}).delete()
            RatedText.objects.bulk_create(
                outputs,
                update_conflicts=True,  # they come round again when references are added
                unique_fields=["entry", "key"],
                update_fields=["suggested", "statistics"],
            )
            Entry.objects.filter(pk__in=[each.pk for each in rows]).update(stage=Entry.Stage.DONE)

    def _translate(self, name: str, rows: Sequence[Entry]) -> list[str]:
        campaign = self.campaign
        engine = CachedTranslator.load(name, campaign.source_language, campaign.target_language)
        note_components(campaign, engine=engine.memory.signature)
        return engine.translate([entry.sentence.text for entry in rows])

    def _measure(self, outputs: Sequence[RatedText]) -> None:
        segments = [
            Segment(each.entry.sentence.text, each.text, each.entry.sentence.given_references)
            for each in outputs
        ]
        for name, metric in reported_metrics(self.campaign.target_language).items():
            if outputs:
                note_components(self.campaign, **{name: metric.signature})
            for output, numbers in zip(outputs, metric.statistics_of(segments), strict=True):
                output.statistics[name] = numbers

    def _suggest(self, outputs: Sequence[RatedText]) -> None:
        from_file = marks_in_file(self.settings)
        for output in outputs:
            given = from_file.get((output.key, output.entry.sentence.key), [])
            output.suggested = [self._offered(m) for m in given if _fits(m, output.text)]
        if self.settings.prefill == Settings.Prefill.DETECTOR:
            open_ones = [each for each in outputs if each.text and not each.suggested]
            for output, places in zip(open_ones, self._detect(open_ones), strict=True):
                output.suggested = [Mark(*place, MINOR) for place in places]

    def _offered(self, mark: Mark) -> Mark:
        """Put a mark into the severities and categories that this campaign's raters have."""
        severities, categories = self.settings.severities, self.settings.categories
        place = (None, None) if mark.is_in_source else (mark.start, mark.end)
        nearest = severities[-1] if mark.severity == "critical" else MINOR
        severity = mark.severity if mark.severity in severities else nearest
        return Mark(*place, severity, mark.category if mark.category in categories else "")

    def _detect(self, outputs: Sequence[RatedText]) -> Iterator[list[Range]]:
        """Find suspect words in each output, by aligning those that the detector blames."""
        detector, aligner = load_detector(self.campaign), load_aligner()
        note_components(self.campaign, **detector.signatures, aligner=aligner.signature)
        sources = [each.entry.sentence.text for each in outputs]
        texts = [each.text for each in outputs]
        blamed = pick_share(sources, detector.propose(sources, texts), SUGGESTED_SHARE)
        for spans, links in zip(blamed, aligner.align(sources, texts), strict=True):
            linked = ([to for word, to in links if overlap(word, span)] for span in spans)
            yield sorted({Range(min(w).start, max(w).end) for w in linked if w})


def _fits(mark: Mark, text: str) -> bool:
    if mark.start is None or mark.end is None or mark.is_in_source:
        return True
    return mark.start < mark.end <= len(text)
