"""Reads a template and its catalogues as the same sentences in each language."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce

import langcodes

from errpara.corpus.catalogue_folders import (
    LANG,
    Catalogue,
    identify,
    path_for,
    usual_pattern,
)
from errpara.corpus.places import with_targets
from errpara.corpus.reader import Reading, read_document
from errpara.formats.corpora import FORMATS, format_of
from errpara.formats.corpora.base import Document
from errpara.formats.corpora.language_columns import own_code
from errpara.formats.corpora.po import IMPROVED_SOURCE, PLURALS_NOTE
from errpara.formats.corpora.written_back import with_contents
from evaluation.errors import UserError


def read_catalogues(
    files: Sequence[Document], beside: Sequence[Document], languages: Sequence[str], format_: str
) -> list[Reading]:
    """Read the catalogues of `languages`, or all. Of those `beside`, only the template's domain.

    Each reading has the template's sentences, and that language's catalogue with all of them in it.
    """
    file_format = format_ or _one_format([*files, *beside])
    files = [each for each in files if not _is_improved_source(each)] or files
    beside = [each for each in beside if not _is_improved_source(each)]
    found = [each for file in files for each in identify(file, file_format)]
    more = [each for file in beside for each in identify(file, file_format) if each.language]
    domains = {"", *(each.domain for each in found)}
    found += [each for each in more if each.domain in domains] or more
    template, own = _sort(found, languages)
    if not (languages := languages or sorted(own)):
        raise UserError(
            f"{found[0].document.name} has no catalogue of another language beside it. "
            "Name the target languages."
        )
    models = [template] if template else [*own.values()] or found
    blanks = [blank(each.document, file_format, "") for each in models]
    whole = reduce(lambda first, other: completed(first, other, file_format), blanks)
    model = read_document(whole, file_format)
    patterns = Counter(each.pattern for each in reversed(found) if each.pattern)
    pattern = max(patterns, key=patterns.__getitem__, default=usual_pattern(models[0].path))
    paths = Counter(each.path for each in own.values())
    readings, sentences = [], list(model.sentences)
    for language in languages:
        document, path = blank(whole, file_format, language), path_for(pattern, language)
        if catalogue := own.get(language):
            given = replace(catalogue.document, target_language=catalogue.language)
            document = completed(given, document, file_format)
            # Files that were uploaded one by one have lost their folders.
            is_distinct = paths[catalogue.path] == 1
            path = catalogue.path if is_distinct else path_for(f"{LANG}/{catalogue.path}", language)
        reading = read_document(document, file_format)
        document.notes[:] = [note for note in document.notes if PLURALS_NOTE not in note]
        readings.append(
            with_targets(sentences, reading)._replace(
                target_language=language,
                is_borrowed=not catalogue,
                has_template=bool(template),
                paths={"path": path, "path_pattern": pattern},
            )
        )
    notes = readings[0].document.notes
    notes[:0] = model.notes
    if unused := {each.language for each in found if each not in (template, *own.values())} - {""}:
        named = ", ".join(sorted(unused)[:10]) + ", …" * (len(unused) > 10)
        notes.append(f"Catalogues of other languages, left out: {len(unused)} ({named}).")
    return readings


def blank(
    document: Document,
    file_format: str,
    language: str,
    is_wanted: Callable[[str], bool] = lambda text: True,
) -> Document:
    """A new catalogue for `language`, with the texts that are wanted and with no translation."""
    make = FORMATS[file_format].blank
    assert make
    document = replace(document, target_language=language, notes=[])
    return replace(with_contents(document, make(document, is_wanted)), named_encoding="")


def completed(document: Document, template: Document, file_format: str) -> Document:
    """A catalogue with the messages of `template` that it lacks."""
    complete = FORMATS[file_format].complete
    assert complete
    return with_contents(document, complete(document, template))


def _is_improved_source(file: Document) -> bool:
    """Whether errpara made it of an earlier release, so that it is no template for this one."""
    return IMPROVED_SOURCE.encode() in next(iter(file.blocks()), b"")


def _one_format(files: Sequence[Document]) -> str:
    named = {format_of(each.name): each.name for each in files}
    if len(named) > 1:
        raise UserError(f"{' and '.join(named.values())} differ in format. Import each by itself.")
    return next(iter(named))


def _sort(
    found: Sequence[Catalogue], languages: Sequence[str]
) -> tuple[Catalogue | None, dict[str, Catalogue]]:
    """Find the template, which may be the source language's catalogue, and each language's own."""
    source = langcodes.get(found[0].document.source_language).maximize()
    templates = [each for each in found if not each.language]
    sources = [
        each
        for each in found
        if each.language not in ("", *languages)
        and langcodes.get(each.language).maximize() == source
    ]
    others = [each for each in found if each not in (*templates, *sources)]
    codes = {each.language for each in others}
    wanted = {each: own_code(each, codes, languages) for each in languages or codes}
    taken = [each for each in others if each.language in wanted.values()]
    # A template's name may differ from its catalogues', as django.pot's and messages.po's may.
    for alike in (templates or sources, [each for each in taken if each.pattern]):
        names = {each.domain: each.document.name for each in alike if each.domain}
        if len(names) > 1:
            first, second, *_ = names.values()
            raise UserError(
                f"{first} and {second} are of two domains, and a corpus has one. "
                "Give one template as the file, and the folder with --catalogues."
            )
    for alike in (templates, *([each for each in taken if each.language == c] for c in codes)):
        if alike[1:]:
            first, second = (each.document.name for each in alike[:2])
            what = f"catalogues for {alike[0].language}" if alike[0].language else "templates"
            raise UserError(f"{first} and {second} are both {what}. Leave one out.")
    by_code = {each.language: each for each in taken}
    own = {language: by_code[code] for language, code in wanted.items() if code in by_code}
    return next(iter(templates + sources), None), own
