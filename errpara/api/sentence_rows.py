"""Stores sentences that come as JSON, whose references and translations may go by language."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.contrib.auth.models import User

from errpara.campaigns.added_sentences import extend_corpus
from errpara.core.unseen import unseen
from errpara.corpus.additions import find_additions
from errpara.corpus.editions import add_edition, edition_for, find_edition
from errpara.corpus.models import Corpus
from errpara.corpus.reader import read_rows
from errpara.corpus.sentence_checks import Sentences
from errpara.corpus.storage import has_sentences, import_corpus
from evaluation.errors import UserError

Rows = Sequence[Mapping[str, Any]]

BY_LANGUAGE = ("references", "translation")


def read_by_language(rows: Rows, languages: Sequence[str]) -> dict[str, Sentences]:
    """Read the rows for each of `languages`, or else for each that they name."""
    values = [row[name] for row in rows for name in BY_LANGUAGE if row[name]]
    named = list(dict.fromkeys(code for each in values if isinstance(each, dict) for code in each))
    languages = languages or named or [""]
    if strangers := [code for code in named if code not in languages]:
        raise UserError(
            f"The sentences name {strangers[0]}, which is not a target language. "
            f"Those are {', '.join(languages)}."
        )
    if languages[1:] and any(row["outputs"] for row in rows):
        raise UserError("Systems are compared in one target language. Give only that one.")
    if languages[1:] and not all(isinstance(each, dict) for each in values):
        raise UserError(
            f"A reference or a translation could be in any of {', '.join(languages)}. "
            f'Say which, as in {{"{languages[0]}": …}}.'
        )
    return {code: read_rows([_in_language(row, code) for row in rows]) for code in languages}


def _in_language(row: Mapping[str, Any], language: str) -> dict[str, Any]:
    own = {name: row[name].get(language) for name in BY_LANGUAGE if isinstance(row[name], dict)}
    return {name: value for name, value in {**row, **own}.items() if value is not None}


def import_rows(
    *,
    name: str,
    sentences: Mapping[str, Sentences],
    source_language: str,
    description: str,
    owner: User,
) -> Corpus:
    """Store a corpus in each language, all or nothing. The same one again changes nothing."""
    first, *others = sentences
    with unseen():
        corpus = import_corpus(
            name=name,
            sentences=sentences[first],
            source_language=source_language,
            target_language=first,
            description=description,
            owner=owner,
        )
        for language in others:
            known = find_edition(corpus, language)
            if not corpus.is_whole:
                add_edition(corpus, language, sentences[language])
            elif not (known and has_sentences(known, sentences[language])):
                raise UserError(f"{name} exists, and differs in {language}. Add to it instead.")
    return corpus


def add_rows(*, corpus: Corpus, sentences: Mapping[str, Sentences]) -> None:
    """Add to each language, which may be new. Nothing is stored if any language is refused."""
    with unseen():
        given = {_edition(corpus, language): own for language, own in sentences.items()}
        translated = [
            edition
            for edition, own in given.items()
            if any(each.supplied_translation for each in find_additions(edition, own).sentences)
        ]
        if translated[1:]:  # the first would add the sentences to all, and those never change
            raise UserError("To add sentences with translations in several languages, send a file.")
    for edition in dict.fromkeys([*translated, *given]):
        extend_corpus(corpus=edition, sentences=given[edition])


def _edition(corpus: Corpus, language: str) -> Corpus:
    """A corpus that has no language yet takes the one that suits all its campaigns."""
    is_suited = all(each.target_language in ("", language) for each in corpus.campaigns.all())
    if not corpus.target_language and is_suited and not find_edition(corpus, language):
        corpus.target_language = language
    return edition_for(corpus, language) if language not in ("", corpus.target_language) else corpus
