"""MQM's TSV: a row for each error, with <v> and </v> around its words (Freitag et al. 2021).

It is read as Google's viewer, Marot, reads it, so that the means are the same.
"""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from errpara.formats.appraise import guard_name, segment_id, unguard_name
from errpara.formats.faults import Faults
from errpara.formats.tables import open_table, top_rows
from errpara.formats.text import InputFile
from evaluation.error_marks import MQM_WEIGHTS, Mark
from evaluation.errors import UserError

COLUMNS = (
    *("system", "doc", "doc_id", "seg_id", "rater"),
    *("source", "target", "category", "severity", "comment"),
)
NEEDED = ("system", "rater", "source", "target", "category", "severity")
NO_ERROR = "No-error"
# Later releases of the data name some columns otherwise.
_HEADINGS = {name.replace("_", ""): name for name in COLUMNS} | {
    "docsegid": "doc_id",
    "globalsegid": "seg_id",
    "segment": "seg_id",
    "document": "doc",
    "note": "comment",
    "metadata": "comment",
}
# Severities of rows that are no error, though their rater has seen the segment.
_ATTENTION_TEST = "hotwtest"
_NO_ERRORS = {"noerror", "unrateable", _ATTENTION_TEST}
_TAG = re.compile("</?v>")


class MqmRating(NamedTuple):
    """All the errors that one rater found in one output."""

    system: str
    document: str
    place: str  # of the segment in its document
    segment: str
    rater: str
    source: str
    text: str
    marks: tuple[Mark, ...] = ()
    row: int = 0


def is_mqm(file: InputFile) -> bool:
    return any(_fitness(row.cells) for row in top_rows(open_table(file, _fitness, "\t,;")))


def read_mqm(file: InputFile) -> list[MqmRating]:
    rows = list(_rows(file))
    people = [row for row in rows if not row.rater.lower().startswith("automqm")]
    if 0 < len(people) < len(rows):
        file.notes.append(f"{file.name}: rows by AutoMQM, left out: {len(rows) - len(people):,}.")
    ratings: dict[tuple[str, ...], MqmRating] = {}
    marks: defaultdict[tuple[str, ...], list[Mark]] = defaultdict(list)
    texts: dict[tuple[str, ...], str] = {}
    for row in _with_segments(people or rows):
        key = row.system, row.document, row.segment, row.rater
        ratings.setdefault(key, row)
        marks[key] += (mark for mark in row.marks if _plain(mark.severity) not in _NO_ERRORS)
        # An attention test may show a text that was damaged on purpose.
        if not any(_plain(mark.severity) == _ATTENTION_TEST for mark in row.marks):
            texts.setdefault(key, row.text)
            texts.setdefault(key[:3], row.text)
    return [
        each._replace(text=texts.get(key, texts.get(key[:3], each.text)), marks=tuple(marks[key]))
        for key, each in ratings.items()
    ]


def mqm_lines(ratings: Iterable[MqmRating]) -> Iterator[str]:
    yield "\t".join(COLUMNS) + "\n"
    for rating in ratings:
        for mark in rating.marks or [Mark(None, None, NO_ERROR, NO_ERROR)]:
            source = _tagged(rating.source, mark) if mark.is_in_source else rating.source
            text = rating.text if mark.is_in_source else _tagged(rating.text, mark)
            said = mark.category, mark.severity.capitalize(), _metadata(mark.comment)
            cells = map(as_cell, (*rating[:5], source, text, *said))
            yield "\t".join(map(guard_name, cells)) + "\n"


def as_cell(text: str) -> str:
    """Put a text on one line, with every character in its place, so that marks still fit."""
    return re.sub(r"[\t\r\n]", " ", text)


def _rows(file: InputFile) -> Iterator[MqmRating]:
    """Read each row by itself. Titles and a header may come first."""
    header, has_begun = list(COLUMNS), False
    with Faults() as faults:
        for number, cells, raw, _ in open_table(file, _fitness, "\t,;").rows(noting=True):
            where = f"{file.name}, row {number},"
            has_begun = has_begun or len(cells) > 4
            if _is_header(cells):
                header = _check_header(cells, where)
            elif has_begun and cells:
                # Older files have notes in a tenth column that their header does not name.
                names = COLUMNS if header == [*COLUMNS[:-1]] and _is_rating(cells) else header
                given = dict(zip(names, [raw[0].lstrip("\ufeff"), *raw[1:]], strict=False))
                try:
                    if len(cells) > len(names):
                        raise UserError(f"{where} has too many cells. Remove the stray tab.")
                    if not _is_metadata(given):
                        yield _parse(given, number, where)
                except UserError as error:
                    faults.add(error)


def _with_segments(rows: Sequence[MqmRating]) -> Iterator[MqmRating]:
    """Tell segments apart by document and place, and give each an id that is its own there.

    The id across documents may be constant. It counts only where a place has several sources, as
    when `doc_id` numbers the documents. A document without a name is known by its source.
    """
    spellings: dict[tuple[str, ...], str] = {}  # of a segment's document, as first given
    sources: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
    places = []
    for row in rows:
        source = "".join(folded_name(row.source).split())
        spelling = folded_name(row.document), row.place, row.segment, source
        document = spellings.setdefault(spelling, row.document)
        places.append(place := (document, row.place, "" if document else source))
        sources[place].add(source)
    is_enough = {p: all(p[:2]) and len(each) == 1 and all(each) for p, each in sources.items()}
    keys = [(*p, "" if is_enough[p] else row.segment) for p, row in zip(places, rows, strict=True)]
    names: dict[tuple[str, ...], str] = {}
    for key, row in zip(keys, rows, strict=True):
        names.setdefault(key, row.segment)
    for others in ([key[1] for key in names], map(str, range(1, len(names) + 1))):
        if len({(key[0], name) for key, name in names.items() if name}) < len(names):
            names = dict(zip(names, others, strict=True))
    for key, row in zip(keys, rows, strict=True):
        yield row._replace(document=key[0], segment=names[key])


def folded_name(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().removesuffix(".")


def _plain(name: str) -> str:
    return re.sub("[^a-z]", "", name[:40].lower())


def _names(cells: Sequence[str]) -> list[str]:
    return [_HEADINGS.get(_plain(cell), cell) for cell in cells]


def _fitness(cells: Sequence[str]) -> int:
    return len(set(_names(cells)) & set(COLUMNS)) if _is_header(cells) else _is_rating(cells)


def _is_header(cells: Sequence[str]) -> bool:
    return {"system", "severity"} <= set(_names(cells))


def _is_rating(cells: Sequence[str]) -> bool:
    """Whether these cells are a row in the usual order, which needs no header."""
    if len(cells) not in (9, 10):
        return False
    is_marked = any("<v>" in cell for cell in cells[5:7])
    is_known = _plain(cells[8]) in {*MQM_WEIGHTS, *_NO_ERRORS} or _plain(cells[7]) == "noerror"
    return is_marked or is_known or _is_metadata(dict(zip(COLUMNS, cells, strict=False)))


def _is_metadata(given: dict[str, str]) -> bool:
    """Whether a row only carries metrics or references."""
    is_rated = any(given.get(name, "").strip() for name in ("rater", "category", "severity"))
    return not is_rated and given.get("comment", "").lstrip().startswith("{")


def _check_header(cells: Sequence[str], where: str) -> list[str]:
    names = _names(cells)
    needed = NEEDED if "doc_id" in names else (*NEEDED, "seg_id")
    if lacking := [name for name in needed if name not in names]:
        raise UserError(f"{where} is MQM's header, but lacks {', '.join(lacking)}. Add that.")
    return names


def _parse(given: dict[str, str], row: int, where: str) -> MqmRating:
    cells = {name: unguard_name(given.get(name, "").strip()) for name in COLUMNS}
    if _plain(cells["category"]) == "noerror":
        cells["severity"] = NO_ERROR
    needed = "system", "doc_id" if cells["doc_id"] else "seg_id", "rater", "severity"
    if blank := [name for name in needed if not cells[name]]:
        raise UserError(f"{where} has no {blank[0]}. Fill it in, or delete the row.")
    (source, in_source), (text, in_text) = _untagged(cells["source"]), _untagged(cells["target"])
    start, end = in_text or in_source or (None, None)
    is_in_source, note = bool(in_source and not in_text), _note(cells["comment"])
    mark = Mark(start, end, cells["severity"].lower(), cells["category"], is_in_source, note)
    ids = segment_id(cells["doc_id"]), segment_id(cells["seg_id"])
    return MqmRating(
        cells["system"], cells["doc"], *ids, cells["rater"], source, text, (mark,), row
    )


def _note(cell: str) -> str:
    """Read the rater's note from the last cell, which is the note itself or metadata in JSON."""
    try:
        note = json.loads(cell).get("note") if cell.startswith("{") else cell
    except (ValueError, RecursionError):
        return cell
    # An escape may spell what no database stores.
    return re.sub("[\0\ud800-\udfff]", "", note) if isinstance(note, str) else ""


def _metadata(note: str) -> str:
    """Write a note as it is, unless Marot would take it for JSON, as it would 5 or null."""
    try:
        json.loads(note)
    except (ValueError, RecursionError):
        return note
    return json.dumps({"note": note}, ensure_ascii=False)


def _untagged(cell: str) -> tuple[str, tuple[int, int] | None]:
    """Take the tags out of a text, and place its span. An unclosed one runs to the end."""
    spaced = _TAG.sub("", cell)
    text, before, opened, rest = spaced.strip(), *cell.partition("<v>")
    if not opened:
        return text, None
    start = len(_TAG.sub("", before)) - (len(spaced) - len(spaced.lstrip()))
    end = start + len(_TAG.sub("", rest.rpartition("</v>")[0] if "</v>" in rest else rest))
    return text, (min(max(start, 0), len(text)), min(max(end, 0), len(text)))


def _tagged(text: str, mark: Mark) -> str:
    if mark.start is None:
        return text
    return f"{text[: mark.start]}<v>{text[mark.start : mark.end]}</v>{text[mark.end :]}"
