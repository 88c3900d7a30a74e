"""A corpus in each further target language: the same text, with that language's translations."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from io import BytesIO
from itertools import count
from typing import Any

from errpara.core.bulk import NewRows, in_parts
from errpara.core.languages import normalise_language
from errpara.core.unseen import unseen
from errpara.corpus.additions import hold_corpus
from errpara.corpus.catalogue_folders import path_for
from errpara.corpus.catalogues import blank, completed
from errpara.corpus.languages import for_own_language, of_the_source, read_languages
from errpara.corpus.models import Corpus, Sentence
from errpara.corpus.original_files import copy_kept_file, keep_file, open_kept_file, recall_of
from errpara.corpus.places import comparable, with_targets
from errpara.corpus.reader import Reading, Upload, read_document
from errpara.corpus.sentence_checks import Sentences
from errpara.formats.corpora import DOCUMENTS, FORMATS, KEYED, format_of, layout_of
from errpara.formats.corpora.base import Document, Segment
from errpara.formats.corpora.spacing import one_line
from evaluation.errors import UserError


def find_edition(corpus: Corpus, language: str) -> Corpus | None:
    return next((each for each in corpus.languages() if each.target_language == language), None)


def languages_of(corpus: Corpus) -> list[str]:
    """Its target languages. Where the first is not recorded, it is that of its campaigns."""
    first = corpus.target_language
    others = [each.target_language for each in corpus.languages()[1:]]
    if not first:
        used = {each.target_language for each in corpus.campaigns.all()} - {"", *others}
        first = used.pop() if len(used) == 1 else ""
    return list(filter(None, [first, *others]))


def edition_for(
    corpus: Corpus,
    language: str,
    *,
    catalogue: Upload | None = None,
    references: Sequence[Upload] = (),
    translated_by: Reading | None = None,
) -> Corpus:
    """Find the corpus's edition for `language`, or make one from the file that it keeps.

    A new one may be given its own `catalogue`, or files of `references`, or take the translations
    of a reading that is about to be added to it.
    """
    main, language = corpus.main, normalise_language(language)
    if (found := find_edition(main, language)) and not (catalogue or references):
        return found
    with hold_corpus(main.pk, wait=True), unseen(), ExitStack() as files:
        if found := find_edition(main, language):
            if catalogue or references:
                raise UserError(f"{main} already has {language}. Add the file to the corpus.")
            return found
        sentences = list(main.sentences.all())
        is_kept = main.file_format != "text" and main.file_parts.exists()
        if catalogue and main.file_format in KEYED:
            references = [catalogue, *references]
            catalogue = None
        if catalogue and not (is_kept and FORMATS[main.file_format].blank):
            raise UserError(
                f"{main} did not come from a PO or XLIFF file, so it takes no catalogue. "
                f"Give {catalogue.name} as references."
            )
        if is_kept:
            kept = open_kept_file(main, language)
            files.enter_context(kept.stream)
            document = _for_new_language(kept, main, sentences, catalogue)
        else:
            document = _as_lines(sentences, main, language)
        file_format = main.file_format if is_kept else "text"
        reading = with_targets(
            sentences, read_document(document, file_format, references=references)
        )
        is_given = translated_by and not translated_by.is_borrowed
        translated = (
            with_targets(sentences, translated_by) if translated_by and is_given else reading
        )
        edition = add_edition(main, language, translated.sentences)
        copy_kept_file(main, to=edition, shape_only=is_kept)
        if is_kept:
            pattern = main.file_options.get("path_pattern")
            paths = {"path": path_for(pattern, language)} if pattern else {}
            keep_file(edition, reading._replace(paths=paths, is_borrowed=not catalogue))
        return edition


def read_additions(
    corpus: Corpus, *, target_languages: Sequence[str] = (), **given: Any
) -> list[Reading]:
    """As `read_languages`, for adding to a corpus: in the languages given, or else in all its own.

    Without a template, a message that only a stale catalogue has does not become a sentence.
    """
    editions = corpus.languages()
    own = [each.target_language for each in editions if each.target_language]
    # A structured file that was read as lines is so again, or its lines would be added twice.
    name, files = corpus.file_options.get("name", ""), given["files"]
    if corpus.file_format == "text" and format_of(name) == format_of(files[0].name) in DOCUMENTS:
        given["file_format"] = given.get("file_format") or "text"
    keyed = editions if corpus.file_format in KEYED else []
    readings = read_languages(
        source_language=corpus.source_language,
        target_languages=target_languages or own,
        beside=own,
        recalls={each.target_language: recall_of(each, is_delivery=False) for each in keyed},
        **given,
    )
    first = readings[0]
    is_new = bool(own) and not any(each.target_language in own for each in readings)
    is_catalogue = first.file_format == corpus.file_format and FORMATS[first.file_format].blank
    has_stale = is_new or editions[1:] or "path" in corpus.file_options
    if first.has_template or not (is_catalogue and has_stale):
        return readings
    stale = set(map(_message, first.sentences if is_new else _kept_segments(editions)))
    stale -= set(map(_message, corpus.sentences.iterator()))
    fresh = [each for each in first.sentences if _message(each) not in stale]
    first.document.note("stale messages, left out", len(first.sentences) - len(fresh))
    return [with_targets(fresh, each) for each in readings] if fresh else readings


def _kept_segments(editions: Sequence[Corpus]) -> Iterator[Segment]:
    for edition in (each for each in editions if each.file_parts.exists()):
        with (kept := open_kept_file(edition, edition.target_language)).stream:
            yield from FORMATS[edition.file_format].read(kept).segments


def _message(message: Sentence | Segment) -> tuple[str, str]:
    return comparable(message.document), comparable(message.text)


def add_edition(main: Corpus, language: str, sentences: Sequence[Sentence]) -> Corpus:
    """Store the main corpus's sentences for another language, unseen until the outer block ends."""
    names = (f"{main.name[:60]}.{language}" + f"-{n}" * (n > 1) for n in count(1))
    edition = Corpus(
        name=next(name for name in names if not Corpus.objects.filter(name=name).exists()),
        source_language=main.source_language,
        target_language=language,
        description=main.description,
        owner=main.owner,
        edition_of=main,
        file_format="text",
    )
    store_unseen(edition, sentences)
    return edition


def store_unseen(corpus: Corpus, sentences: Sequence[Sentence]) -> None:
    with unseen() as hidden:
        hidden.add(corpus)
        rows = sentences.fields if isinstance(sentences, Sentences) else map(vars, sentences)
        for part in in_parts(rows):
            NewRows(Sentence, part, corpus_id=corpus.pk).insert(may_repeat=False)


def _for_new_language(
    kept: Document, main: Corpus, sentences: Sequence[Sentence], catalogue: Upload | None
) -> Document:
    """The kept file without what is another language's, or else the catalogue with its messages."""
    file_format, language = main.file_format, kept.target_language
    if not FORMATS[file_format].blank:
        layout = layout_of(
            replace(kept, target_language=main.target_language, notes=[]), file_format
        )
        languages = [each.target_language for each in main.languages() if each.target_language]
        document = replace(kept, columns=of_the_source(kept.columns), slot=None, translated=None)
        return for_own_language(document, file_format, layout, languages)
    texts = {comparable(each.text) for each in sentences}
    new = blank(kept, file_format, language, lambda text: comparable(text) in texts)
    if not catalogue:
        # An XLIFF file may hold several languages.
        survey = FORMATS[file_format].survey
        stated, _ = survey(kept) if survey else ([], False)
        is_inside = language in stated and stated[1:]
        return completed(kept, new, file_format) if is_inside else new
    own = Document(*catalogue, source_language=main.source_language, target_language=language)
    return completed(own, new, file_format)


def _as_lines(sentences: Sequence[Sentence], main: Corpus, language: str) -> Document:
    """The sentences as line-aligned text, with which files of references can be joined."""
    text = "".join(
        "\n" * each.blank_lines_before + one_line(each.text) + "\n" * (1 + each.blank_lines_after)
        for each in sentences
    )
    return Document(
        main.name,
        BytesIO(text.encode()),
        source_language=main.source_language,
        target_language=language,
    )
