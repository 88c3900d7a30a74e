"""Compares people and machines, by what their shares of the judge's choices gained and cost."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

from django.db.models import Prefetch

from errpara.campaigns.models import Campaign, Entry
from errpara.campaigns.reporter import Cell, Report, Table, estimate_cell
from errpara.improving.choice import Choice
from errpara.nlp.paraphrasers import MEMORY
from errpara.studies.error_driven.edits import accepted_paraphrases, edit_of
from errpara.studies.error_driven.settings import Settings
from errpara.studies.models import Selection, Variant
from errpara.studies.models.paraphrases import SHARING
from errpara.studies.variants.headline import main_metric
from evaluation.spans.variants import Replacement, rewrite
from evaluation.statistics import bootstrap
from hits.amounts import ZERO, money

AUTHORS = {"machine": "Machines alone", "people": "People alone", "both": "Both"}


def is_compared(campaign: Campaign) -> bool:
    has_machines = set(Settings.of(campaign).paraphraser_names) - {MEMORY}
    return bool(has_machines) and not campaign.translates_by_file


def _shares(entry: Entry, changes: Iterable[Sequence[Any]]) -> dict[str, list[Replacement]]:
    paraphrases = entry.worked_on.paraphrases.all()
    # What the memory recalls for a span is people's work. Its draft of a sentence is not.
    machines = (p for p in paraphrases if p.engine and not (p.engine == MEMORY and p.span_id))
    by_machine = {each for p in machines for each in edit_of(entry.sentence.text, p).replacements}
    both = [Replacement(*change[:3]) for change in changes]
    return {
        "machine": [each for each in both if each in by_machine],
        "people": [each for each in both if each not in by_machine],
        "both": both,
    }


def parts_to_score(campaign: Campaign, judged: Iterable[tuple[Entry, Choice]]) -> list[Variant]:
    """Make unsaved variants of people's and machines' shares of each choice that has both."""
    return [
        Variant(entry=entry, text=rewrite(choice.text, own), replacements=own, is_extra=True)
        for entry, choice in (judged if is_compared(campaign) else ())
        if entry.sentence.given_references
        for own in _shares(entry, choice.changes).values()
        if 0 < len(own) < len(choice.changes)
    ]


def add_parts(parts: Iterable[Variant]) -> None:
    for part in parts:
        siblings = Variant.objects.filter(entry=part.entry_id)
        if not siblings.filter(text=part.text).exists():
            part.number = siblings.count()
            part.save()


def author_figures(campaign: Campaign) -> dict[str, Any]:
    chosen = Selection.objects.filter(by=Selection.By.JUDGE).select_related("variant")
    entries = campaign.entries.filter(stage=Entry.Stage.DONE).order_by("pk")
    entries = entries.select_related("sentence", *SHARING).prefetch_related(
        "variants", Prefetch("selections", chosen), *accepted_paraphrases()
    )
    changed, gains = Counter[str](), defaultdict(list)
    for entry in entries.iterator(200):
        text, costs = entry.sentence.text, {each.text: each.cost for each in entry.variants.all()}
        made = [each for choice in entry.selections.all() for each in choice.variant.replacements]
        for author, own in _shares(entry, made).items():
            changed[author] += bool(own)
            if (before := costs.get(text)) is not None:
                after = costs.get(rewrite(text, own))
                gains[author].append(0.0 if after is None else before - after)
    return {
        author: {
            "changed": changed[author],
            "gain": bootstrap.mean(gains[author], seed=campaign.seed) if gains else None,
        }
        for author in AUTHORS
    }


def author_table(report: Report) -> Table:
    currency, total = report["pay"]["currency"], Decimal(report["pay"]["committed"])
    tokens = sum((Decimal(each["cost"]) for each in report["tokens"]), ZERO)
    costs = {"machine": tokens, "people": max(total - tokens, ZERO), "both": max(total, tokens)}

    def cells(author: str) -> list[Cell]:
        changed, gain = (report["authors"][author][key] for key in ("changed", "gain"))
        return [
            Cell(f"{changed:,}"),
            estimate_cell(gain, "+") if gain else Cell("No references"),
            Cell(money(costs[author], currency)),
            Cell(money(100 * costs[author] / changed, currency) if changed else ""),
        ]

    note = (
        "Each row makes only that author’s share of the judge’s changes. All of the workers’ pay "
    )
    note += "counts under people, and only tokens under machines."
    if report["signature"]["settings"]["machine_first"]:
        note += " People had only the spans where the machines gained nothing."
    gain = f"Mean gain in {main_metric(report).label} ↑"
    return Table(
        "People and machines",
        ["Changes by", "Sentences changed", gain, "Cost", "For 100 changes"],
        [(label, cells(author)) for author, label in AUTHORS.items()],
        note,
    )
