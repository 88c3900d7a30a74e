"""Phrase pairs as people keep them: from a spreadsheet, from Moses or from PPDB."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import dropwhile
from operator import not_

from errpara.formats.lines import split_lines
from errpara.formats.tables import open_table
from errpara.formats.text import InputFile, TextFile
from evaluation.edit_distance.phrases import PhrasePair, PhraseTable
from evaluation.errors import UserError

_BARS = "|||"
_HEADING = re.compile(
    r"((source|src|target|tgt|original|reference|ref|hypothesis|hyp|from|to|text|word|term"
    r"|phrase|paraphrase|synonym|alternative|replacement|probability|prob|score)s?"
    r"[ _-]?+[12ab]?[ _-]?+)+",
    re.IGNORECASE,
)
_PROBABILITY = re.compile(r"0?[.,]\d+")
_PPDB_LABEL = re.compile(r"\[\S+\]")
_PPDB_SURPRISAL = re.compile(r"(?<!\S)p\(e\|f\)=(\d+(?:\.\d+)?)(?!\S)")
_REMEDY = "write a phrase, its paraphrase and, if you like, a probability"


@lru_cache(maxsize=2)
def parse_phrases(file: TextFile) -> PhraseTable:
    try:
        return PhraseTable(read_pairs(file))
    except UserError as error:
        raise UserError(f"{file.name}: {error}") from None


def read_pairs(file: TextFile) -> Iterator[PhrasePair]:
    """Read one pair a row, after any title and header. Blank rows are skipped."""
    started = has_header = False
    for number, padded in _rows(file):
        if not (cells := list(dropwhile(not_, padded))):
            continue
        if not (started or has_header) and _is_heading(cells):
            has_header = len(cells) == 3 or _has_usual_names(cells)
            continue
        started = True
        try:
            yield PhrasePair(number, *_pair(cells))
        except ValueError as error:
            raise UserError(f"Line {number} of the phrase table: {error}.") from None
    if not started:
        raise UserError(
            f"The phrase table has no pairs: from line 1 on, {_REMEDY}, "
            "separated by tabs, commas, semicolons or |||."
        )


def _rows(file: TextFile) -> Iterator[tuple[int, list[str]]]:
    if _BARS in file.text:
        for number, line in enumerate(split_lines(file), start=1):
            yield number, [cell.strip() for cell in _split_at_bars(line)]
    else:
        # Commas and semicolons occur in phrases, and tabs do not.
        delimiters = "\t" if "\t" in file.text else ";,"
        table = open_table(InputFile.of_text(*file), _is_pair, delimiters)
        yield from (row[:2] for row in table.rows())


def _is_pair(cells: list[str]) -> bool:
    try:
        return bool(_pair(list(dropwhile(not_, cells))))
    except ValueError:
        return False


def _split_at_bars(line: str) -> list[str]:
    """Phrase, paraphrase and probability, out of the many fields of Moses and PPDB."""
    fields = line.split(_BARS)
    if len(fields) >= 3 and _PPDB_LABEL.fullmatch(fields[0].strip()):
        surprisal = _PPDB_SURPRISAL.search(line)
        return fields[1:3] + ([str(math.exp(-float(surprisal[1])))] if surprisal else [])
    scores = fields[2].split() if len(fields) >= 3 else []
    return fields[:2] + scores[:1]


def _is_heading(cells: Sequence[str]) -> bool:
    """Whether a row is a one-cell title, or has the usual names or a word above the numbers."""
    if len(cells) == 1 or _has_usual_names(cells):
        return True
    return len(cells) == 3 and not any(map(str.isdigit, cells[2]))


def _has_usual_names(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and all(_HEADING.fullmatch(cell) for cell in cells)


def _pair(cells: Sequence[str]) -> tuple[str, str, float | None]:
    if any("\n" in cell for cell in cells):
        raise ValueError("a quotation runs past its line; close it, or remove the mark")
    match cells:
        case [_, number] if _PROBABILITY.fullmatch(number):
            raise ValueError(f"it has one phrase and a probability; {_REMEDY}")
        case [phrase, paraphrase]:
            return phrase, paraphrase, None
        case [phrase, paraphrase, probability]:
            return phrase, paraphrase, _probability(probability)
        case [_]:
            raise ValueError(f"it has one cell; {_REMEDY}, separated as on the other lines")
    raise ValueError(f"it has {len(cells)} cells; {_REMEDY}, and quote a phrase with a comma")


def _probability(cell: str) -> float:
    try:
        value = float(cell.removesuffix("%").replace(",", ".")) / (100 if "%" in cell else 1)
    except ValueError:
        value = math.nan
    if not 0 < value <= 1:
        raise ValueError(
            f"{cell[:30]!r} is not a probability; give a number above 0 and at most 1, or none"
        )
    return value
