"""The report of a study that delivers translations."""

from collections.abc import Iterator, Sequence

from errpara.campaigns.models import BY_FILE, Campaign
from errpara.campaigns.registry import study_of
from errpara.campaigns.reporter import Cell, Plot, Report, Table, estimate_cell, plot_title
from errpara.formats.plots import interval_plot
from errpara.studies.rating.raters import digest
from errpara.studies.rating.sliders.report import Rated, SliderReporter
from errpara.studies.variants.figures import language_figures, oracle_figures
from errpara.studies.variants.gain_finding import rated_gain
from errpara.studies.variants.headline import main_metric, what_changed, what_to_do, whether_better
from evaluation.metrics import METRICS, Metric
from evaluation.statistics.oracle import Summary, System

FUNNEL_LABELS = {
    "sentences": "Sentences",
    "sentences_with_supplied_translation": "… with a supplied translation",
    "sentences_failed": "… that failed",
    "sentences_with_spans": "… with a span",
    "spans": "Spans",
    "responses": "Responses",
    "unable": "… unable to paraphrase",
    "unable_name": "… unable: a name",
    "unable_fine": "… unable: fine as it is",
    "unable_unclear": "… unable: cannot understand",
    "paraphrases": "Distinct paraphrases",
    "judgments": "Judgments",
    "paraphrases_accepted": "Accepted paraphrases",
    "paraphrases_with_too_few_votes": "Paraphrases with too few votes",
    "sentences_with_variants": "Sentences with a variant",
    "variants": "Variants",
    "variants_failed": "… that failed",
    "sentences_capped": "Sentences that reached the cap",
    "spans_edited": "Spans that a researcher added or moved",
    "paraphrases_widened": "Paraphrases of more than their span",
    "paraphrases_without_gain": "Paraphrases that gain nothing, and so got no vote",
    "paraphrases_by_machine": "Machine-made paraphrases",
    "paraphrases_from_memory": "… from the memory",
    "changed_by_selector": "Sentences changed by the judge",
    "changed_by_people": "Sentences changed by readers’ choice",
}
CHOICE_LABELS = {"selector": "The judge’s choice alone", "people": "Readers’ choice alone"}


class TranslationReporter(SliderReporter):
    questions = "What changed", "Is it better?"
    funnel_labels = FUNNEL_LABELS

    def own_figures(self, campaign: Campaign, rated: Sequence[Rated]) -> Report:
        return oracle_figures(campaign)

    def slow_figures(self, campaign: Campaign) -> Report:
        figures = super().slow_figures(campaign) | {"rated_gain": rated_gain(campaign)}
        if campaign.editions.exists():
            figures["languages"] = [
                language_figures(each) | {"rated_gain": rated_gain(each)}
                for each in campaign.languages()
            ]
        return figures

    def basis(self, campaign: Campaign) -> str:
        """Add the follow-ups that rate its gain. Only a finished one has a finding."""
        facts: list[object] = [super().basis(campaign)]
        languages = [campaign.pk, *campaign.editions.values_list("pk", flat=True)]
        for each in Campaign.objects.filter(follows__in=languages):
            facts += each.pk, each.name, each.state
            if each.state == Campaign.State.FINISHED:
                facts += each.settings, study_of(each).reporter.basis(each)
        return digest(*facts)

    def languages(self, campaign: Campaign) -> list[str]:
        return [campaign.source_language, *(each.target_language for each in campaign.languages())]

    def caveats(self, report: Report) -> Iterator[str]:
        yield from super().caveats(report)
        yield from _oracle_caveats(report)

    def plots(self, campaign: Campaign, report: Report) -> Iterator[Plot]:
        if summary := report["all_sentences"]:
            metric = main_metric(report)
            shown = {
                "baseline": "Original",
                "delivered": "Delivered",
                "oracle": "Oracle (a ceiling)",
            }
            rows = [(label, summary[key][metric.name], 1) for key, label in shown.items()]
            title = plot_title(f"{metric.label} against the references", report)
            label = f"{'Lower' if metric.is_lower_better else 'Higher'} is better"
            yield Plot(
                "gain.svg", title, interval_plot(rows, title=title, x_label=label), is_small=True
            )
        yield from super().plots(campaign, report)

    def introduction(self, report: Report) -> str:
        return bool(report["all_sentences"]) * (
            "What is delivered was chosen without its reference. The oracle picks by the "
            "reference, so it is a ceiling that nobody gets, and shows a gain even when variants "
            "are worse on average. Brackets hold 95% bootstrap intervals."
        )

    def account(self, report: Report) -> list[str]:
        return list(what_changed(report))

    def headline(self, report: Report) -> list[str]:
        return list(whether_better(report)) if report["delivery"]["chosen"] else []

    def advice(self, report: Report) -> list[str]:
        return list(what_to_do(report))

    def tables(self, report: Report) -> list[Table]:
        return [*self.score_tables(report), *super().tables(report)]

    def score_tables(self, report: Report) -> Iterator[Table]:
        if paraphrased := report["paraphrased_sentences"]:
            yield score_table("Sentences with a variant", paraphrased, report)
            yield _held_out(paraphrased)
        if everything := report["all_sentences"]:
            yield score_table("All sentences with a reference", everything, report)


def _oracle_caveats(report: Report) -> list[str]:
    funnel, found = report["funnel"], []
    is_finished = report["state"] == Campaign.State.FINISHED
    if is_finished and report["all_sentences"] and not report["paraphrased_sentences"]:
        found.append("No sentence with a reference has a variant, so no score can move.")
    if short := funnel["paraphrases_with_too_few_votes"]:
        found.append(
            f"Paraphrases left out because their verification was cut short: {short}. "
            "To let them in, lower the setting `votes_needed`."
        )
    if by_machine := funnel.get("paraphrases_by_machine"):
        found.append(f"Machine-made paraphrases: {by_machine:,} of {funnel['paraphrases']:,}.")
    if report["all_sentences"] and (overruled := report["delivery"]["overruled"]):
        found.append(
            f"Choices that a researcher overruled: {overruled:,}. If they saw the references, the "
            "judge’s choice alone is the fair figure."
        )
    if capped := funnel["sentences_capped"]:
        cap = report["signature"]["settings"]["max_variants"]
        found.append(
            f"Sentences that reached the cap of {cap} variants, and were sampled: {capped}."
        )
    if funnel["sentences_with_supplied_translation"] and not _by_file(report):
        found.append(
            "The corpus came with translations. In the plot and the tables, a baseline is from "
            "the same system as its variants, so that they show what rephrasing gains."
        )
    return found


def _by_file(report: Report) -> bool:
    return bool(report["signature"]["settings"]["engine"] == BY_FILE)


def score_table(title: str, summary: Summary, report: Report, *, has_control: bool = True) -> Table:
    main = main_metric(report)
    scored = [metric for name, metric in METRICS.items() if name in summary["baseline"]]
    others = [metric for metric in scored if metric is not main]

    def cells(system: System) -> list[Cell]:
        is_baseline = system is summary["baseline"]
        return [
            estimate_cell(system[main.name]),
            Cell("") if is_baseline else estimate_cell(system[f"{main.name}_change"], "+"),
            *(estimate_cell(system[metric.name]) for metric in others),
        ]

    is_judge_alone = (
        summary["realised"].keys() <= {"selector"} and not report["delivery"]["overruled"]
    )
    choices = {} if is_judge_alone else summary["realised"]
    systems = {
        "Original (baseline)": summary["baseline"],
        "Delivered": summary["delivered"],
        **{CHOICE_LABELS[by]: each for by, each in choices.items()},
        "Oracle (a ceiling)": summary["oracle"],
        **({"Mean variant (control)": summary["mean_variant"]} if has_control else {}),
    }
    return Table(
        f"{title} ({summary['sentences']:,})",
        ["Translation of", _heading(main), "Change", *map(_heading, others)],
        [(label, cells(system)) for label, system in systems.items()],
        " ".join(_oracle_notes(summary, report)),
    )


def _heading(metric: type[Metric]) -> str:
    return (
        f"{'Mean ' * (metric.name == 'ter')}{metric.label} {'↓' if metric.is_lower_better else '↑'}"
    )


def _oracle_notes(summary: Summary, report: Report) -> Iterator[str]:
    settings = report["signature"]["settings"]
    share = " ".join(estimate_cell(summary["improved_percent"], unit="%"))
    note = f"The oracle improves {summary['improved']:,} of these sentences, or {share}"
    if gain := summary["mean_gain_of_improved"]:
        note += f", by a mean of {' '.join(estimate_cell(gain))} {main_metric(report).label} points"
    yield f"{note}."
    if settings.get("search") == "lattice":
        yield "It is the best variant that a search tried. Only the oracle gains from that search."
    elif settings.get("keep_own_words") is False:
        yield "It must replace every span or none. What is delivered need not, and so can beat it."


def _held_out(summary: Summary) -> Table:
    title = "Control: choose on one reference, score on another"
    if not (held_out := summary["held_out"]):
        return Table(title, [], [], "This needs two references for a sentence.")
    return Table(
        f"{title} ({held_out['sentences']:,})",
        ["Translation of", "Mean TER ↓", "Change"],
        [
            ("Original (baseline)", [estimate_cell(held_out["baseline_ter"]), Cell("")]),
            (
                "Chosen variant",
                [estimate_cell(held_out["ter"]), estimate_cell(held_out["ter_change"], "+")],
            ),
        ],
        "A gain that remains here is not just luck with one reference’s wording.",
    )
