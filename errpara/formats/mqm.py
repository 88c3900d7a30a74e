"""MQM's TSV: a row for each error, with <v> and </v> around its words (Freitag et al. 2021)."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from errpara.formats.appraise import guard_name, segment_id, unguard_name
from errpara.formats.faults import Faults
from errpara.formats.tables import open_table, top_rows
from errpara.formats.text import InputFile
from evaluation.error_marks import Mark
from evaluation.errors import UserError

COLUMNS = (
    *("system", "doc", "doc_id", "seg_id", "rater"),
    *("source", "target", "category", "severity", "comment"),
)
NEEDED = ("system", "seg_id", "rater", "source", "target", "category", "severity")
NO_ERROR = "No-error"
# Later releases of the data name some columns otherwise.
_HEADINGS = {name.replace("_", ""): name for name in COLUMNS} | {
    "docsegid": "doc_id",
    "globalsegid": "seg_id",
    "segment": "seg_id",
    "document": "doc",
}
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
    ratings: dict[tuple[str, ...], MqmRating] = {}
    spellings: dict[tuple[str, ...], str] = {}  # of a segment's document, as first given
    marks: defaultdict[tuple[str, ...], list[Mark]] = defaultdict(list)
    header: list[str] = []
    with Faults() as faults:
        for number, cells, raw, _ in open_table(file, _fitness, "\t,;").rows(noting=True):
            where = f"{file.name}, row {number},"
            if _fitness(cells):
                header = _check_header(cells, where)
            elif header and cells:
                if len(cells) > len(header):
                    faults.add(f"{where} has more cells than the header. Remove the stray tab.")
                    continue
                try:
                    new = _parse(dict(zip(header, raw, strict=False)), number, where)
                except UserError as error:
                    faults.add(error)
                    continue
                place = _folded(new.document), new.segment, _folded(new.source)
                new = new._replace(document=spellings.setdefault(place, new.document))
                key = new.system, new.document, new.segment, new.rater
                ratings.setdefault(key, new)
                marks[key] += new.marks
    return [rating._replace(marks=tuple(marks[key])) for key, rating in ratings.items()]


def mqm_lines(ratings: Iterable[MqmRating]) -> Iterator[str]:
    yield "\t".join(COLUMNS) + "\n"
    for rating in ratings:
        for mark in rating.marks or [Mark(None, None, NO_ERROR, NO_ERROR)]:
            source = _tagged(rating.source, mark) if mark.is_in_source else rating.source
            text = rating.text if mark.is_in_source else _tagged(rating.text, mark)
            said = mark.category, mark.severity.capitalize(), mark.comment
            cells = (re.sub(r"[\t\r\n]", " ", cell) for cell in (*rating[:5], source, text, *said))
            yield "\t".join(map(guard_name, cells)) + "\n"


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().removesuffix(".")


def _names(cells: Sequence[str]) -> list[str]:
    return [_HEADINGS.get(re.sub("[^a-z]", "", cell.lower()), cell) for cell in cells]


def _fitness(cells: Sequence[str]) -> int:
    names = set(_names(cells))
    return len(names & set(COLUMNS)) * ({"system", "severity"} <= names)


def _check_header(cells: Sequence[str], where: str) -> list[str]:
    names = _names(cells)
    if lacking := [name for name in NEEDED if name not in names]:
        raise UserError(f"{where} is MQM's header, but lacks {', '.join(lacking)}. Add that.")
    return names


def _parse(given: dict[str, str], row: int, where: str) -> MqmRating:
    cells = {name: unguard_name(given.get(name, "").strip()) for name in COLUMNS}
    if blank := [name for name in ("system", "seg_id", "rater", "severity") if not cells[name]]:
        raise UserError(f"{where} has no {blank[0]}. Fill it in, or delete the row.")
    (source, in_source), (text, in_text) = _untagged(cells["source"]), _untagged(cells["target"])
    severity, marks = cells["severity"].lower(), list[Mark]()
    if re.sub("[^a-z]", "", severity) != "noerror":
        start, end = in_text or in_source or (None, None)
        is_in_source = bool(in_source and not in_text)
        marks = [Mark(start, end, severity, cells["category"], is_in_source, cells["comment"])]
    ids = segment_id(cells["doc_id"]), segment_id(cells["seg_id"])
    return MqmRating(
        cells["system"], cells["doc"], *ids, cells["rater"], source, text, tuple(marks), row
    )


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
