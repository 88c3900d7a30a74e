"""`errpara rank`, which starts without Django."""

import sys
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from rich.cells import cell_len

from errpara.cli.arguments import add_encoding, open_file
from errpara.formats.mqm import MqmRating
from errpara.formats.rating_files import RATING_FORMATS, read_any_ratings
from errpara.formats.row_export import Row, json_line
from errpara.functions.rankings import rank

COLUMNS = {
    "system": "{}",
    "mean": "{:.1f}",
    "z": "{:z.3f}",
    "wins": "{}",
    "rank": "{}",
    "cluster": "{}",
}

HELP = f"Rank systems by the human ratings in {RATING_FORMATS}."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--json", action="store_true", help="give a list, without rounding")
    parser.add_argument(
        "--scale-from",
        choices=["candidates", "all"],
        default="candidates",
        type=str.lower,
        help="the rows that set a rater's mean and deviation: TGT and CHK (default), or all",
    )
    parser.add_argument(
        "--segments",
        choices=["shared", "all"],
        default="shared",
        type=str.lower,
        help="compare two systems on the segments they share (default), or on all",
    )
    add_encoding(parser)


def run(options: dict[str, Any]) -> None:
    with open_file(options["file"], options["encoding"]) as file:
        rows = read_any_ratings(file)
    ranked = rank(rows, scale_from=options["scale_from"], segments=options["segments"])
    results = [each.as_dict() for each in ranked]
    # Penalties lie close together.
    is_mqm = isinstance(rows[0], MqmRating)
    columns = COLUMNS | ({"mean": "{:.2f}"} if is_mqm else {})
    title = "MQM penalties: lower is better" if is_mqm else "Scores: higher is better"
    tables = "\n".join(_tables(results, columns, title))
    sys.stdout.write(json_line(results) if options["json"] else tables)


def _tables(results: Sequence[Row], columns: dict[str, str], title: str) -> Iterator[str]:
    for pair, rows in groupby(results, key=lambda row: row["pair"]):
        grid = [[name if name == "z" else name.title() for name in columns]]
        grid += [[form.format(row[name]) for name, form in columns.items()] for row in rows]
        widths = [max(map(cell_len, column)) for column in zip(*grid, strict=True)]
        lines = [pair or title]
        for system, *figures in grid:
            padded = system + " " * (widths[0] - cell_len(system))
            lines.append("  ".join([padded, *map(str.rjust, figures, widths[1:])]))
        yield "\n".join(lines) + "\n"
