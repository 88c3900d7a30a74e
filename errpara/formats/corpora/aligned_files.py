"""Files that are read side by side. A structured one is read as what it is, or refused."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from io import BytesIO
from itertools import chain, compress, cycle, islice
from typing import NamedTuple

from errpara.formats.corpora import FORMATS, format_of, layout_of
from errpara.formats.corpora.base import Document, Segment, TableError
from errpara.formats.corpora.recognition import fitness_as_header, recognise_format
from errpara.formats.lines import count_columns, read_parallel, split_lines, split_references
from errpara.formats.text import InputFile, TextFile
from evaluation.errors import UserError

_OUTPUT = re.compile("output|pred(iction)?|(mt|hyp|hypothesis|translation|translated)text")
_IDS = (("key",), ("document", "key"), ("document",))


class _Texts(NamedTuple):
    """A file's texts for each row: one, or its references."""

    file: InputFile
    cells: Sequence[Sequence[str]]
    segments: Sequence[Segment] = ()  # of a table


def as_lines(file: TextFile) -> TextFile:
    """Give the file back if it is line-aligned text, and refuse any other by its format."""
    document = Document(file.name, BytesIO(file.text.encode(errors="replace")), source_language="")
    if (file_format := _structure(document)) != "text":
        raise _not_lines(file.name, file_format)
    return file


def read_for_scoring(
    files: Mapping[str, InputFile], references: Sequence[InputFile], language: str
) -> tuple[dict[str, Sequence[str]], list[Sequence[str]]]:
    """Give the texts of each of `files`, and the streams of references, in step with the first.

    The file named "source" has the sources, and the others translations.
    """
    given = [*files.items(), *(("references", each) for each in references)]
    tables = [_read_table(file, side, language) for side, file in given]
    lines = _read_lines([each for each, read in zip(given, tables, strict=True) if not read])
    read = [each or next(lines) for each in tables]
    if not (first := read[0]).cells:
        raise UserError(f"{first.file.name} has no text. Give a file with one translation a line.")
    pooled = (_in_step(first, each) for each in read[len(files) :])
    wanted = [list(chain(*row)) for row in zip([()] * len(first.cells), *pooled, strict=True)]
    kept = [True] * len(wanted)
    if any(tables[len(files) :]):
        kept = list(map(any, wanted))
        if not any(kept):
            raise UserError(f"No row of {first.file.name} has a reference. Check the files.")
        if not all(kept):
            first.file.notes.append(f"Rows with no reference, left out: {kept.count(False):,}.")
        # A blank would count as a reference of no words, and a repeat changes no best match.
        width = max(sum(map(bool, row)) for row in wanted)
        wanted = [list(islice(cycle(filter(None, row)), width)) for row in wanted]
    texts: dict[str, Sequence[str]] = {}
    for side, each in zip(files, read, strict=False):
        rows = list(compress(_in_step(first, each), kept))
        if not all(rows):
            raise UserError(f"{each.file.name} lacks ids that {first.file.name} has. Add them.")
        texts[side] = [row[0] for row in rows]
    return texts, list(zip(*compress(wanted, kept), strict=True))


def _structure(document: Document) -> str:
    """The file's format. Tabs with no header stay in their lines, or part references."""
    try:
        found = recognise_format(document)
    except UserError as error:  # and no format can be given here
        raise UserError(str(error).replace("give its format as text", "name it .txt")) from None
    if found == "tsv":
        rows = (line.split("\t") for line in islice(split_lines(document), 1))
        least = format_of(document.name) == "text"
        return found if any(fitness_as_header(row, document) > least for row in rows) else "text"
    return found


def _not_lines(name: str, file_format: str, others: str = "") -> UserError:
    return UserError(
        f"{name} is {FORMATS[file_format].label}, so its lines are not its texts. Give plain text "
        f"with one text a line{others}."
    )


def _read_lines(files: Sequence[tuple[str, InputFile]]) -> Iterator[_Texts]:
    decoded = [file.decode() for _, file in files]
    rows = read_parallel(decoded)
    for place, (side, file) in enumerate(files):
        width = count_columns(decoded[place])
        if width > 1 and side == "references":
            file.notes.append(f"{file.name} has {width} references on each line, between tabs.")
        elif width > 1 and format_of(file.name) == "tsv":
            raise _not_lines(file.name, "tsv", ", or name its columns in a header")
        else:
            width = 1
        yield _Texts(file, [split_references(row[place], width) for row in rows])


def _read_table(file: InputFile, side: str, language: str) -> _Texts | None:
    """Read the column that `side` means in a table or in JSON Lines. None for plain text."""
    document = Document(
        *(file.name, file.stream, file.named_encoding),
        source_language="",
        target_language=language,
        is_companion=True,
    )
    if (file_format := _structure(document)) == "text":
        return None
    if not FORMATS[file_format].layout:
        raise _not_lines(file.name, file_format, ", a table or JSON Lines")
    try:
        layout = layout_of(document, file_format)
    except TableError as error:
        layout = error.layout
    if not layout:
        return _Texts(file, [])
    usual = defaultdict(list, {role: list(names) for role, names in layout.columns.items()})
    if not (names := _columns_for(side, layout.headings, usual)):
        raise UserError(
            f"{file.name} is {FORMATS[file_format].label}, and it is not clear which of "
            f"{', '.join(layout.headings[:12])} holds the {side}. Name that column "
            f"{side if side in ('source', 'references') else 'hypothesis'}, or give plain text."
        )
    # As a system's output, a text is taken as it stands, even if it is marked fuzzy.
    role = "references" if side == "references" else "translation"
    columns = {"text": [], "references": [], "translation": [], "systems": [], role: names}
    segments = FORMATS[file_format].read(replace(document, columns=columns)).segments
    file.notes.append(f"{file.name}: read as the {side}: {', '.join(map(repr, names))}.")
    cells = [each.references if side == "references" else [each.translation] for each in segments]
    return _Texts(file, [[text.strip() for text in row] for row in cells], segments)


def _columns_for(side: str, headings: Sequence[str], usual: Mapping[str, list[str]]) -> list[str]:
    from errpara.formats.corpora.headings import FOR_SCORING, squeezed  # slow, for plain text

    plain = [name for name in usual["text"] if squeezed(name) in ("text", "sentence")]
    if side == "source":
        return usual["text"]
    outputs = usual["translation"] or [h for h in headings if _OUTPUT.fullmatch(squeezed(h))]
    if side == "references" and usual["references"]:
        return usual["references"]
    targets = [name for name in usual["references"] if not FOR_SCORING.search(name)]
    found = outputs or targets or ([] if usual["references"] or usual["systems"] else plain)
    return [] if found[1:] else found


def _in_step(first: _Texts, other: _Texts) -> Sequence[Sequence[str]]:
    """The other file's texts for each row of the first: by id if both have ids, else in order."""
    for names in _IDS:
        ours, theirs = (_by_id(each, names) for each in (first, other))
        if ours and theirs:
            if lacking := next((key for key in theirs if key not in ours), None):
                raise UserError(
                    f"{other.file.name} has the id {':'.join(lacking)[:60]!r}, which "
                    f"{first.file.name} lacks. Give files of the same test set."
                )
            return [theirs.get(key, ()) for key in ours]
    if len(first.cells) != len(other.cells):
        raise UserError(
            f"{first.file.name} has {len(first.cells):,} texts but {other.file.name} has "
            f"{len(other.cells):,}. Files that are not joined by ids must have the same number."
        )
    for mine, its in zip(first.segments, other.segments, strict=False):
        if any(a and b and a != b for a, b in ((mine.key, its.key), (mine.document, its.document))):
            raise UserError(
                f"{other.file.name}, {its.place}, has another id than {first.file.name} has there. "
                "Give each row its own id, or put the files in the same order."
            )
    return other.cells


def _by_id(texts: _Texts, names: Sequence[str]) -> dict[tuple[str, ...], Sequence[str]]:
    """The texts by these fields of their rows. Empty unless those tell every row apart."""
    keys = [tuple(getattr(each, name).strip() for name in names) for each in texts.segments]
    found = dict(zip(keys, texts.cells, strict=False))
    return found if len(found) == len(keys) and all(map(all, keys)) else {}
