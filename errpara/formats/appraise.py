"""Ratings in the CSV of Appraise, the tool that collects WMT's human judgments."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import langcodes

from errpara.formats.faults import Faults
from errpara.formats.row_export import FORMULA_STARTS, csv_line
from errpara.formats.tables import open_table
from errpara.formats.text import InputFile
from evaluation.error_marks import Mark
from evaluation.errors import UserError

ITEM_TYPES = ("TGT", "CHK", "BAD", "REF")
# Adequacy runs from 0 to 100, and relative fluency goes below zero.
MAX_SCORE = 100
FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}

_FIRST = ("rater", "system", "segment", "item type", "source language", "target language", "score")
COLUMNS = {
    9: (*_FIRST, "start", "end"),
    11: (*_FIRST, "document", "is document score", "start", "end"),
    12: (*_FIRST, "document", "is document score", "errors", "start", "end"),
}
# Appraise adds these two to any of the layouts when asked for batch information.
_BATCH = ("batch", "batch item")
WIDTHS = {9, 11, 12, 13, 14}
MISSING = "missing"
# Appraise writes no header, so people name the columns as they like.
_HEADINGS = {
    "rater": "rater|user|username|annotator|worker",
    "system": "system|sys",
    "segment": "segment|seg|item",
    "item type": "(item)?type",
    "source language": "(source|src)(lang|language)?",
    "target language": "(target|tgt|trg)(lang|language)?",
    "score": "(raw)?score",
    "start": "(time)?start(time)?",
    "end": "(time)?end(time)?",
}
_NUMBER = re.compile(r"[+-]?(\d++[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_UNSPLIT_RATING = re.compile(rf"[,;\t|] ?({'|'.join(ITEM_TYPES)}) ?[,;\t|]", re.IGNORECASE)
# A spreadsheet shows what follows an apostrophe as text. A name that only looks guarded gets
# another apostrophe, so that reading can always take one off.
_NEEDS_GUARD = re.compile(rf"'*[{re.escape(''.join(FORMULA_STARTS))}\s]")


class Shown(NamedTuple):
    """What Pearmut's results tell of a rating, and Appraise's do not."""

    campaign: str  # blank unless the file has several
    source: str
    text: str
    reference: str


class AppraiseRow(NamedTuple):
    rater: str
    system: str
    segment: str
    item_type: str
    source_language: str
    target_language: str
    score: float
    start: float
    end: float
    document: str = ""
    is_document_score: bool = False
    row: int = 0
    marks: tuple[Mark, ...] | None = None  # None if the file has no column for them
    batch: tuple[str, ...] = ()
    shown: Shown | None = None

    @property
    def source(self) -> str:
        return self.shown.source if self.shown else ""

    @property
    def text(self) -> str:
        return self.shown.text if self.shown else ""

    @property
    def pair(self) -> str:
        """What it is ranked within: its language pair, or its campaign in Pearmut."""
        languages = f"{self.source_language}-{self.target_language}".lower().strip("-")
        return self.shown.campaign if self.shown else languages

    @property
    def is_tutorial(self) -> bool:
        return self.marks is not None and "tutorial" in self.system.lower()

    @property
    def is_filler(self) -> bool:
        """Whether it only fills a task, as WMT's repeated or cut documents do."""
        return not {"dup", "incomplete"}.isdisjoint(self.document.split("#")[1:])


def read_ratings(file: InputFile) -> list[AppraiseRow]:
    """Read the ratings, each with its row in the file. Titles and a header may come first."""
    table = open_table(file, lambda cells: 2 * _has_item_type(cells) + (len(cells) in WIDTHS))
    ratings: list[AppraiseRow] = []
    header, has_begun = list[str](), False
    width = 0
    with Faults() as faults:
        for number, cells, _, text in table.rows(noting=True):
            where = f"{file.name}, row {number},"
            if cells in ([], header):  # files joined with `cat` repeat their header
                continue
            if not has_begun and _is_preamble(cells):
                if len(cells) in WIDTHS:
                    _check_order(header := cells, where)
                continue
            has_begun = True
            if text.count('"') % 2:
                faults.add(f"{where} has a quotation mark that is never closed. Remove it.")
            elif len(cells) not in WIDTHS:
                faults.add(
                    f"{where} has {len(cells)} column{'s' * (len(cells) > 1)}, not Appraise's 9, "
                    f"11 or 12. Give {', '.join(COLUMNS[9])}. With 11, a document id and True "
                    "or False follow the score, and with 12 the errors too."
                )
            elif len(cells) != (width := width or len(cells)):
                faults.add(
                    f"{where} has {len(cells)} columns but the first rating has {width}. "
                    "Give every rating the same columns."
                )
            else:
                try:
                    named = dict(zip(_columns(cells), cells, strict=True))
                    ratings.append(_parse(named, number, where))
                except UserError as error:
                    faults.add(error)
    return ratings


def rating_lines(
    rows: Iterable[AppraiseRow], *, columns: int = 9, with_batches: bool = False
) -> Iterator[str]:
    """Write the rows as CSV. Nine columns name no document, so they omit documents' scores."""
    if columns not in COLUMNS:
        raise UserError(f"Appraise's CSV cannot have {columns} columns. Choose 9, 11 or 12.")
    kept = (row for row in rows if columns > 9 or not row.is_document_score)
    return (_line(row, columns, with_batches) for row in kept)


def _line(row: AppraiseRow, columns: int, with_batches: bool) -> str:
    names = [guard_name(name) for name in row[:6]]
    score, start, end = (str(number).removesuffix(".0") for number in row[6:9])
    errors = json.dumps(list(map(_span, row.marks or ())), separators=(",", ":"))
    middle = [guard_name(row.document), row.is_document_score, errors][: columns - 9]
    batch = map(guard_name, row.batch or ("0", "0")) if with_batches else ()
    return csv_line([*names, score, *middle, start, end, *batch])


def _span(mark: Mark) -> dict[str, object]:
    """Write a mark as Appraise does, ending on its last character and never in the source."""
    is_placed = mark.end is not None and not mark.is_in_source
    return {
        "start_i": mark.start if is_placed else MISSING,
        "end_i": mark.end - 1 if is_placed and mark.end else MISSING,
        "severity": mark.severity,
        "error_type": mark.category.split("/") if mark.category else None,
    }


def _marks(cell: str) -> Iterator[Mark]:
    """Read a cell's list of spans, or raise ValueError, KeyError or TypeError."""
    if not isinstance(spans := json.loads(cell or "[]"), list):
        raise TypeError
    for span in spans:
        first, last, kind = span["start_i"], span["end_i"], span.get("error_type") or []
        said = "".join(span["severity"]).lower(), kind if isinstance(kind, str) else "/".join(kind)
        if not "".join(said).isprintable():
            raise ValueError
        if MISSING in (first, last):
            yield Mark(None, None, *said)
        elif type(first) is type(last) is int and 0 <= min(first, last) <= max(first, last) < 10**6:
            yield Mark(min(first, last), max(first, last) + 1, *said)
        else:
            raise ValueError


def _columns(cells: Sequence[str]) -> tuple[str, ...]:
    """Name a row's cells. Nine with batch information are eleven, with a time for the flag."""
    has_times = len(cells) == 11 and all(map(_NUMBER.fullmatch, cells[7:9]))
    has_batch = len(cells) > 12 or (has_times and cells[8] not in FLAGS)
    return (*COLUMNS[len(cells) - 2], *_BATCH) if has_batch else COLUMNS[len(cells)]


def language_code(language: str) -> str:
    """Give a language's code in three letters, as Appraise writes it."""
    try:
        return langcodes.get(language).to_alpha3()
    except (LookupError, ValueError):
        return language


def segment_id(cell: str) -> str:
    """Read a segment's id, which pandas may have written as 3.0."""
    return re.sub(r"^(\d+)\.0+$", r"\1", cell)


def guard_name(name: str) -> str:
    return f"'{name}" if _NEEDS_GUARD.match(name) else name


def unguard_name(cell: str) -> str:
    return cell.removeprefix("'") if _NEEDS_GUARD.match(cell) else cell


def _has_item_type(cells: Sequence[str]) -> bool:
    return any(cell.upper() in ITEM_TYPES for cell in cells[3:4])


def _is_preamble(cells: Sequence[str]) -> bool:
    """Whether a row is a title or a header. A damaged first rating must not pass for either."""
    # A stray quotation mark or another delimiter leaves a whole rating in one cell.
    if _has_item_type(cells) or any(map(_UNSPLIT_RATING.search, cells)):
        return False
    return sum(map(bool, cells)) < 4 or not any(map(_NUMBER.fullmatch, cells))


def _check_order(header: Sequence[str], where: str) -> None:
    has_batch = len(header) > 12 or "batch" in header[-2].lower()
    columns = (*COLUMNS.get(len(header) - 2, ()), *_BATCH) if has_batch else COLUMNS[len(header)]
    for heading, expected in zip(header, columns, strict=False):
        plain = re.sub("[^a-z]", "", heading.lower()).removesuffix("id")
        for column, pattern in _HEADINGS.items():
            if column != expected and re.fullmatch(pattern, plain):
                raise UserError(
                    f"{where} has {heading!r} where the {expected} belongs. "
                    f"Put the columns in this order: {', '.join(columns)}."
                )


def _parse(cells: dict[str, str], row: int, where: str) -> AppraiseRow:
    def refuse(column: str, remedy: str) -> UserError:
        found = f"{cells[column][:40]!r} as its" if cells[column] else "no"
        return UserError(f"{where} has {found} {column}. {remedy}.")

    def name(column: str) -> str:
        if not cells[column]:
            raise refuse(column, "Fill it in, or delete the row")
        return unguard_name(cells[column])

    def number(column: str, remedy: str, limit: float = sys.float_info.max) -> float:
        text = cells[column].replace("−", "-")
        if not _NUMBER.fullmatch(text) or abs(value := float(text.replace(",", "."))) > limit:
            raise refuse(column, remedy)
        return value

    if cells["item type"].upper() not in ITEM_TYPES:
        raise refuse("item type", f"Use one of {', '.join(ITEM_TYPES)}")
    score = number("score", f"Give a number from -{MAX_SCORE} to {MAX_SCORE}", MAX_SCORE)
    flag = cells.get("is document score", "false").lower()
    if flag not in FLAGS:
        raise UserError(f"{where} has {flag[:40]!r} after its document id. Give True or False.")
    try:
        marks = tuple(_marks(cells["errors"])) if "errors" in cells else None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise refuse("errors", "Give a JSON list with start_i, end_i and severity, or []") from None
    return AppraiseRow(
        rater=name("rater"),
        system=name("system"),
        segment=segment_id(name("segment")),
        item_type=cells["item type"].upper(),
        source_language=name("source language"),
        target_language=name("target language"),
        score=score,
        start=number("start", "Give a time in seconds, or 0"),
        end=number("end", "Give a time in seconds, or 0"),
        document=unguard_name(cells.get("document", "")),
        is_document_score=FLAGS[flag],
        row=row,
        marks=marks,
        batch=tuple(unguard_name(cells[column]) for column in _BATCH if column in cells),
    )
