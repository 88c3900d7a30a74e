"""A report's tables and plots as files."""

from errpara.campaigns.models import Campaign
from errpara.campaigns.registry import study_of
from errpara.campaigns.reports import tables
from errpara.campaigns.reports.layout import as_csv, as_latex
from errpara.campaigns.reports.reporter import SIMULATED, Report

CONTENT_TYPES = {"csv": "text/csv", "tex": "application/x-tex", "svg": "image/svg+xml"}


def report_files(campaign: Campaign, report: Report) -> dict[str, str]:
    """The text of each file, by its name."""
    return {
        plot.name: plot.svg for plot in study_of(campaign).reporter.plots(campaign, report)
    } | _table_files(report)


def report_file(campaign: Campaign, report: Report, name: str) -> str | None:
    """Plots read every rating again, so they are drawn only if one is asked for."""
    if name.endswith(".svg"):
        return next(
            (
                plot.svg
                for plot in study_of(campaign).reporter.plots(campaign, report)
                if plot.name == name
            ),
            None,
        )
    return _table_files(report).get(name)


def _table_files(report: Report) -> dict[str, str]:
    caveat, files = f"{SIMULATED}." if report["simulated"] else "", {}
    for table in (*tables.score_tables(report), *tables.detail_tables(report)):
        if table.rows:
            files[f"{table.slug}.csv"] = "".join(as_csv(table, caveat))
            files[f"{table.slug}.tex"] = "".join(as_latex(table, caveat))
    return files
