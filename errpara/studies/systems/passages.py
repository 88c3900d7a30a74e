"""A campaign's text as passages: runs of one document that a rater reads for every system."""

import random
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from django.db.models import F, Q

from errpara.campaigns.models import Campaign
from errpara.corpus.models import Sentence
from errpara.studies.models import RatedText
from errpara.studies.systems.outputs import given_outputs
from errpara.studies.systems.settings import Settings
from evaluation.statistics.adaptive import FIRST_ROUND
from evaluation.statistics.passages import cut


class Output(NamedTuple):
    """What planning needs of a RatedText, since a model for each would take seconds."""

    entry_id: int
    system: str
    text: str
    is_posted: bool = False
    suggested: Sequence[Any] = ()
    pk: int = 0


class Segment(NamedTuple):
    entry: int
    shown: str  # the source, or the reference that stands in for it
    outputs: Mapping[str, Output]  # none, if it is only context
    note: str = ""
    unchanged: str = ""  # the translation of one that is only context


class Passage(NamedTuple):
    document: Sequence[Segment]
    places: Sequence[int]  # in the document
    keeps_sides: bool = True  # each system has one column throughout, so that it reads as a text

    @property
    def segments(self) -> list[Segment]:
        return [self.document[place] for place in self.places]

    def unrated(self, systems: Iterable[str] | None = None) -> list[Output]:
        wanted = None if systems is None else set(systems)
        return [
            output
            for segment in self.segments
            for system, output in segment.outputs.items()
            if not output.is_posted and (wanted is None or system in wanted)
        ]


def count_texts(outputs: Iterable[Output]) -> int:
    """Count what is rated, since equal outputs of a sentence are rated once."""
    return len({(output.entry_id, output.text) for output in outputs})


def stored_passages(campaign: Campaign) -> list[Passage]:
    by_entry: defaultdict[int, dict[str, Output]] = defaultdict(dict)
    stored = RatedText.objects.of(campaign).annotate(
        system=F("key"), is_posted=Q(state=RatedText.State.POSTED)
    )
    for output in map(Output._make, stored.order_by("system").values_list(*Output._fields)):
        by_entry[output.entry_id][output.system] = output
    entries = campaign.entries.select_related("sentence").order_by("pk")
    return _passages(campaign, ((e.pk, e.sentence, by_entry[e.pk]) for e in entries))


def foreseen_passages(campaign: Campaign) -> list[Passage]:
    """Plan the passages before anything has run, as if each engine gave a text of its own."""
    settings = Settings.of(campaign)

    def outputs(sentence: Sentence) -> dict[str, Output]:
        texts = given_outputs(sentence, settings) | {name: name for name in settings.engine_names}
        return {system: Output(sentence.pk, system, text) for system, text in texts.items()}

    sentences = campaign.corpus.sentences.iterator()
    return _passages(campaign, ((each.pk, each, outputs(each)) for each in sentences))


def _passages(
    campaign: Campaign, rows: Iterable[tuple[int, Sentence, Mapping[str, Output]]]
) -> list[Passage]:
    """Cut the text into passages, shuffled so that whatever is rated first is a fair sample."""
    settings, documents = Settings.of(campaign), defaultdict(list)
    is_source_shown = settings.rate_against == Settings.Against.SOURCE
    rates_a_gain, seen = settings.rates_a_gain, set()
    for pk, sentence, outputs in rows:
        shown = sentence.text if is_source_shown else next(iter(sentence.references), "")
        # In a document a repeat has its own context. Without one it would be the same work.
        work = (shown, *sorted((name, each.text) for name, each in outputs.items()))
        if shown and outputs and (sentence.document or work not in seen):
            documents[sentence.document].append(Segment(pk, shown, outputs, sentence.context))
            seen.add(work)
        elif shown and sentence.document and rates_a_gain:
            context = Segment(pk, shown, {}, unchanged=sentence.supplied_translation)
            documents[sentence.document].append(context)
    rated = {
        name: with_outputs
        for name, document in documents.items()
        if (with_outputs := [place for place, each in enumerate(document) if each.outputs])
    }
    first_round = int(FIRST_ROUND * sum(map(len, rated.values())))
    passages = []
    for name in rated:
        document = documents[name]
        systems, size = max(len(each.outputs) for each in document), settings.ratings_per_hit
        if settings.adaptive_percent:
            size = min(size, systems * first_round)
        for places in cut(rated[name], systems=systems, ratings_per_hit=size):
            own = [document[place] for place in places]
            loose = Passage(own, range(len(own)), keeps_sides=False)
            passages.append(Passage(document, places, not rates_a_gain) if name else loose)
    random.Random(campaign.seed).shuffle(passages)
    return passages
