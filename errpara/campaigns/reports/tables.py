"""A report in words and tables, which the admin and the command line both show."""

from collections.abc import Iterator
from decimal import Decimal

from errpara.campaigns.models import Campaign, Selection
from errpara.campaigns.models.settings import BY_FILE
from errpara.campaigns.reports.comparisons import method_tables, ranking_tables
from errpara.campaigns.reports.figures import Report
from errpara.campaigns.reports.layout import Cell, Table, estimate_cell
from evaluation.oracle import Summary, System
from evaluation.selection.selector import MIN_CASES
from hits.amounts import money

FUNNEL_LABELS = {
    "sentences": "Sentences",
    "sentences_with_supplied_translation": "… with a supplied translation",
    "sentences_failed": "… that failed",
    "sentences_with_spans": "… with a span",
    "sentences_flagged": "… with a flag",
    "sentences_discarded": "… discarded",
    "methods": "Methods",
    "outputs": "Outputs of steps",
    "outputs_failed": "… that failed",
    "credited_paraphrases": "Paraphrases, once for each method",
    "spans": "Spans",
    "responses": "Responses",
    "unable": "… unable to paraphrase",
    "paraphrases": "Distinct paraphrases",
    "judgments": "Judgments",
    "paraphrases_accepted": "Accepted paraphrases",
    "paraphrases_with_too_few_votes": "Paraphrases with too few votes",
    "sentences_with_variants": "Sentences with a variant",
    "variants": "Variants",
    "variants_failed": "… that failed",
    "sentences_capped": "Sentences that reached the cap",
    "spans_edited": "Spans that a researcher added or moved",
    "paraphrases_by_machine": "Machine-made paraphrases",
    "paraphrases_from_memory": "… from the memory",
    "changed_by_selector": "Sentences changed by the selector",
    "changed_by_people": "Sentences changed by readers’ choice",
}
REALISED_LABELS = {
    "selector": "Selector’s choice (realised)",
    "people": "Readers’ choice (realised)",
}
CHOOSERS = {"selector": "The selector", "people": "Readers"}


def caveats(report: Report) -> list[str]:
    """What a reader must know before they trust a figure."""
    workers, found = report["workers"], []
    if report["simulated"]:
        total = workers["simulated"] + workers["people"]
        found.append(
            f"SIMULATED CROWD: {workers['simulated']} of {total} workers are programs. "
            "These figures show that the machinery runs, not what people would do."
        )
    if report["state"] != Campaign.State.FINISHED:
        found.append(f"The campaign is {report['state']}. Scores cover finished sentences only.")
    if report["is_stale"]:
        found.append("Some answers have changed. The figures follow once the campaign has run.")
    if left_out := [rater for rater in report["ratings"]["raters"] if not rater["counts"]]:
        found.append(f"Raters left out of the results: {len(left_out)}. The Raters page says why.")
    if not _is_whispers(report):
        return found + _oracle_caveats(report)
    unrated = [row["name"] for row in report["methods"] if row["adequacy"] is None]
    if 0 < len(unrated) < len(report["methods"]):
        found.append(f"Methods with no adequacy rating: {', '.join(unrated)}.")
    return found


def _is_whispers(report: Report) -> bool:
    return bool(report["preset"] == Campaign.Preset.WHISPERS)


def _is_automatic(report: Report) -> bool:
    return bool(report["preset"] == Campaign.Preset.IMPROVE)


def _oracle_caveats(report: Report) -> list[str]:
    funnel, found = report["funnel"], []
    is_finished = report["state"] == Campaign.State.FINISHED
    if is_finished and not report["all_sentences"]:
        found.append("There are no scores, since no translated sentence has a reference.")
    elif is_finished and not report["paraphrased_sentences"]:
        found.append("No sentence with a reference has a variant, so there is nothing to gain.")
    if short := funnel["paraphrases_with_too_few_votes"]:
        found.append(
            f"Paraphrases left out because their verification was cut short: {short}. "
            "A lower votes_needed lets them in."
        )
    if by_machine := funnel.get("paraphrases_by_machine"):
        found.append(f"Machine-made paraphrases: {by_machine:,} of {funnel['paraphrases']:,}.")
    if report["signature"]["settings"].get("search") == Campaign.Search.LATTICE:
        found.append(
            "The lattice was searched, so the oracle is the best variant that was tried. "
            "The other rows leave out those that the references led the search to."
        )
    if capped := funnel["sentences_capped"]:
        cap = report["signature"]["settings"]["max_variants"]
        found.append(
            f"Sentences that reached the cap of {cap} variants, and were sampled: {capped}."
        )
    if funnel["sentences_with_supplied_translation"] and not _by_file(report):
        found.append(
            "Spans were found in the supplied translations. The baseline and the variants are "
            "both the engine’s, so that a gain is not just a difference between two systems."
        )
    return found


def score_tables(report: Report) -> list[Table]:
    if _is_whispers(report):
        return [*method_tables(report), *ranking_tables(report)]
    if tables := _oracle_tables(report):
        tables[0] = tables[0]._replace(note=" ".join([*_choices_made(report), tables[0].note]))
    return [*tables, *ranking_tables(report)]


def _choices_made(report: Report) -> Iterator[str]:
    """A choice that changed nothing scores the same as the baseline, and so looks broken."""
    funnel, realised = report["funnel"], report["all_sentences"]["realised"]
    for by, who in CHOOSERS.items():
        if by not in realised:
            continue
        if changed := funnel.get(f"changed_by_{by}"):
            yield f"{who} changed {changed:,} of the campaign’s {funnel['sentences']:,} sentences."
        else:
            yield f"{who} changed no sentence: {_why_none_changed(report, by)}."


def _why_none_changed(report: Report, by: str) -> str:
    if by == Selection.By.PEOPLE:
        return "no variant’s translation got more votes than the original’s"
    if _is_automatic(report):
        return "it found no rewrite that is clearly better than the original"
    examples = summary["sentences"] if (summary := report["paraphrased_sentences"]) else 0
    if examples < MIN_CASES:
        return (
            f"it needs at least {MIN_CASES} sentences with a variant and a reference to learn "
            f"from, and this campaign has {examples}"
        )
    return (
        "it keeps the original unless the other sentences’ references show that a variant is "
        "clearly better, and here they did not"
    )


def _oracle_tables(report: Report) -> list[Table]:
    tables = []
    if _is_automatic(report):
        summaries = [
            ("Sentences that were rewritten", report["paraphrased_sentences"]),
            ("All sentences with a reference", report["all_sentences"]),
        ]
        # A sentence has one variant at most, so its mean variant is the selector's choice again.
        full = [_systems(title, summary) for title, summary in summaries if summary]
        return [each._replace(rows=each.rows[:-1]) for each in full]
    if paraphrased := report["paraphrased_sentences"]:
        tables += [_systems("Sentences with a variant", paraphrased), _held_out(paraphrased)]
    if everything := report["all_sentences"]:
        tables.append(_systems("All sentences with a reference", everything))
    return tables


def funnel_table(report: Report) -> Table:
    counts = {key: n for key, n in report["funnel"].items() if n or not _is_automatic(report)}
    funnel = [(FUNNEL_LABELS[key], [Cell(f"{n:,}")]) for key, n in counts.items()]
    return Table("Funnel", ["What", "Count"], funnel)


def crowd_table(report: Report) -> Table:
    return Table("Crowd", ["What", "Figure"], _crowd_rows(report))


def detail_tables(report: Report) -> list[Table]:
    steps = [
        (step["step"], [Cell(f"{step['rows']:,}"), Cell(f"{step['seconds']:.1f}")])
        for step in report["steps"]
    ]
    return [
        funnel_table(report),
        crowd_table(report),
        Table("Machine time", ["Step", "Rows", "Seconds"], steps),
    ]


def signature_lines(report: Report) -> list[tuple[str, str]]:
    signature = dict(report["signature"])
    components = {role: "; ".join(used) for role, used in signature.pop("components").items()}
    settings = ", ".join(f"{name}={value}" for name, value in signature.pop("settings").items())
    return list({**signature, **components, "settings": settings}.items())


def _crowd_rows(report: Report) -> list[tuple[str, list[Cell]]]:
    alpha, pay, workers = report.get("krippendorff_alpha"), report["pay"], report["workers"]

    def amount(name: str) -> str:
        return money(Decimal(given), str(pay["currency"])) if (given := pay[name]) else "–"

    figures = {
        "People who answered": workers["people"],
        "Simulated workers": workers["simulated"],
        "Workers excluded": workers["excluded"],
        **({} if alpha is None else {"Krippendorff’s alpha of the votes": f"{alpha:.2f}"}),
        "Earned by workers": amount("earned"),
        "Earned an hour": amount("hourly_pay"),
        "Committed, with fees": amount("committed"),
    }
    return [(label, [Cell(str(figure))]) for label, figure in figures.items()]


def _by_file(report: Report) -> bool:
    return bool(report["signature"]["settings"]["engine"] == BY_FILE)


def _systems(title: str, summary: Summary) -> Table:
    def cells(system: System) -> list[Cell]:
        change = (
            Cell("") if system is summary["baseline"] else estimate_cell(system["ter_change"], "+")
        )
        return [
            estimate_cell(system["ter"]),
            change,
            estimate_cell(system["chrf"]),
            estimate_cell(system["bleu"]),
        ]

    share = " ".join(estimate_cell(summary["improved_percent"], unit="%"))
    note = f"The oracle improves {summary['improved']:,} of these sentences, or {share}"
    if gain := summary["mean_gain_of_improved"]:
        note += f", by a mean of {' '.join(estimate_cell(gain))} TER points"
    return Table(
        f"{title} ({summary['sentences']:,})",
        ["Translation of", "Mean TER ↓", "Change", "chrF ↑", "BLEU ↑"],
        [
            ("Original (baseline)", cells(summary["baseline"])),
            *((REALISED_LABELS[by], cells(each)) for by, each in summary["realised"].items()),
            ("Best variant (oracle)", cells(summary["oracle"])),
            ("Mean variant (control)", cells(summary["mean_variant"])),
        ],
        f"{note}.",
    )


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
