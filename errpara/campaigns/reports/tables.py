"""A report in words and tables, which the admin and the command line both show."""

from decimal import Decimal

from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import presets
from errpara.campaigns.reporter import Cell, Report, Reporter, Table
from errpara.campaigns.reports.languages import language_table
from hits.amounts import fine_money, money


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
        found.append(
            "Some answers or settings have changed. The figures follow once the campaign has run."
        )
    return [*found, *_reporter(report).caveats(report)]


def opening_tables(report: Report) -> list[Table]:
    return [language_table(report)] if "languages" in report else []


def headline(report: Report) -> list[str]:
    return _reporter(report).headline(report)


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
