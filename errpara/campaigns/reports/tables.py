"""A report in words and tables, which the admin and the command line both show."""

from decimal import Decimal
from typing import Any

from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import presets
from errpara.campaigns.reporter import Cell, Report, Reporter, Table, estimate_cell
from evaluation.metrics import METRICS
from evaluation.text.language_names import language_name
from hits.amounts import fine_money, money

LANGUAGES_NOTE = (
    "A gain is measured where changed sentences have references, with its 95% interval and the "
    "p-value of a paired bootstrap. Each language bears an equal share of people’s work, and its "
    "own chat tokens."
)


def opening(report: Report, *, advises: bool = True) -> dict[str, list[str]]:
    """The questions with which a report opens, and their answers in plain words."""
    reporter = _reporter(report)
    first, second = reporter.questions
    shared = " That covers every language." * ("languages" in report)
    answers = {
        first: reporter.account(report),
        second: reporter.headline(report),
        "What it cost": [report["work"]["summary"] + shared],
        "What to do": reporter.advice(report) if advises else [],
    }
    return {question: lines for question, lines in answers.items() if lines}


def warnings(report: Report) -> list[str]:
    """What a reader must know before they trust even the opening."""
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
        found.append(
            "Some answers or settings have changed. The figures follow once the campaign has run."
        )
    return found


def caveats(report: Report) -> list[str]:
    """The study's remarks on its figures."""
    return list(_reporter(report).caveats(report))


def language_tables(report: Report) -> list[Table]:
    return [_language_table(report)] if "languages" in report else []


def _language_table(report: Report) -> Table:
    metric = METRICS[report["signature"]["settings"]["metric"]]
    currency = report["pay"]["currency"]

    def cells(row: dict[str, Any]) -> list[Cell]:
        gain, p, cost = row["gain"], row["p_value"], row["cost_per_word"]
        return [
            Cell(f"{row['changed']:,} of {row['sentences']:,}"),
            estimate_cell(gain, "+") if gain else Cell("Not measured"),
            Cell("–" if p is None else f"{p:.3f}"),
            Cell(fine_money(Decimal(cost), currency) if cost else "–"),
        ]

    def label(row: dict[str, Any]) -> str:
        name = f"{language_name(row['language'])} ({row['language']})"
        return f"{name}, {row['hindrance']}" if row["hindrance"] else name

    gain = f"Change in {metric.label} {'↓' if metric.is_lower_better else '↑'}"
    headings = ["Language", "Changed", gain, "p", "Cost a delivered word"]
    rows = [(label(row), cells(row)) for row in report["languages"]]
    return Table("Languages", headings, rows, LANGUAGES_NOTE)


def introduction(report: Report) -> str:
    return _reporter(report).introduction(report)


def score_tables(report: Report) -> list[Table]:
    return _reporter(report).tables(report)


def _reporter(report: Report) -> Reporter:
    return presets()[report["preset"]].reporter


def funnel_table(report: Report) -> Table:
    funnel = [(label, [Cell(f"{n:,}")]) for label, n in _reporter(report).funnel(report)]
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
    for each in report["tokens"]:
        label = f"… on {each['prompt_tokens'] + each['reply_tokens']:,} tokens of {each['model']}"
        figures[label] = fine_money(Decimal(each["cost"]), str(pay["currency"]))
    return [(label, [Cell(str(figure))]) for label, figure in figures.items()]
