"""What a file adds to a corpus: new sentences, and references for those that it has."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import AbstractContextManager
from copy import copy
from itertools import count
from typing import NamedTuple

from errpara.core.locks import lock
from errpara.corpus.models import Corpus, Sentence
from errpara.corpus.original_files import recognise_delivery
from errpara.corpus.reader import Reading
from errpara.formats.corpora import KEYED
from errpara.formats.corpora.spacing import is_stored_as, one_line
from evaluation.errors import UserError


class Additions(NamedTuple):
    sentences: list[Sentence]
    """The new sentences: unsaved, with the ids that they will have."""
    referenced: list[Sentence]
    """The stored sentences that gain references, which are not yet saved."""

    def summary(self, given: int) -> str:
        """Say what a file of `given` sentences added."""
        added = len(self.sentences)
        counts = f"Sentences added: {added:,}. Already there: {given - added:,}."
        return counts + f" Given references: {len(self.referenced):,}." * bool(self.referenced)


def hold_corpus(pk: int, *, wait: bool) -> AbstractContextManager[bool]:
    """Keep its sentences as they are, over many transactions. Yields whether it is held."""
    return lock(f"corpus/{pk}", wait=wait)


def is_merged(corpus: Corpus, reading: Reading) -> bool:
    """Whether messages go by their text. msgmerge puts new ones among the old, and drops some."""
    return corpus.file_format == reading.file_format == "po"


def find_additions(
    corpus: Corpus, sentences: Sequence[Sentence], reading: Reading | None = None
) -> Additions:
    """Find what `sentences` add to `corpus`. `reading` has their file, if they came in one."""
    stored = list(corpus.sentences.all())
    copies = [copy(sentence) for sentence in sentences]
    if reading and is_merged(corpus, reading):
        _number_by_text(stored, copies)
    elif all(sentence.is_numbered for sentence in copies):
        _continue_numbers(stored, copies)
    by_key = {sentence.key: sentence for sentence in stored}
    additions, blanks_stored = Additions([], []), 0
    if reading:
        recognise_delivery(corpus, reading)
    for sentence in copies:
        if known := by_key.get(sentence.key):
            # What was delivered did not come from the user's systems.
            if reading and reading.document.returned:
                sentence.supplied_translation, sentence.outputs = "", {}
            _check_same(known, sentence, corpus)
            if len(sentence.given_references) > len(known.given_references):
                known.references = sentence.references
                additions.referenced.append(known)
        else:
            sentence.pk, sentence.corpus = None, corpus
            sentence.blank_lines_before = max(sentence.blank_lines_before - blanks_stored, 0)
            by_key[sentence.key] = sentence
            additions.sentences.append(sentence)
        blanks_stored = known.blank_lines_after if known else 0
    return additions


def preview_additions(corpus: Corpus, reading: Reading) -> Additions:
    """Find what a reading would add in its language, which the corpus may not have yet."""
    editions = {each.target_language: each for each in corpus.languages()}
    if edition := editions.get(reading.target_language) or editions.get(""):
        return find_additions(edition, reading.sentences, reading)
    stored = {(each.document, each.text) for each in corpus.sentences.iterator()}
    return Additions(
        [each for each in reading.sentences if (each.document, each.text) not in stored],
        [s for s in reading.sentences if (s.document, s.text) in stored and s.given_references],
    )


def _last_number(stored: list[Sentence]) -> int:
    return max((int(each.key) for each in stored if each.key.isdecimal()), default=0)


def _number_by_text(stored: list[Sentence], sentences: list[Sentence]) -> None:
    keys, numbers = defaultdict(list), count(_last_number(stored) + 1)
    for each in stored:
        keys[each.document, each.text].append(each.key)
    given = {(each.document, each.text) for each in sentences}
    for each in sentences:
        known, flat = keys[each.document, each.text], (each.document, one_line(each.text))
        known = known if known or flat in given else keys[flat]  # as an earlier release stored it
        each.key = known.pop(0) if known else str(next(numbers))


def _continue_numbers(stored: list[Sentence], sentences: list[Sentence]) -> None:
    known = _overlap(stored, sentences)
    offset = _last_number(stored) - (int(sentences[len(known) - 1].key) if known else 0)
    for index, sentence in enumerate(sentences):
        sentence.key = known[index].key if index < len(known) else str(int(sentence.key) + offset)


def _overlap(stored: list[Sentence], sentences: list[Sentence]) -> list[Sentence]:
    """The stored run that is the whole file, or that ends the corpus and begins the file.

    A text may well say "Thank you." twice. So one sentence counts only if it begins the corpus, or
    is the whole of a file that was added last.
    """
    for start in range(len(stored)):
        length = min(len(sentences), len(stored) - start)
        is_telling = length > 1 or start in (0, len(stored) - len(sentences))
        if is_telling and all(
            is_stored_as(stored[start + index].text, sentences[index].text)
            for index in range(length)
        ):
            return stored[start : start + length]
    return []


def _check_same(known: Sentence, given: Sentence, corpus: Corpus) -> None:
    taken = f"{corpus} already has the id {known.key!r}"
    remedy = "Sentences never change, so give this one a new id."
    if not is_stored_as(known.text, given.text):
        if corpus.file_format in KEYED:
            remedy = (
                "Give a new release as an update, and a translation as its source’s references."
            )
        raise UserError(f"{taken}, with other text. {remedy}")
    supplied = given.supplied_translation
    if supplied and not is_stored_as(known.supplied_translation, supplied):
        raise UserError(f"{taken}, with another translation. {remedy}")
    outputs = (
        name in known.outputs and is_stored_as(known.outputs[name], text)
        for name, text in given.outputs.items()
    )
    if not all(outputs):
        raise UserError(f"{taken}, with other systems’ outputs. Import them all as a new corpus.")
    if not all(map(is_stored_as, known.given_references, given.given_references)):
        raise UserError(f"{taken}, with other references. To add one, give those first.")
