"""A sentence's translation and its ranked variants. A researcher may add one, or choose one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from django.http import QueryDict

from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.study import SentencePage
from errpara.studies.models import Variant
from errpara.studies.variants.delivery import final_selections, overrule, try_rewrite
from errpara.studies.variants.settings import Measuring
from evaluation.metrics import METRICS, Metric
from evaluation.text.parts import find_breaks

VARIANTS_SHOWN = 5


class Stretch(NamedTuple):
    text: str
    is_marked: bool


def choose_variant(entry: Entry, data: QueryDict) -> str:
    # By its text, which stays the same when the variants are made again.
    text = data.get("chosen")
    overrule(entry=entry, text=text and text.replace("\r\n", "\n"))  # as a browser sends it
    return f"{entry}: your choice is {'delivered' if text else 'undone'}."


def try_own(entry: Entry, data: QueryDict) -> str:
    # No-break spaces stay, as do the breaks and tabs of a text that has any.
    spaces = r"[\0-\x08\x0e-\x1f]+" if find_breaks(entry.sentence.text) else r"[\0- ]+"
    try_rewrite(entry=entry, text=re.sub(spaces, " ", data.get("text", "")))
    if entry.campaign.state == Campaign.State.PAUSED:
        return "Your rewrite will be translated once you resume the campaign."
    return "Your rewrite is being translated. If you like the result, choose Deliver this."


class VariantsPage(SentencePage):
    template = "studies/sentence.html"
    actions = {"overrule": choose_variant, "try": try_own}

    def context(self) -> dict[str, Any]:
        entry = self.entry
        variants = list(entry.variants.order_by("number").prefetch_related("selections"))
        metric = METRICS[Measuring.of(entry.campaign).metric]
        ranked = list(_ranked(entry.sentence.text, variants, metric))
        delivered = final_selections(entry.campaign, with_gone=True).filter(entry=entry).first()
        always = {
            *variants[:1],
            *variants[-1:],  # which may have just been typed
            delivered and delivered.variant,
            *(r[0] for r in ranked[:VARIANTS_SHOWN]),
        }
        return {
            "metric_label": metric.label,
            "variants": ranked,
            "first_variants": [row for row in ranked if row[0] in always],
            "other_variants": [row for row in ranked if row[0] not in always],
            "delivered": delivered,
            "is_translating": any(each.stage not in Variant.ENDED for each in variants),
        }

    def items(self) -> list[int | None]:
        return list(self.entry.rated_texts.values_list("showings__item", flat=True))


def marked_pieces(text: str, replacements: Iterable[Sequence[Any]]) -> list[Stretch]:
    pieces, position = [], 0
    for start, end, new in replacements:
        pieces += [Stretch(text[position:start], False), Stretch(new, True)]
        position = end
    return [*pieces, Stretch(text[position:], False)]


def _ranked(text: str, variants: list[Variant], metric: type[Metric]) -> Iterator[tuple[Any, ...]]:
    """Yield the variants best first, each with its pieces, its score and its change."""

    def score(variant: Variant) -> float | None:
        cost = variant.cost
        return cost if cost is None or metric.is_lower_better else 100 - cost

    baseline = score(variants[0]) if variants else None
    for variant in sorted(variants, key=lambda each: (each.cost is None, each.cost or 0)):
        own = score(variant)
        change = None if baseline is None or own is None else own - baseline
        yield variant, marked_pieces(text, variant.replacements), own, change
