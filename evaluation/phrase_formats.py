"""Read phrase pairs as people keep them: from a spreadsheet, from Moses or from PPDB."""

import csv
import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_BARS = "|||"
_DELIMITERS = (_BARS, "\t", ";", ",")
_LINES_SAMPLED = 200
_HEADING = re.compile(
    r"((source|src|target|tgt|original|reference|ref|hypothesis|hyp|from|to|text|word|term"
    r"|phrase|paraphrase|synonym|alternative|replacement|probability|prob|score)s?"
    r"[ _-]?[12ab]?[ _-]?)+",
    re.IGNORECASE,
)
_PROBABILITY = re.compile(r"0?[.,]\d+")
_PPDB_LABEL = re.compile(r"\[\S+\]")
_PPDB_SURPRISAL = re.compile(r"(?<!\S)p\(e\|f\)=(\d+(?:\.\d+)?)(?!\S)")
_REMEDY = "write a phrase, its paraphrase and, if you like, a probability"


class PhrasePair(NamedTuple):
    line: int
    phrase: str
    paraphrase: str
    probability: float | None


def read_pairs(text: str) -> Iterator[PhrasePair]:
    """One pair a line, after any title and header. Blank rows are skipped."""
    lines = re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))
    sample = [line for line in lines if line.strip()][:_LINES_SAMPLED]
    delimiter = max(_DELIMITERS, key=lambda each: _fitness(each, sample))
    started = has_header = False
    for number, line in enumerate(lines, start=1):
        try:
            cells = _cells(line, delimiter)
            if not cells:
                continue
            if not (started or has_header) and _is_heading(cells):
                has_header = len(cells) == 3 or _has_usual_names(cells)
                continue
            started = True
            yield PhrasePair(number, *_pair(cells))
        except ValueError as error:
            raise ValueError(f"Line {number} of the phrase table: {error}.") from None
    if not started:
        raise ValueError(
            f"The phrase table has no pairs: from line 1 on, {_REMEDY}, "
            "separated by tabs, commas, semicolons or |||."
        )


def _fitness(delimiter: str, lines: Sequence[str]) -> tuple[bool, int, bool]:
    """Bars and tabs win by occurring. Commas and semicolons occur in phrases, so count pairs."""
    occurs = any(delimiter in line.strip() for line in lines)
    pairs = 0
    for line in lines:
        try:
            _pair(_cells(line, delimiter))
        except ValueError:
            continue
        pairs += 1
    return occurs and delimiter in (_BARS, "\t"), pairs, occurs


def _cells(line: str, delimiter: str) -> list[str]:
    """The cells of a row, without the empty ones that a spreadsheet leaves around a table."""
    cells = _split_at_bars(line) if delimiter == _BARS else _split_csv(line, delimiter)
    filled = [index for index, cell in enumerate(cells) if cell.strip()]
    return [cell.strip() for cell in cells[filled[0] : filled[-1] + 1]] if filled else []


def _split_csv(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        if line.count('"') == 1 and re.search(f'(^|{delimiter})"', line):
            raise ValueError("a quoted cell runs past its line; keep each pair on one") from None
        # Not quoted as a spreadsheet would have, so the quotation marks belong to the phrases.
        return line.split(delimiter)


def _split_at_bars(line: str) -> list[str]:
    """Phrase, paraphrase and probability, out of the many fields of Moses and PPDB."""
    fields = line.split(_BARS)
    if len(fields) >= 3 and _PPDB_LABEL.fullmatch(fields[0].strip()):
        surprisal = _PPDB_SURPRISAL.search(line)
        return [*fields[1:3], str(math.exp(-float(surprisal[1]))) if surprisal else ""]
    scores = fields[2].split() if len(fields) >= 3 else []
    return fields[:2] + scores[:1]


def _is_heading(cells: Sequence[str]) -> bool:
    """A title has one cell. A header has the usual names, or a word above the probabilities."""
    if len(cells) == 1 or _has_usual_names(cells):
        return True
    return len(cells) == 3 and not any(map(str.isdigit, cells[2]))


def _has_usual_names(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and all(_HEADING.fullmatch(cell) for cell in cells)


def _pair(cells: Sequence[str]) -> tuple[str, str, float | None]:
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
