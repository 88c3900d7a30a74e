"""Which of a file's sentences a corpus does not have yet."""

from collections.abc import Sequence
from copy import copy

from errpara.corpus.models import Corpus, Sentence
from errpara.errors import UserError


def lock_corpus(pk: int) -> None:
    """Keep its sentences as they are until the transaction ends. Lock it before its campaigns."""
    Corpus.objects.select_for_update(no_key=True).get(pk=pk)


def new_sentences(corpus: Corpus, sentences: Sequence[Sentence]) -> list[Sentence]:
    """Unsaved copies of the new ones, with the ids they will have."""
    stored = list(corpus.sentences.all())
    copies = [copy(sentence) for sentence in sentences]
    if all(sentence.is_numbered for sentence in copies):
        _continue_numbers(stored, copies)
    by_key = {sentence.key: sentence for sentence in stored}
    new = []
    for sentence in copies:
        if known := by_key.get(sentence.key):
            _check_same(known, sentence, corpus)
        else:
            sentence.pk, sentence.corpus = None, corpus
            by_key[sentence.key] = sentence
            new.append(sentence)
    return new


def _continue_numbers(stored: list[Sentence], sentences: list[Sentence]) -> None:
    known = _overlap(stored, sentences)
    last = max((int(each.key) for each in stored if each.key.isdecimal()), default=0)
    offset = last - (int(sentences[len(known) - 1].key) if known else 0)
    for index, sentence in enumerate(sentences):
        sentence.key = known[index].key if index < len(known) else str(int(sentence.key) + offset)


def _overlap(stored: list[Sentence], sentences: list[Sentence]) -> list[Sentence]:
    """The stored run that is the whole file, or that ends the corpus and begins the file.

    Single sentences are not looked up, since a text may well say "Thank you." twice.
    """
    for start in range(len(stored)):
        length = min(len(sentences), len(stored) - start)
        if all(stored[start + index].text == sentences[index].text for index in range(length)):
            return stored[start : start + length]
    return []


def _check_same(known: Sentence, given: Sentence, corpus: Corpus) -> None:
    differences = {
        "other text": given.text != known.text,
        "other references": given.given_references not in ([], known.given_references),
        "another translation": given.supplied_translation not in ("", known.supplied_translation),
    }
    for difference, is_found in differences.items():
        if is_found:
            raise UserError(
                f"{corpus} already has the id {known.key!r}, with {difference}. "
                "Sentences never change, so give this one a new id."
            )
