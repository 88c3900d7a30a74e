"""The best variant of each sentence, with its translation."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from django.db.models import QuerySet

from errpara.campaigns.models import Campaign, Entry, Selection, Variant
from errpara.datasets.tables import TABLES
from errpara.files.tmx_writing import Unit, tmx_chunks


class Best(NamedTuple):
    variant: Variant
    chosen_by: str


def choose(variants: Sequence[Variant]) -> Best:
    """The report's oracle, in which the original wins a tie. Without a reference, the selection."""
    if scored := [variant for variant in variants if variant.scores]:
        return Best(min(scored, key=lambda variant: variant.ter or 0), "oracle: lowest TER")
    picks = {pick.by: variant for variant in variants for pick in variant.selections.all()}
    by = Selection.By.PEOPLE if Selection.By.PEOPLE in picks else Selection.By.SELECTOR
    if by in picks and not picks[by].is_original:
        return Best(picks[by], f"{by}: no reference")
    return Best(variants[0], "original: no reference")


def translated_variants(campaign: Campaign) -> QuerySet[Variant]:
    variants = TABLES["variants"].rows(campaign)
    return variants.filter(entry__stage=Entry.Stage.DONE, stage=Variant.Stage.DONE)


def best_variants(campaign: Campaign) -> Iterator[Best]:
    translated = translated_variants(campaign).prefetch_related("selections")
    variants = translated.order_by("entry_id", "number").iterator(1000)
    for _, of_one_sentence in groupby(variants, key=lambda variant: variant.entry_id):
        yield choose(list(of_one_sentence))


def best_lines(side: Callable[[Variant], str], campaign: Campaign) -> Iterator[str]:
    """One side of the parallel text. A break within a text would put the sides out of step."""
    for best in best_variants(campaign):
        yield " ".join(side(best.variant).splitlines()) + "\n"


def best_tmx(campaign: Campaign) -> Iterator[bytes]:
    return tmx_chunks(
        (_unit(best, campaign) for best in best_variants(campaign)),
        source_language=campaign.source_language,
        target_language=campaign.target_language,
    )


def _unit(best: Best, campaign: Campaign) -> Unit:
    variant, sentence = best.variant, best.variant.entry.sentence
    properties = {
        "chosen-by": best.chosen_by,
        "original": sentence.text,
        "machine-translated-by": campaign.engine,
        "simulated-crowd": "true" if variant.simulated else "false",  # type: ignore[attr-defined]
    }
    return Unit(sentence.key, variant.text, variant.translation, properties)
