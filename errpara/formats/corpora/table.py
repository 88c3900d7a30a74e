"""A corpus as a table: where its header is, and what its columns hold."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from errpara.core.spool import Spool
from errpara.formats.corpora.base import Columns, Contents, Document, Layout, Segment
from errpara.formats.corpora.columns import (
    are_keys,
    choose_columns,
    is_unfinished,
    named_column,
    no_text_column,
    target_language,
    to_segment,
)
from errpara.formats.corpora.copied_cells import CopiedCells
from errpara.formats.corpora.headings import (
    ROLES,
    distinct,
    find_column,
    language_of,
    usual_roles,
)
from errpara.formats.corpora.row_languages import WantedRows, names_languages
from errpara.formats.corpora.stand_ins import COPIES_NOTE
from errpara.formats.faults import Faults
from errpara.formats.row_export import unguard
from errpara.formats.tables import (
    DELIMITERS,
    Row,
    Sheet,
    TextTable,
    open_table,
    top_rows,
)
from errpara.formats.text import MAX_COLUMNS
from evaluation.errors import UserError

_EXPORTED = {"id", "text", "references"}
_SENTENCE = re.compile(r"[.!?。！？]\W?$|\S\s+\S+\s+\S")
_ID = re.compile(r"[\w.:-]*\d")


def header_fitness(cells: Sequence[str], document: Document) -> int:
    """How many of these cells name a column that could be read."""
    roles = usual_roles(distinct(cells[:MAX_COLUMNS]), document)
    given = [name for names in document.columns.values() for name in names if not name.isdecimal()]
    named = sum(find_column(name, cells) is not None for name in given)
    usual = sum(map(len, roles.values()))
    # A lone "No" or "Key" among other cells is more likely to be a sentence.
    has_target = document.is_companion and (roles["references"] or roles["translation"])
    is_header = roles["text"] or has_target or named or usual > 1 or usual == len(cells)
    # Or a row below, with `en` and `de` in such columns, would look more like a header.
    languages = sum(map(names_languages, cells[:MAX_COLUMNS])) if is_header else 0
    return usual + 2 * (named + languages) if is_header else 0


@dataclass
class CorpusTable:
    document: Document
    source: TextTable | Sheet
    header: Row | None
    headings: list[str]  # numbers, if there is no header
    layout: Layout
    target_language: str = ""

    @cached_property
    def _is_export(self) -> bool:
        return set(self.headings) >= _EXPORTED

    @cached_property
    def wanted(self) -> WantedRows:
        return WantedRows(self.layout.columns, self.all_records, self.document)

    @cached_property
    def _copies(self) -> CopiedCells:
        def records() -> Iterator[dict[str, str]]:
            return filter(self.wanted.__contains__, self.all_records())

        language = self.document.target_language or self.target_language
        return CopiedCells(self.layout.columns, records, self.document, language)

    def all_records(self) -> Iterator[dict[str, str]]:
        return map(self._as_written, filter(self.is_in_body, self.source.rows()))

    def is_data(self, row: Row) -> bool:
        return self.is_in_body(row) and self._as_written(row) in self.wanted

    def is_in_body(self, row: Row) -> bool:
        # Files joined with `cat` repeat their header. In one column, a blank holds a place.
        if self.header and row.number <= self.header.number:
            return False
        is_repeat = self.header and row.cells == self.header.cells
        return len(self.headings) == 1 or (bool(row.cells) and not is_repeat)

    def record(self, row: Row) -> dict[str, str]:
        """A row's cells by heading. An untranslated copy of its text is a gap."""
        record = self._as_written(row)
        return record | self._copies.of(record)

    def _as_written(self, row: Row) -> dict[str, str]:
        cells = map(unguard, row.cells) if self._is_export else row.cells
        return dict(zip(self.headings, cells, strict=False))

    def segment(self, row: Row) -> Segment:
        return to_segment(self.record(row), self.layout.columns, f"row {row.number}", self.document)

    def segments(self) -> Iterator[Segment]:
        document, columns, width = self.document, self.layout.columns, len(self.headings)
        others = copies = textless = unfinished = 0
        with Faults() as faults:
            for row in self._data_rows():
                if len(row.cells) > width:
                    faults.add(
                        f"{document.name}, row {row.number}, has {len(row.cells)} cells but the "
                        f"table has {width}. Quote text that holds the separator, or name every "
                        "column."
                    )
                if (record := self._as_written(row)) not in self.wanted:
                    others += 1
                    continue
                copies += bool(gaps := self._copies.of(record))
                yield (segment := to_segment(record | gaps, columns, f"row {row.number}", document))
                textless += bool(row.cells) and segment.is_blank
                if segment.references and not any(segment.references):
                    unfinished += is_unfinished(record, document.target_language)
        self.wanted.note_others(others, document)
        document.note(COPIES_NOTE, copies)
        document.note_textless(textless)
        document.note("fuzzy or unfinished rows, not taken as references", unfinished)

    def _data_rows(self) -> Iterator[Row]:
        """The rows of data. In one column a blank holds a place, so omitted rows are given too."""
        width, last = len(self.headings), self.header.number if self.header else 0
        rows = filter(self.is_in_body, self.source.rows(noting=True))
        for count, row in enumerate(rows, start=1):
            self.document.check_cells(count * width if width > 1 else row.number)
            if width == 1:
                yield from (Row(number, [], []) for number in range(last + 1, row.number))
            yield row
            last = row.number


def read(document: Document, delimiters: str = DELIMITERS) -> Contents:
    if not (table := open_corpus_table(document, delimiters)):
        return Contents([])
    return Contents(Spool(table.segments()), table.target_language, table.layout)


def find_layout(document: Document, delimiters: str = DELIMITERS) -> Layout | None:
    return table.layout if (table := open_corpus_table(document, delimiters)) else None


def open_corpus_table(document: Document, delimiters: str) -> CorpusTable | None:
    source = open_table(document, lambda cells: header_fitness(cells, document), delimiters)
    if not (top := top_rows(source)):
        next(iter(filter(lambda row: row.cells, source.rows())), None)  # it may be unreadable
        return None
    _refuse_answers(top, document)
    widest = max((row.cells for row in top), key=len)
    headings = distinct([""] * len(widest))
    offered = list(dict.fromkeys([*headings, *filter(None, widest)]))
    if labelled := _by_language_columns([row.cells for row in top], document):
        return CorpusTable(
            document, source, None, headings, Layout(offered, labelled[0]), labelled[1]
        )
    if header := _find_header(top, document):
        headings = offered = distinct(header.cells)
        unsorted = CorpusTable(document, source, header, headings, Layout(offered, {}))
        columns = choose_columns(headings, document, unsorted.all_records)
        document.note("rows above the header, left out", top.index(header))
    else:
        columns = _without_header(
            [_with_gaps(row, len(headings)) for row in top], headings, offered, document
        )
    table = CorpusTable(document, source, header, headings, Layout(offered, columns))
    table.target_language = table.wanted.target or target_language(columns, document)
    return table


def _with_gaps(row: Row, width: int) -> list[str]:
    """A row's cells, with the empty ones at its end that are part of the table."""
    return row.cells + [""] * (min(len(row.raw), width) - len(row.cells))


def _by_language_columns(rows: list[list[str]], document: Document) -> tuple[Columns, str] | None:
    """Find the columns of rows of two language codes and two texts, as Tatoeba's tests have."""
    if any(len(cells) != 4 for cells in rows) or not any(map(_SENTENCE.search, rows[0])):
        return None
    columns = list(enumerate(zip(*rows, strict=True), start=1))
    codes = {n: language_of(cells[0]) for n, cells in columns if len(set(cells)) == 1}
    codes = {number: code for number, code in codes.items() if code}
    if len(codes) != 2 or any(document.columns.values()):
        return None
    texts = dict(zip(codes.values(), (str(n) for n, _ in columns if n not in codes), strict=True))
    source = document.pick_source(texts)
    target = document.pick_target(texts.keys() - {source})
    chosen = {"text": [texts[source]], "references": [texts[target]] if target else []}
    document.notes.append(
        f"{document.name} has no header. Its languages are {' and '.join(texts)}."
    )
    return {role: chosen.get(role, []) for role in ROLES}, target


def _find_header(rows: list[Row], document: Document) -> Row | None:
    best = max(rows, key=lambda row: header_fitness(row.cells, document))
    fitness = header_fitness(best.cells, document)
    # Below full rows, one usual word such as "Source" is more likely a sentence than a heading.
    is_among_data = any(len(row.cells) == len(best.cells) > 1 for row in rows[: rows.index(best)])
    return best if fitness > is_among_data else None


def _without_header(
    rows: list[list[str]], numbers: list[str], offered: list[str], document: Document
) -> Columns:
    if document.columns.get("text"):
        for name in chain(*document.columns.values()):
            named_column(
                name, distinct(max(rows, key=len)), document
            )  # to refuse with the real cells
        return choose_columns(numbers, document, lambda: iter(()))
    # Rows of unequal length may be sentences that were cut at their commas.
    is_even = all(len(cells) == len(numbers) for cells in rows)
    has_keys = are_keys((cells[0] for cells in rows), document)
    if len(numbers) > 2 or not is_even or not any(map(_SENTENCE.search, rows[0])):
        raise no_text_column(max(rows, key=len), offered, document)
    has_ids = len(numbers) == 2 and (has_keys or all(_ID.fullmatch(cells[0]) for cells in rows))
    roles = ("id", "text") if has_ids else ("text", "references")[: len(numbers)]
    columns = {role: [str(roles.index(role) + 1)] if role in roles else [] for role in ROLES}
    # Any other choice than the guess leaves it open which column is the text.
    if any(list(names) != columns[role] for role, names in document.columns.items()):
        raise no_text_column(rows[0], offered, document)
    document.notes.append(f"{document.name} has no header. It was read as {' and '.join(roles)}.")
    return columns


def _refuse_answers(rows: list[Row], document: Document) -> None:
    for row in rows:
        names = {cell.lower() for cell in row.cells}
        if {"hitid", "workerid"} <= names and not document.columns.get("text"):
            raise UserError(
                f"{document.name} is an MTurk batch results file: it holds workers' answers, not "
                "a corpus. To take answers to a campaign's HITs, use `errpara crowd import`."
            )
