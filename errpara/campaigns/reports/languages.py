"""The row for each language with which the report of a campaign with several opens."""

from decimal import Decimal
from typing import Any

from django.db.models import Sum

from errpara.campaigns.models import Campaign
from errpara.campaigns.progress import standing_of
from errpara.campaigns.reporter import Cell, Report, Table, estimate_cell
from evaluation.metrics import METRICS
from evaluation.text.language_names import language_name
from hits.amounts import ZERO, fine_money

NOTE = (
    "A gain is measured where changed sentences have references, with its 95% interval and the "
    "p-value of a paired bootstrap. Each language bears an equal share of people’s work, and its "
    "own chat tokens."
)


def language_rows(campaign: Campaign, report: Report) -> list[dict[str, Any]]:
    """Add to the study's figures for each language where it stands, and what a word cost."""
    languages, figures = campaign.languages(), {row["language"]: row for row in report["languages"]}
    tokens = [each.token_uses.aggregate(sum=Sum("cost", default=ZERO))["sum"] for each in languages]
    share = max(Decimal(report["work"]["cost"]) - sum(tokens), ZERO) / len(languages)
    return [
        row
        | standing_of(each)._asdict()
        | {"cost_per_word": f"{(share + own) / row['words']:.6f}" if row["words"] else None}
        for each, own in zip(languages, tokens, strict=True)
        if (row := figures.get(each.target_language))
    ]


def language_table(report: Report) -> Table:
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
    return Table("Languages", headings, rows, NOTE)
