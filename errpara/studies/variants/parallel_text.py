"""One variant of each sentence as parallel text: the delivered one, or the oracle's."""

from collections.abc import Callable, Iterator
from functools import partial
from operator import attrgetter
from typing import Any

from django.db.models import F, FloatField, IntegerField, OuterRef, QuerySet, Subquery, Value
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Coalesce

from errpara.campaigns.exports import TEXT, Export
from errpara.campaigns.models import Campaign, Entry
from errpara.formats.tmx_export import Unit, tmx_chunks
from errpara.studies.models import Variant
from errpara.studies.variants.delivery import as_delivered, delivered
from errpara.studies.variants.settings import Measuring
from evaluation.metrics import METRICS


def delivered_variants(campaign: Campaign) -> QuerySet[Variant]:
    """Each sentence's delivered variant, or else its original, with `chosen_by` and `output`."""
    number = Coalesce(delivered("variant__number", entry="entry"), 0, output_field=IntegerField())
    chosen_by = Coalesce(delivered("by", entry="entry"), Value("original"))
    variants = _finished(campaign).filter(number=number)
    return variants.annotate(chosen_by=chosen_by, output=as_delivered())


def oracle_variants(campaign: Campaign) -> QuerySet[Variant]:
    """The best variant of each sentence with a reference. The original wins a tie."""
    scored = Variant.objects.filter(entry=OuterRef("entry"), scores__isnull=False, is_extra=False)
    metric = METRICS[Measuring.of(campaign).metric]
    cost = KT("scores__ter" if metric.name == "ter" else "scores__cost__0")
    why = f"oracle: {'lowest' if metric.is_lower_better else 'highest'} {metric.label}"
    lowest = scored.order_by(Cast(cost, FloatField()), "number").values("pk")[:1]
    variants = _finished(campaign).filter(pk=Subquery(lowest))
    return variants.annotate(chosen_by=Value(why), output=F("translation"))


def _finished(campaign: Campaign) -> QuerySet[Variant]:
    from errpara.studies.variants.tables import all_variants  # slow to import

    current = all_variants(campaign).filter(entry__sentence__is_gone=False)
    return current.filter(entry__stage=Entry.Stage.DONE).order_by("entry__sentence")


def side_lines(variants: QuerySet[Variant], side: Callable[[Variant], str]) -> Iterator[str]:
    """Yield one side of the parallel text, with each text on one line to keep them in step."""
    for variant in variants.iterator(1000):
        yield " ".join(side(variant).splitlines()) + "\n"


def as_tmx(variants: QuerySet[Variant], campaign: Campaign) -> Iterator[bytes]:
    return tmx_chunks(
        (_unit(variant, campaign) for variant in variants.iterator(1000)),
        source_language=campaign.source_language,
        target_language=campaign.target_language,
    )


def _unit(variant: Any, campaign: Campaign) -> Unit:
    sentence = variant.entry.sentence
    properties = {
        "chosen-by": variant.chosen_by,
        "original": sentence.text,
        "machine-translated-by": campaign.engine,
        "simulated-crowd": "true" if variant.simulated else "false",
    }
    return Unit(sentence.key, variant.text, variant.output, properties)


def _parallel_text(
    name: str, whose: str, variants: Callable[[Campaign], QuerySet[Any]], arrives: str
) -> list[Export]:
    export = partial(Export, made_from=variants, arrives=arrives)

    def side(ending: str, title: str, attribute: str) -> Export:
        read = attrgetter(attribute)
        return export(
            f"{name}.{ending}.txt",
            title,
            TEXT,
            lambda c: map(str.encode, side_lines(variants(c), read)),
        )

    return [
        side("source", f"{whose} source texts", "text"),
        side("target", f"{whose} translations", "output"),
        side("ids", f"{whose} sentence ids", "entry.sentence.key"),
        export(
            f"{name}.tmx",
            f"{whose} translation memory",
            "application/xml",
            lambda c: as_tmx(variants(c), c),
        ),
    ]


PARALLEL_TEXT = [
    *_parallel_text("best", "Delivered", delivered_variants, "when a sentence is done"),
    *_parallel_text(
        "oracle", "The oracle’s", oracle_variants, "when a sentence with a reference is done"
    ),
]
