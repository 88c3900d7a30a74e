"""Reads the next release of a corpus's file, and makes the file that is written back."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from errpara.corpus.catalogues import blank, completed
from errpara.corpus.editions import find_edition, languages_of, read_additions
from errpara.corpus.languages import of_the_source
from errpara.corpus.models import Corpus, DeliveredTranslation, Sentence
from errpara.corpus.original_files import open_kept_file, peoples_file
from errpara.corpus.places import comparable
from errpara.corpus.reader import Reading, Upload
from errpara.formats.corpora import FORMATS
from errpara.formats.corpora.base import Columns, Document, Segment
from errpara.formats.corpora.spacing import as_stored
from errpara.formats.corpora.written_back import find_places, with_contents
from evaluation.errors import UserError


def read_release(
    corpus: Corpus,
    *,
    files: Sequence[Upload],
    file_format: str = "",
    columns: Columns | None = None,
    **given: Any,
) -> list[Reading]:
    """Read it in all the corpus's languages. A file of the last one's type is read as that was."""
    options, columns = corpus.file_options, columns or {}
    suffixes = {PurePath(name).suffix.lower() for name in (files[0].name, options.get("name", ""))}
    if (
        len(suffixes) == 1
        and corpus.file_parts.exists()
        and file_format in ("", corpus.file_format)
    ):
        earlier = options["columns"]
        columns = {**(of_the_source(earlier) if corpus.editions.exists() else earlier), **columns}
        file_format = corpus.file_format
    how = {"file_format": file_format, "columns": columns, **given}
    readings = read_additions(corpus, files=files, target_languages=languages_of(corpus), **how)
    if readings[1:] and not languages_of(corpus):
        raise UserError(f"{corpus} has no target language yet. Add the files to it instead.")
    return readings


def borrowed(reading: Reading) -> Reading:
    """Another language's reading, for a corpus that has no target language of its own."""
    document = reading.document
    if FORMATS[reading.file_format].blank:
        document = blank(document, reading.file_format, "")
    document = replace(
        document, columns=of_the_source(document.columns), slot=None, translated=None
    )
    return reading._replace(document=document, paths={})


def peoples_texts(corpus: Corpus, reading: Reading) -> set[str]:
    """Find the texts that a person has translated in the file, even fuzzily."""
    is_blank = reading.paths and reading.is_borrowed  # made from the template
    if is_blank or reading.file_format == "text" or not FORMATS[reading.file_format].write:
        return set()
    written = DeliveredTranslation.objects.filter(sentence__corpus__in=corpus.languages())
    own = set(map(comparable, written.values_list("text", flat=True)))
    document = replace(reading.document, target_language=reading.target_language, notes=[])
    if edition := find_edition(corpus, reading.target_language):
        document.translated = peoples_file(edition, document, reading)
    approved = {each.text for each in reading.sentences if each.given_references}
    return {
        text
        for each in find_places(document, reading.file_format, is_read=True)
        if each.kept
        and ((text := as_stored(each.text)) in approved or comparable(each.kept) not in own)
    }


def file_to_keep(corpus: Corpus, reading: Reading, record: Sequence[Sentence]) -> Reading:
    """Make the file that is written back from now on. `record` has the sentences as they will be.

    A template takes the place of no catalogue: it only brings that up to date.
    """
    survey, document, paths = FORMATS[reading.file_format].survey, reading.document, reading.paths
    if not (survey and reading.file_format == corpus.file_format and corpus.file_parts.exists()):
        return reading
    if reading.is_borrowed or "/" not in paths.get("path", ""):  # it has lost its folder
        paths = {name: corpus.file_options.get(name, path) for name, path in paths.items()}
    is_other = PurePath(document.name).name != corpus.file_options["name"]
    with (kept := open_kept_file(corpus, corpus.target_language)).stream:
        is_template = reading.is_borrowed if reading.paths else is_other and not survey(document)[1]
        if is_template and survey(kept)[1]:
            document = completed(kept, document, corpus.file_format)
    return reading._replace(document=_without_gone(document, corpus, record), paths=paths)


def _without_gone(catalogue: Document, corpus: Corpus, record: Sequence[Sentence]) -> Document:
    """Take out the messages that are gone. A person's translation of one goes into `record`."""
    drop, is_po = FORMATS[corpus.file_format].drop, corpus.file_format == "po"
    assert drop

    def identity(message: Sentence | Segment) -> tuple[str, str]:
        return comparable(message.document) * is_po, comparable(message.text)

    current = {identity(each) for each in record if not each.is_gone}
    gone = {name: each for each in record if (name := identity(each)) not in current}

    def is_gone(segment: Segment) -> bool:
        if (sentence := gone.get(identity(segment))) and segment.kept:
            sentence.kept_translation = as_stored(segment.kept)
        return bool(sentence)

    return with_contents(catalogue, drop(catalogue, is_gone)) if gone else catalogue
