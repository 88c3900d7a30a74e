"""Progress and reports in a terminal. Rich is imported late, since most commands show neither."""

import io
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol, TypeVar

from errpara.campaigns import reporter
from errpara.campaigns.guide import Bar
from errpara.campaigns.reporter import Report
from errpara.campaigns.reports import tables

SECONDS_BETWEEN_LINES = 5
MANY_COLUMNS = 8

Line = TypeVar("Line")


class ShowBars(Protocol):
    def __call__(self, *bars: Bar) -> None: ...


@contextmanager
def progress_bars() -> Iterator[ShowBars]:
    """Show progress: live bars on a terminal, and in a log a line every few seconds."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    columns = (
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("{task.fields[unit]}"),
    )
    is_live = console.is_terminal
    tasks: dict[str, progress.TaskID] = {}
    last_line, last_time = "", time.monotonic()
    live = progress.Progress(*columns, console=console, redirect_stdout=False, disable=not is_live)

    def show(*bars: Bar) -> None:
        nonlocal last_line, last_time
        for bar in bars:
            if bar.label not in tasks:
                tasks[bar.label] = live.add_task(bar.label, unit=bar.unit)
            live.update(tasks[bar.label], completed=bar.done, total=bar.total)
        line = ", ".join(f"{bar.label} {bar.done}/{bar.total}" for bar in bars if bar.total)
        if (
            not is_live
            and line != last_line
            and time.monotonic() > last_time + SECONDS_BETWEEN_LINES
        ):
            console.print(line, soft_wrap=True, highlight=False)
            last_line, last_time = line, time.monotonic()

    with live:
        yield show


def in_chunks(lines: Sequence[Line], size: int, label: str) -> Iterator[Sequence[Line]]:
    """Yield the lines of a file, `size` at a time, with a bar that shows how many are done."""
    with progress_bars() as show:
        for start in range(0, len(lines), size):
            show(Bar(label, start, len(lines), "lines"))
            yield lines[start : start + size]
        show(Bar(label, len(lines), len(lines), "lines"))


@contextmanager
def waiting(message: str) -> Iterator[None]:
    from rich.console import Console

    with Console(stderr=True).status(message):
        yield


def report_text(report: Report, *, brief: bool = False) -> str:
    parts = [
        f"{report['campaign']}: {report['preset']}, {report['state']}",
        *tables.warnings(report),
        *("\n".join(["", question, *lines]) for question, lines in tables.opening(report).items()),
        *(f"\n{each}" for each in tables.caveats(report)),
        *map(table_text, tables.language_tables(report)),
        *(f"\n{each}" for each in [tables.introduction(report)] if each),
    ]
    shown = tables.score_tables(report)
    if brief:
        return "\n".join([*parts, *map(table_text, shown[:3])]) + "\n"
    signature = (f"{name}: {value}" for name, value in tables.signature_lines(report))
    details = map(table_text, [*shown, *tables.detail_tables(report)])
    return "\n".join([*parts, *details, "\nSignature", *signature]) + "\n"


def table_text(table: reporter.Table) -> str:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    grid = Table(*table.headings[:1], box=box.SIMPLE_HEAD, show_edge=False)
    for heading in table.headings[1:]:
        grid.add_column(heading, justify="right")
    for label, cells in table.rows:
        grid.add_row(label, *(" ".join(cell).strip() for cell in cells))
    text = io.StringIO()
    # A table with a column for each system is better long than cut.
    width = 110 if len(table.headings) < MANY_COLUMNS else 40 * len(table.headings)
    console = Console(file=text, width=width, markup=False, emoji=False, color_system=None)
    for part in filter(None, [f"\n{table.title}", table.rows and grid, table.note]):
        console.print(part)
    return text.getvalue().rstrip()
