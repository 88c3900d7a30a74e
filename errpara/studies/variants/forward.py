"""Translates sentences and variants, by the engine or from the researcher's files."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import TypeVar

from errpara.campaigns.computation import EntryStep
from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.steps import note_components
from errpara.campaigns.translation_cache import CachedTranslator, Memory
from errpara.core.bulk import save_all
from errpara.engines.faults import find_fault, is_sound
from errpara.engines.registry import chunk_size_for
from errpara.improving.choice import reproduces
from errpara.nlp.parted_translation import flat, parts_to_send, translate_apart
from errpara.studies.models import Variant
from errpara.studies.models.variants import TranslationStage
from errpara.studies.variants.settings import TranslationSettings

Row = TypeVar("Row")


def by_route(rows: Iterable[Row], entry_of: Callable[[Row], Entry]) -> dict[bool, list[Row]]:
    """Group the rows by whether their sentence's own system translates, through files."""
    routes = defaultdict(list)
    for row in rows:
        routes[bool(entry_of(row).first.own_system)].append(row)
    return routes


def translate_forward(
    campaign: Campaign, texts: Sequence[str], *, by_file: bool = False
) -> dict[str, str]:
    """Translate texts, and map each to the result. Those yet to be supplied are missing."""
    if not texts:
        return {}
    if by_file or campaign.translates_by_file:
        note_components(campaign, engine="supplied by file")
        return _recall_supplied(campaign, texts)
    engine = forward_engine(campaign)
    return dict(zip(texts, engine.translate(texts), strict=True))


def lines_to_supply(text: str) -> list[str]:
    """The lines that the researcher's system gets for a text: one for each part."""
    return list(map(flat, parts_to_send(text)))


def _recall_supplied(campaign: Campaign, texts: Sequence[str]) -> dict[str, str]:
    lines = {text: lines_to_supply(text) for text in texts}
    known = supplied_memory(campaign).recall({*texts, *chain(*lines.values())})
    ready = [text for text in texts if all(line in known for line in lines[text])]
    made = translate_apart(ready, lambda parts: [known[flat(p)] for p in parts])
    return dict(zip(ready, made, strict=True)) | {t: known[t] for t in texts if t in known}


def supplied_memory(campaign: Campaign) -> Memory:
    signature = f"supplied by file to campaign {campaign.pk}"
    return Memory(signature, campaign.source_language, campaign.target_language)


def from_other_systems(campaign: Campaign, entries: Iterable[Entry]) -> dict[Entry, str]:
    """Find the supplied translations that the engine does not reproduce, and give its own."""
    supplied = [each for each in entries if each.is_supplied and not campaign.translates_by_file]
    made = translate_forward(campaign, [each.sentence.text for each in supplied])
    pairs = ((each, made[each.sentence.text]) for each in supplied)
    return {each: own for each, own in pairs if not reproduces(own, each.translation)}


def forward_engine(campaign: Campaign) -> CachedTranslator:
    pair, terms = (
        (campaign.source_language, campaign.target_language),
        TranslationSettings.of(campaign).terms(),
    )
    engine = CachedTranslator.load(campaign.engine, *pair, terms)
    note_components(campaign, engine=engine.memory.signature)
    if terms.terms:
        note_components(campaign, glossary=terms.signature)
    return engine


def take_translation(row: Entry | Variant, text: str, translation: str | None, then: str) -> None:
    """Give `row` its translation, and move it to stage `then` if that is usable."""
    if translation is None:
        row.stage = TranslationStage.AWAIT_FILE  # variants have a stage of that name too
        return
    row.translation, row.stage = translation, then
    if fault := find_fault(text, translation):
        row.fail(f"Translation: {fault}")


class Translate(EntryStep):
    name = "translate"
    only_at = TranslationStage.TRANSLATE

    @property
    def chunk_size(self) -> int:  # type: ignore[override]
        return chunk_size_for(self.campaign.engine)

    @abstractmethod
    def next_stage(self, entry: Entry) -> str: ...

    def run(self, rows: list[Entry]) -> None:
        self.translate(rows)
        save_all(rows, ["translation", "is_supplied", "stage", "failure"])

    def translate(self, rows: list[Entry]) -> None:
        uses_supplied = TranslationSettings.of(self.campaign).keeps_supplied_translations
        for entry in rows:
            own = entry.sentence.supplied_translation
            entry.is_supplied = uses_supplied and is_sound(entry.sentence.text, own)
        texts = [entry.sentence.text for entry in rows if not entry.is_supplied]
        made = translate_forward(self.campaign, texts)
        for entry in rows:
            text = entry.sentence.text
            output = entry.sentence.supplied_translation if entry.is_supplied else made.get(text)
            take_translation(entry, text, output, then=self.next_stage(entry))
