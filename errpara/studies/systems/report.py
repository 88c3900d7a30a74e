"""The ranking in a sentence and a plot, and the tables behind it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from django.utils.text import get_text_list

from errpara.campaigns.models import Campaign
from errpara.campaigns.reporter import (
    Cell,
    Plot,
    Report,
    Table,
    estimate_cell,
    number_cell,
    plot_title,
)
from errpara.formats.plots import interval_plot
from errpara.studies.rating.report import NOBODY_COUNTS, RatedReporter, rank_cell, raters_in_words
from errpara.studies.systems.figures import comparison_figures
from errpara.studies.systems.results import Results
from errpara.studies.systems.settings import Settings
from errpara.studies.variants.gain_finding import changed_since
from errpara.studies.variants.gain_rating import changes_of
from hits.money.statements import counted


class SystemsReporter(RatedReporter):
    questions = "What was rated", "Which is best?"
    funnel_labels = {
        "sentences": "Sentences",
        "outputs": "Outputs",
        "spared": "… that were not offered to raters",
        "assessments": "Ratings that count",
        "prefilled": "… that began with suggested marks",
        "imported": "… that came from a file",
    }

    def slow_figures(self, campaign: Campaign) -> Report:
        return comparison_figures(Results(campaign))

    def figures(self, campaign: Campaign) -> Report:
        """In the rating of a gain, count the translations that have changed since it was made."""
        if not (campaign.follows and Settings.of(campaign).rates_a_gain):
            return {}
        count = changed_since(campaign, changes_of(campaign.follows))
        return {"changed_since": count} if count else {}

    def languages(self, campaign: Campaign) -> list[str]:
        return [campaign.source_language, campaign.target_language]

    def caveats(self, report: Report) -> Iterator[str]:
        yield from super().caveats(report)
        raters = report["ratings"]["raters"]
        if doubtful := sum(each["counts"] and each["check"] == "failed" for each in raters):
            yield f"Raters who count although they failed their check: {doubtful}. See Raters."
        if prefilled := report["funnel"]["prefilled"]:
            yield f"Ratings that began with suggested marks, which may sway raters: {prefilled:,}."

    def account(self, report: Report) -> list[str]:
        lines = ["No rating counts yet."]
        if ranking := report["ranking"]:
            systems = counted(len(ranking), "system")
            sentences = counted(max(each["segments"] for each in ranking), "sentence")
            ratings = counted(report["funnel"]["assessments"], "rating")
            lines = [f"{systems} on {sentences}, in {ratings} by {raters_in_words(report)}."]
        if count := report.get("changed_since"):
            lines.append(
                f"Since this was made, {count:,} of the delivered translations changed. So it does "
                "not measure what is now delivered."
            )
        return lines

    def advice(self, report: Report) -> list[str]:
        again = "To rate what is now delivered, choose Rate the gain in that campaign’s report."
        return [again] * ("changed_since" in report)

    def headline(self, report: Report) -> list[str]:
        if not (ranking := report["ranking"]):
            return [NOBODY_COUNTS] if report["ratings"]["raters"] else []
        first, *others = ranking
        score = f"{first['score']['value']:z.{_places(report)}f}"
        result = f"a penalty of {score} a sentence" if report["is_penalty"] else f"{score} of 100"
        if not others:
            return [f"{first['system']} has {result}."]
        if first["worst_rank"] == 1:
            rivals = others[0]["system"] if len(others) == 1 else "every other system"
            return [f"{first['system']} is best, with {result}. It is clearly ahead of {rivals}."]
        close = [each["system"] for each in others if each["best_rank"] == 1]
        unclear = get_text_list(close, "and") if close else "every other system"
        return [
            f"{first['system']} comes first, with {result}, but these ratings do not show that it "
            f"is better than {unclear}."
        ]

    def tables(self, report: Report) -> list[Table]:
        if not report["ranking"]:
            return []
        systems = [each["system"] for each in report["ranking"]]
        return [
            _ranking(report),
            *_errors(report, systems),
            _agreement(report["agreement"]),
            *_documents(report, systems),
            *_metrics(report, systems),
        ]

    def plots(self, campaign: Campaign, report: Report) -> Iterator[Plot]:
        if rows := [(each["system"], each["score"], each["cluster"]) for each in report["ranking"]]:
            title = plot_title("Ranking", report)
            label = "MQM penalty: lower is better" if report["is_penalty"] else "Score, out of 100"
            yield Plot(
                "ranking.svg", title, interval_plot(rows, title=title, x_label=label), is_small=True
            )


def _places(report: Report) -> int:
    return 2 if report["is_penalty"] else 1


def _ranking(report: Report) -> Table:
    rows = [
        (
            each["system"],
            [
                estimate_cell(each["score"], places=_places(report)),
                Cell(f"{each['segments']:,}"),
                rank_cell(each),
                Cell(str(each["cluster"])),
            ],
        )
        for each in report["ranking"]
    ]
    test = (
        "a test that allows for adaptive spending" if report["is_sequential"] else "a paired test"
    )
    note = (
        f"Brackets hold 95% intervals. A rank is a range where {test} cannot tell systems apart. "
        "Each system of a cluster beats all those of later clusters."
    )
    if any(abs(each["mean"] - each["score"]["value"]) > 1e-6 for each in report["ranking"]):
        note += " Systems were rated on different sentences, and the figures are adjusted for that."
    score = "Penalty ↓" if report["is_penalty"] else "Score ↑"
    return Table("Ranking", ["System", score, "Sentences", "Rank", "Cluster"], rows, note)


def _errors(report: Report, systems: Sequence[str]) -> Iterator[Table]:
    note = "For every 100 sentences rated."
    if not report["errors"]:
        return
    rates, severities = _rates(report, "severity")
    rows = [(s, [number_cell(rates[s, each]) for each in severities]) for s in systems]
    yield Table("Errors by severity", ["System", *map(str.capitalize, severities)], rows, note)
    rates, categories = _rates(report, "category")
    rows = [(each, [number_cell(rates[s, each]) for s in systems]) for each in categories]
    if len(rows) > 1:
        yield Table("Errors by category", ["Category", *systems], rows, note)


def _rates(report: Report, by: str) -> tuple[Counter[tuple[str, str]], list[str]]:
    """Sum the rates by system and by this key of an error, and list its values, commonest first."""
    rates, totals = Counter[tuple[str, str]](), Counter[str]()
    for each in report["errors"]:
        rates[each["system"], each[by]] += each["per_100"]
        totals[each[by]] += each["count"]
    return rates, [name for name, _ in totals.most_common()]


def _agreement(figures: dict[str, Any]) -> Table:
    title, headings = "Agreement between raters", ["What", "Figure"]
    if not figures["texts"]:
        return Table(
            title, headings, [], "No text was rated twice. That takes two raters for a HIT."
        )
    rows = [
        ("Texts that several people rated", [Cell(f"{figures['texts']:,}")]),
        ("Krippendorff’s alpha of their scores", [number_cell(figures["alpha"], 2)]),
        ("Overlap of their marks (F1)", [number_cell(figures["mark_overlap"], 2)]),
    ]
    return Table(title, headings, rows, "1 is full agreement.")


def _documents(report: Report, systems: Sequence[str]) -> Iterator[Table]:
    rows = [
        (each["document"], [number_cell(each["means"].get(s), _places(report)) for s in systems])
        for each in report["documents"]
    ]
    if len(rows) > 1:
        yield Table("Scores by document", ["Document", *systems], rows)


def _metrics(report: Report, systems: Sequence[str]) -> Iterator[Table]:
    title, metrics = "How metrics agree with the raters", report["metrics"]
    headings = ["Metric", "Pearson, of systems", "Pairs of systems", "Pairs of sentences"]
    if not metrics:
        yield Table(title, headings, [], "Add references to the corpus, and this will follow.")
        return
    keys = ("pearson", "system_accuracy", "segment_accuracy")
    rows = [(each["metric"], [number_cell(each[key], 2) for key in keys]) for each in metrics]
    note = "A figure for pairs is the share that the metric orders as the raters do. Chance is 0.5."
    yield Table(title, headings, rows, note)
    scored = [system for system in systems if system in metrics[0]["scores"]]
    rows = [(s, [number_cell(each["scores"][s]) for each in metrics]) for s in scored]
    left_out = get_text_list([system for system in systems if system not in scored], "and")
    note = left_out and f"Left out, with no text to score but the references’ own: {left_out}."
    yield Table("Automatic scores", ["System", *(each["metric"] for each in metrics)], rows, note)
