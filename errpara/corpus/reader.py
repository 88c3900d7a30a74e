"""Reads users' files as unsaved sentences, for the admin, the command line and the API."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import PurePath
from typing import IO, Any, NamedTuple, Self

from django.core.files.uploadedfile import UploadedFile

from errpara.core.languages import normalise_language
from errpara.corpus.companion_files import align, with_outputs, with_references, with_translations
from errpara.corpus.sentence_checks import Sentences, system_name, to_sentences, with_blank_lines
from errpara.formats.corpora import FORMATS, KEYED, format_of, keyed
from errpara.formats.corpora.base import Columns, Document, Layout, TableError
from errpara.formats.corpora.columns import to_segment
from errpara.formats.corpora.headings import MANY_COLUMNS, ROLES
from errpara.formats.corpora.recognition import recognise_format, recognise_structure
from errpara.formats.lines import (
    AnyFile,
    count_columns,
    parallel_rows,
    split_references,
)
from evaluation.errors import UserError

PREVIEW_SENTENCES = 10
_DOT_BETWEEN_PARTS = re.compile(r"\.(?!\d)")  # before a digit, it is part of a version
_LANGUAGES = re.compile(r"[a-z]{2}([-_][a-zA-Z]{2})?")


class Upload(NamedTuple):
    name: str
    stream: IO[bytes]

    @classmethod
    def of(cls, file: "UploadedFile[bytes]") -> Self:
        assert file.file is not None
        return cls(str(file.name), file.file)


class Reading(NamedTuple):
    sentences: Sentences
    target_language: str
    file_format: str
    document: Document
    layout: Layout | None = None  # of a table
    # Among several languages:
    is_borrowed: bool = False  # the file has nothing of this one's
    has_template: bool = False  # which gave the sentences
    paths: Mapping[str, str] = {}  # a catalogue's `path` in its folder, and the `path_pattern`

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(self.document.notes))


def notes_on(readings: Sequence[Reading]) -> list[str]:
    return list(dict.fromkeys(note for each in readings for note in each.notes))


def read_corpus(
    *,
    source: Upload,
    references: Sequence[Upload] = (),
    translation: Upload | None = None,
    systems: Sequence[tuple[str, Upload]] = (),
    source_language: str,
    target_language: str = "",
    file_format: str = "",
    encoding: str = "",
    columns: Columns | None = None,
) -> Reading:
    """Read and check the files, and store nothing. What is left blank is taken from them.

    `columns` gives headings or column numbers for any of `ROLES`. An empty list means no column.
    `systems` has the name and the file of each system whose outputs are to be compared.
    """
    document = Document(
        *source,
        source_language=normalise_language(source_language),
        target_language=target_language and normalise_language(target_language),
        named_encoding=encoding,
        columns=columns or {},
    )
    return read_document(
        document, file_format, references=references, translation=translation, systems=systems
    )


def read_document(
    document: Document,
    file_format: str,
    *,
    references: Sequence[Upload] = (),
    translation: Upload | None = None,
    systems: Sequence[tuple[str, Upload]] = (),
) -> Reading:
    _check_choices(file_format, document.columns)
    companions = [
        replace(document, name=name, stream=stream, columns={}, slot=None, is_companion=True)
        for name, stream in [*references, *filter(None, [translation]), *dict(systems).values()]
    ]
    names = _system_names(systems)
    given, file_format = file_format, file_format or recognise_format(document)
    formats = [_companion_format(each, document.name, given) for each in companions]
    stores = [FORMATS[each].store for each in formats[: len(references)]]
    if (kind := FORMATS[file_format].store) and kind in stores:
        # The target language's own file, which is the one to be filled.
        del formats[at := stores.index(kind)]
        translated = replace(companions.pop(at), is_companion=False)
        document, references = (
            keyed.continued(document, translated, kind, has_named=True),
            references[1:],
        )
    first_system = len(companions) - len(names)
    if {file_format, *formats} == {"text"} and not any(document.columns.values()):
        sentences = read_sentences(
            source=document,
            references=companions[: len(references)],
            translation=companions[len(references)] if translation else None,
            systems=dict(zip(names, companions[first_system:], strict=True)),
        )
        return Reading(sentences, document.target_language, file_format, document)

    segments, found, layout = FORMATS[file_format].read(document)
    if layout is None and segments and any(document.columns.values()):
        raise UserError(
            f"{document.name} was read as {FORMATS[file_format].label}, which has no columns. "
            "Choose no column, or give its format."
        )
    language = document.target_language or found
    for number, (companion, its_format) in enumerate(zip(companions, formats, strict=True)):
        if not segments:
            break
        companion.target_language = language
        others, found, _ = FORMATS[its_format].read(companion)
        language = language or found
        aligned = align(segments, document, others, companion, may_be_stale=file_format in KEYED)
        if number >= first_system:
            segments = with_outputs(segments, aligned, names[number - first_system])
        else:
            joined = with_references if number < len(references) else with_translations
            segments = joined(segments, aligned)
    try:
        sentences = to_sentences(segments, document, are_lines=file_format == "text")
    except UserError as error:
        raise TableError(str(error), layout) if layout else error from None
    return Reading(sentences, language, file_format, document, layout)


def read_sentences(
    *,
    source: AnyFile,
    references: Sequence[AnyFile] = (),
    translation: AnyFile | None = None,
    systems: Mapping[str, AnyFile] | None = None,
) -> Sentences:
    """Read line-aligned text, keyed by line number. A line blank in every file is skipped."""
    systems = systems or {}
    files = [source, *references, *filter(None, [translation]), *systems.values()]
    widths = [count_columns(file) for file in references]

    def lines() -> Iterator[dict[str, Any] | None]:
        number = 0
        for number, (text, *others) in enumerate(parallel_rows(files), start=1):
            if any(others) and not text:
                other = next(file for file, cell in zip(files[1:], others, strict=True) if cell)
                raise UserError(
                    f"Line {number} is blank in {source.name} but not in {other.name}, so the "
                    "files may be out of step. Fill the line in, or remove it from every file."
                )
            fields: dict[str, Any] = {"key": str(number), "text": text}
            if references:
                fields["references"] = list(chain(*map(split_references, others, widths)))
            if translation:
                fields["supplied_translation"] = others[len(references)]
            if systems:
                fields["outputs"] = dict(zip(systems, others[-len(systems) :], strict=True))
            yield fields if text else None
        yield from (None for _ in islice(source.lines(), number, None))

    if not (sentences := Sentences(with_blank_lines(lines()), are_numbered=True)):
        raise UserError(f"{source.name} has no text. Give a file with one sentence a line.")
    return sentences


def read_rows(rows: Sequence[Mapping[str, Any]]) -> Sentences:
    """Make unsaved sentences from objects with `text`, and any of the other `ROLES`."""
    document = Document("The list", io.BytesIO(), source_language="")
    columns = {role: [role] for role in ROLES} | {"systems": ["outputs"]}
    segments = [
        to_segment(dict(row), columns, f"row {number}", document)
        for number, row in enumerate(rows, start=1)
    ]
    if blank := next((segment for segment in segments if not segment.text.strip()), None):
        raise UserError(f"{document.name}, {blank.place}, has no text. Fill it in, or remove it.")
    return to_sentences(segments, document)


def named_by_file(uploads: Sequence[Upload]) -> list[tuple[str, Upload]]:
    """Call each system after its file, less the extension and what all names begin or end with.

    `news.gpt-4.1.en-de.txt` is `gpt-4.1`. Names are cut only as far as leaves them distinct.
    """
    names = [_DOT_BETWEEN_PARTS.split(PurePath(upload.name).name) for upload in uploads]

    def cut(shorter: list[list[str]]) -> bool:
        if is_distinct := all(shorter) and len(set(map(tuple, shorter))) == len(names):
            names[:] = shorter
        return is_distinct

    cut([parts[:-1] or parts for parts in names])
    while len({parts[-1] for parts in names}) == 1 and _LANGUAGES.fullmatch(names[0][-1]):
        if not cut([parts[:-1] for parts in names]):
            break
    while len(names) > 1 and len({parts[0] for parts in names}) == 1:
        if not cut([parts[1:] for parts in names]):
            break
    return [(".".join(parts), upload) for parts, upload in zip(names, uploads, strict=True)]


def _system_names(systems: Sequence[tuple[str, Upload]]) -> list[str]:
    names = [system_name(name, file.name) for name, file in systems]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise UserError(f"Two systems are named {repeated!r}. Give each its own name.")
    return names


def _check_choices(file_format: str, columns: Columns) -> None:
    if file_format and file_format not in FORMATS:
        raise UserError(f"There is no format '{file_format}'. Use one of {', '.join(FORMATS)}.")
    for role, names in columns.items():
        if role not in ROLES:
            raise UserError(f"A column cannot be the '{role}'. Use one of {', '.join(ROLES)}.")
        if len(names) > 1 and role not in MANY_COLUMNS:
            raise UserError(f"Only one column can be the {role}. Choose one.")


def _companion_format(companion: Document, source_name: str, given: str) -> str:
    """A format that was given for the source holds for a companion that is named like it."""
    name, by_name = companion.name, format_of(companion.name)
    is_alike = PurePath(name).suffix.lower() == PurePath(source_name).suffix.lower()
    is_pair = given in ("sgml", "text") and by_name in (given, format_of(source_name))
    return given if given and (is_alike or is_pair) else recognise_structure(companion)
