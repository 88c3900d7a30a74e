"""A report's tables and plots as files."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from errpara.campaigns.models import Campaign
from errpara.campaigns.models.judgments import Scale
from errpara.campaigns.rating.raters import check_raters
from errpara.campaigns.rating.results import convergence, counted_ratings
from errpara.campaigns.reports import tables
from errpara.campaigns.reports.figures import Report
from errpara.campaigns.reports.layout import as_csv, as_latex
from errpara.files.plots import line_plot, scatter_plot
from hits.amounts import money

SIMULATED = "Simulated crowd"
CONTENT_TYPES = {"csv": "text/csv", "tex": "application/x-tex", "svg": "image/svg+xml"}


class Plot(NamedTuple):
    name: str
    title: str
    svg: str


def plots(campaign: Campaign, report: Report) -> Iterator[Plot]:
    if not (report["ratings"]["raters"] or report.get("methods")):
        return
    mark = f" ({SIMULATED.lower()})" if report["simulated"] else ""
    rated = counted_ratings(campaign, check_raters(campaign))
    for scale in Scale:
        if series := convergence(rated, scale):
            title = f"{scale.label} as ratings arrive{mark}"
            svg = line_plot(series, title=title, x_label="Ratings", y_label="Mean so far")
            yield Plot(f"convergence-{scale}.svg", title, svg)
    points = {
        f"{row['name']}, {money(Decimal(row['cost']), campaign.currency)}": (
            row["edits"],
            row[Scale.ADEQUACY],
        )
        for row in report.get("methods", [])
        if row[Scale.ADEQUACY] is not None and row["edits"] is not None
    }
    if points:
        title = f"Adequacy against diversity, with the cost of a paraphrase{mark}"
        svg = scatter_plot(points, title=title, x_label="Token edits", y_label="Adequacy")
        yield Plot("adequacy-and-diversity.svg", title, svg)


def report_files(campaign: Campaign, report: Report) -> dict[str, str]:
    """The text of each file, by its name."""
    return {plot.name: plot.svg for plot in plots(campaign, report)} | _table_files(report)


def report_file(campaign: Campaign, report: Report, name: str) -> str | None:
    """Plots read every rating again, so they are drawn only if one is asked for."""
    if name.endswith(".svg"):
        return next((plot.svg for plot in plots(campaign, report) if plot.name == name), None)
    return _table_files(report).get(name)


def _table_files(report: Report) -> dict[str, str]:
    caveat, files = f"{SIMULATED}." if report["simulated"] else "", {}
    for table in (*tables.score_tables(report), *tables.detail_tables(report)):
        if table.rows:
            files[f"{table.slug}.csv"] = "".join(as_csv(table, caveat))
            files[f"{table.slug}.tex"] = "".join(as_latex(table, caveat))
    return files
