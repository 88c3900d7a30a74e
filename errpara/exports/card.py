"""A bundle's README.md. Its front matter tells Hugging Face `datasets` where the tables are."""

from collections.abc import Iterator, Mapping

import yaml
from django.template.loader import render_to_string

from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import preset_choices, study_of
from errpara.campaigns.reporter import Cell, Report, Table
from errpara.campaigns.reports import tables
from errpara.campaigns.reports.downloads import as_markdown, markdown_opening, markdown_text
from errpara.campaigns.reports.report import signature
from errpara.exports.redaction import Redaction
from evaluation.text.tokens import primary_language


def dataset_card(
    campaign: Campaign, report: Report, sizes: Mapping[str, int], redact: Redaction
) -> str:
    """Write the card as Markdown. `sizes` has the number of rows in each table."""
    languages = study_of(campaign).reporter.languages(campaign)
    front_matter = {
        "pretty_name": campaign.name,
        "license": "unknown",
        "language": list(dict.fromkeys(primary_language(code) for code in languages if code)),
        "tags": ["errpara", "paraphrase", *(["synthetic"] if report["simulated"] else [])],
        # `datasets` refuses a split with no rows.
        "configs": [
            {"config_name": name, "data_files": f"data/{name}.parquet"}
            | ({"default": True} if name == "sentences" else {})
            for name, size in sizes.items()
            if size
        ],
    }
    contents = [(name, [Cell(f"{size:,}")]) for name, size in sizes.items()]
    used = [(name, [Cell(value)]) for name, value in _signature_lines(campaign, report, redact)]
    raters = report["ratings"]["raters"] if "ratings" in report else []
    context = {
        "front_matter": yaml.safe_dump(front_matter, allow_unicode=True, sort_keys=False),
        "name": markdown_text(campaign.name),
        "preset": preset_choices()[campaign.preset],
        "description": markdown_text(campaign.corpus.description),
        "opening": markdown_opening(report, advises=False),
        "languages": [as_markdown(table) for table in tables.language_tables(report)],
        "first_language": markdown_text(campaign.target_language),
        "contents": as_markdown(Table("", ["Table", "Rows"], contents)),
        "signature": as_markdown(Table("", ["What", "Used"], used)),
        "crowd": as_markdown(tables.crowd_table(report)),
        "funnel": as_markdown(tables.funnel_table(report)),
        "scores": [
            (markdown_text(t.title), as_markdown(t)) for t in tables.score_tables(report) if t.rows
        ],
        "channels": markdown_text(", ".join(_channels(campaign))),
        "alpha": report.get("krippendorff_alpha"),
        "raters": len(raters),
        "passed": sum(rater["check"] == "passed" for rater in raters),
        "counted": sum(rater["counts"] for rater in raters),
    }
    return render_to_string("errpara/datasets/card.md", context)


def _signature_lines(
    campaign: Campaign, report: Report, redact: Redaction
) -> Iterator[tuple[str, str]]:
    """Yield what the first language used, and then the components in which others differ."""
    yield from tables.signature_lines(report)
    for each in campaign.languages()[1:]:
        for role, used in redact(signature(each))["components"].items():
            if used != report["signature"]["components"].get(role):
                yield f"{role} ({each.target_language})", "; ".join(used)


def _channels(campaign: Campaign) -> list[str]:
    people = campaign.project.workers.filter(is_simulated=False, assignments__isnull=False)
    return sorted(people.values_list("channel", flat=True).distinct())
