"""Reads users' files for any number of target languages, each with only what is its own."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import PurePath

from errpara.core.languages import named_language, normalise_language
from errpara.corpus.catalogue_folders import (
    InFolder,
    is_catalogue,
    is_zip,
    languages_in_path,
    locale_language,
    unzipped,
)
from errpara.corpus.catalogues import read_catalogues
from errpara.corpus.places import with_targets
from errpara.corpus.reader import Reading, Upload, read_document
from errpara.formats.corpora import format_of, layout_of
from errpara.formats.corpora.base import Columns, Document, Layout, TableError
from errpara.formats.corpora.columns import NOT_READ, note_unread
from errpara.formats.corpora.headings import INTO, is_common, language_in, usual_roles
from errpara.formats.corpora.language_columns import language_slot, own_code
from errpara.formats.corpora.recognition import recognise_format
from errpara.formats.corpora.stamps import Recall, recall_nothing
from errpara.formats.corpora.written_back import in_own_column
from evaluation.errors import UserError

OF_A_LANGUAGE = ("references", "translation", "systems")
Labelled = Sequence[tuple[str, Upload]]  # each with its language, or with a blank


def read_languages(
    *,
    files: Sequence[Upload],
    catalogues: Sequence[Upload] = (),
    references: Labelled = (),
    translations: Labelled = (),
    systems: Sequence[tuple[str, Upload]] = (),
    source_language: str,
    target_languages: Sequence[str] = (),
    beside: Collection[str] = (),
    file_format: str = "",
    encoding: str = "",
    columns: Columns | None = None,
    recalls: Mapping[str, Recall] | None = None,
) -> list[Reading]:
    """Read the same sentences for each target language, the main one first, and store nothing.

    `files` is one file, or else a folder's files or a zip of them: a template and catalogues.
    `catalogues` are more of those, of which only the template's domain is taken. A column may be
    chosen for one language, as `de=heading`. `beside` has the corpus's other languages, if any.
    `recalls` knows errpara's own translations in a file of keys, for each language.
    """
    labels = [language for language, _ in (*references, *translations) if language]
    languages = list(dict.fromkeys(map(normalise_language, target_languages or labels)))
    source, columns = normalise_language(source_language), columns or {}

    def documents(uploads: Sequence[Upload], *, only_catalogues: bool = True) -> list[Document]:
        return [
            Document(*each, named_encoding=encoding, source_language=source)
            for each in unzipped(uploads)
            if is_catalogue(PurePath(each.name).name) or not only_catalogues
        ]

    is_folder = (
        bool(files[1:] or catalogues) or is_zip(files[0].name) or isinstance(files[0], InFolder)
    )
    is_shared = len({*languages, *beside}) > 1
    is_catalogues = (file_format or format_of(files[0].name)) in ("po", "xliff")
    if is_folder or (is_catalogues and languages[1:]):
        if references or translations or systems or any(columns.values()):
            raise UserError(
                "Catalogues bring their own translations, so give no other files or columns with "
                "them. References can be added afterwards, for one language at a time."
            )
        if not (found := documents(files, only_catalogues=is_folder)):
            raise UserError("Only PO or XLIFF files can be imported together. Give one file.")
        return read_catalogues(found, documents(catalogues), languages, file_format)
    if systems and languages[1:]:
        raise UserError("Systems are compared in one target language. Give only that one.")
    own_references, own_translations = (
        _sort(each, languages) for each in (references, translations)
    )
    readings = []
    for language in languages or [""]:
        if own_translations[language][1:]:
            raise UserError("A language can have one file of translations. Leave the others out.")
        (document,) = documents(files, only_catalogues=False)
        document.columns, document.target_language = _chosen(columns, language, languages), language
        document.recall = (recalls or {}).get(language, recall_nothing)
        if is_shared:
            its_format = file_format or recognise_format(document)
            document = _set_apart(document, its_format, languages, beside)
        reading = read_document(
            document,
            file_format,
            references=own_references[language],
            translation=next(iter(own_translations[language]), None),
            systems=systems,
        )
        is_apart = (is_shared or bool(beside)) and reading.file_format != "text"
        has_own = (each.get("supplied_translation") for each in reading.sentences.fields)
        is_borrowed = is_apart and not (
            document.returned or reading.sentences.referenced_count or any(has_own)
        )
        readings.append(reading._replace(is_borrowed=is_borrowed))
    return _with_one_note(_with_same_rows(readings)) if readings[1:] else readings


def _with_same_rows(readings: list[Reading]) -> list[Reading]:
    """Where rows name their target languages, give each language the first one's sentences."""
    first, *others = readings
    if not (first.layout and first.layout.columns[INTO]):
        return readings
    texts = [sorted(sentence.text for sentence in each.sentences) for each in readings]
    if any(each != texts[0] for each in texts):
        raise UserError(
            f"{first.document.name} has other texts for each target language, but a corpus has the "
            f"same in all. Give one of {', '.join(each.target_language for each in readings)}."
        )
    return [first, *(with_targets(first.sentences, each) for each in others)]


def _set_apart(
    document: Document, file_format: str, languages: Sequence[str], beside: Collection[str]
) -> Document:
    """Keep a file's languages apart. A column that names none is taken only if one is given."""
    if layout := layout_of(replace(document, target_language=languages[0], notes=[]), file_format):
        unnamed = _unnamed(layout, document.columns)
        if unnamed and languages[1:]:
            raise TableError(
                f"{document.name} does not say which language its column '{unnamed[0]}' is in. "
                f"Give only that language, or name the column as in {unnamed[0]}_{languages[0]}.",
                layout,
            )
        if unnamed and not _named(layout, document, beside):
            return document
    return for_own_language(document, file_format, layout, [*languages, *beside])


def of_the_source(columns: Columns) -> Columns:
    return {role: names for role, names in columns.items() if role not in OF_A_LANGUAGE}


def for_own_language(
    document: Document, file_format: str, layout: Layout | None, languages: Collection[str]
) -> Document:
    """Set a table or a TMX file to read and fill only what is named for its target language."""
    if not layout:
        is_tmx = file_format == "tmx"
        return in_own_column(document, file_format, languages) if is_tmx else document
    named = _named(layout, document, languages)
    columns = {**layout.columns, **{role: named.get(role, []) for role in OF_A_LANGUAGE}}
    chosen = [*document.columns.get("references", ()), *document.columns.get("translation", ())]
    is_headed = not (chosen or layout.columns["text"][0].isdecimal())
    slot = language_slot(layout, document.target_language, languages) if is_headed else None
    return replace(document, columns=columns | dict(document.columns), slot=slot)


def _named(layout: Layout, document: Document, languages: Collection[str]) -> Columns:
    """The columns of references and translations whose headings name the target language."""
    if layout.columns[INTO]:  # each row names it instead
        return {role: layout.columns[role] for role in OF_A_LANGUAGE}
    others = {*layout.columns["text"], *layout.columns["id"]}
    codes = {each: language_in(each) for each in layout.headings if each not in others}
    code = own_code(document.target_language, codes.values(), languages)
    own = [each for each in codes if codes[each] == code]
    roles = usual_roles(own, replace(document, source_language="", target_language=code))
    is_headed = not layout.columns["text"][0].isdecimal()
    return {role: roles[role] for role in OF_A_LANGUAGE[:2] if roles[role] and is_headed}


def _unnamed(layout: Layout, chosen: Columns) -> list[str]:
    """The columns that hold translations, in a language that nothing names."""
    usual = (layout.columns[role] for role in OF_A_LANGUAGE[:2] if role not in chosen)
    return [each for each in chain(*usual) if not (language_in(each) or layout.columns[INTO])]


def _chosen(columns: Columns, language: str, languages: Sequence[str]) -> Columns:
    """The columns that were chosen for a language: as `de=heading`, or by a heading of its own."""

    def is_own(name: str) -> bool:
        label, _, heading = name.partition("=")
        if not (code := (heading and named_language(label)) or language_in(name)):
            raise UserError(
                f"Nothing says which language the column '{name}' is in. Write {language}={name}."
            )
        return own_code(language, [code], languages) == code

    def heading(name: str) -> str:
        label, _, rest = name.partition("=")
        return rest if rest and named_language(label) in languages else name

    return {
        role: [heading(each) for each in names if not languages[1:] or is_own(each)]
        if role in OF_A_LANGUAGE
        else names
        for role, names in columns.items()
    }


def _sort(files: Labelled, languages: Sequence[str]) -> dict[str, list[Upload]]:
    """Give each file to its language: the one that it came with, or that its name ends in."""
    own: dict[str, list[Upload]] = {language: [] for language in languages or [""]}
    for label, file in files:
        codes = [normalise_language(label)] if label else _languages_in(file.name)
        fitting = [each for each in languages if own_code(each, codes, languages) in codes]
        if label and not fitting:
            raise UserError(
                f"{file.name} is given for {codes[0]}, which is not a target language. "
                f"Those are {', '.join(languages)}."
            )
        if languages[1:] and len(fitting) != 1:
            raise UserError(
                f"{file.name} could be in any of {', '.join(languages)}. "
                f"Say which, as in {languages[0]}={file.name}."
            )
        own[next(iter(fitting or own))].append(file)
    return own


def _languages_in(name: str) -> list[str]:
    """The language of news.de, or else those of news.de.txt or de/news.txt."""
    last = locale_language(name.rpartition(".")[2])
    is_last = is_common(last) and format_of(name) == "text"
    return [last] if is_last else [code for code, _ in languages_in_path(name)]


def _with_one_note(readings: list[Reading]) -> list[Reading]:
    """Note only the columns that no language reads."""
    layouts = [each.layout for each in readings if each.layout]
    used = {name for each in layouts for name in chain(*each.columns.values())}
    for reading in readings if layouts else ():
        notes = reading.document.notes
        unread = [note for note in notes if NOT_READ in note]
        notes[:] = [note for note in notes if NOT_READ not in note]
        if unread:
            note_unread(
                [each for each in layouts[0].headings if each not in used], reading.document
            )
    return readings
