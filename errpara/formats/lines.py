"""Line-aligned text: one segment a line, and line N of each file belongs together."""

from collections.abc import Iterator, Sequence
from itertools import islice

from errpara.formats.text import InputFile, TextFile
from evaluation.errors import UserError

MAX_SEGMENT_CHARACTERS = 5000  # of a line, or of one part of a text
MAX_TEXT_CHARACTERS = 100_000

AnyFile = TextFile | InputFile


def excess_length(text: str) -> str:
    """Say how a text is too long, as in "5,001 characters, over the limit of 5,000", or ""."""
    if len(text) <= MAX_SEGMENT_CHARACTERS:
        return ""
    if len(text) > MAX_TEXT_CHARACTERS and ("\n" in text or "\t" in text):
        return f"{len(text):,} characters, over the limit of {MAX_TEXT_CHARACTERS:,}"
    from evaluation.text.parts import parts_of  # slow to import, and few texts are this long

    if (longest := max(map(len, parts_of(text)))) <= MAX_SEGMENT_CHARACTERS:
        return ""
    where = " in one paragraph" if longest < len(text) else ""
    return f"{longest:,} characters{where}, over the limit of {MAX_SEGMENT_CHARACTERS:,}"


def split_lines(file: AnyFile) -> Iterator[str]:
    """Every line, without the space around it. U+2028 or a form feed ends none."""
    # Joining files with `cat` leaves byte order marks at the start of lines.
    return (line.lstrip("\ufeff").strip() for line in file.lines())


def segments_of(file: AnyFile) -> Iterator[str]:
    for number, segment in enumerate(split_lines(file), start=1):
        if len(segment) > MAX_SEGMENT_CHARACTERS:
            raise UserError(
                f"{file.name}, line {number}, has {len(segment):,} characters, over the limit of "
                f"{MAX_SEGMENT_CHARACTERS:,}. Put one sentence on each line."
            )
        yield segment


def read_lines(file: AnyFile) -> list[str]:
    return list(segments_of(file))


def parallel_rows(files: Sequence[AnyFile]) -> Iterator[tuple[str, ...]]:
    """A row for each line, with a cell from each file. Blank lines at the very end don't count."""
    totals, lengths = zip(*map(_count_lines, files), strict=True)
    longest = lengths.index(max(lengths))
    for file, total in zip(files, totals, strict=True):
        if total < lengths[longest]:
            raise UserError(
                f"{files[longest].name} has {lengths[longest]} lines but {file.name} has "
                f"{total}. Line-aligned files must have the same number."
            )
    return islice(zip(*map(segments_of, files), strict=False), lengths[longest])


def read_parallel(files: Sequence[AnyFile]) -> list[tuple[str, ...]]:
    return list(parallel_rows(files))


def count_columns(file: AnyFile) -> int:
    """How many references each line has between tabs, as in sacrebleu. Uneven tabs are text."""
    widths = {line.count("\t") + 1 for line in split_lines(file) if line}
    return widths.pop() if len(widths) == 1 else 1


def split_references(line: str, columns: int) -> list[str]:
    if columns == 1:
        return [line]
    return [cell.strip() for cell in line.split("\t")] if line else [""] * columns


def _count_lines(file: AnyFile) -> tuple[int, int]:
    """Count all the lines, and those up to the last that is not blank."""
    total = filled = 0
    for total, segment in enumerate(segments_of(file), start=1):
        filled = total if segment else filled
    return total, filled
