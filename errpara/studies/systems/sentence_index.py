"""Finds the sentence that a row of a ratings file is about."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from errpara.corpus.models import Sentence
from errpara.formats.appraise import AppraiseRow
from errpara.formats.mqm import MqmRating

Row = AppraiseRow | MqmRating


def document_of(row: Row) -> str:
    return row.document if isinstance(row, MqmRating) else row.document.removesuffix("#bad")


def place_of(row: Row) -> str:
    """Name a row's sentence for a message."""
    return f"sentence {row.segment}" + (f" of '{document_of(row)}'" if row.document else "")


class SentenceIndex:
    """Finds a row's sentence by its id and document, as ids may begin anew in each."""

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self._by_key = {each.key: each for each in sentences}
        self._documents: dict[str, str] = {}
        self._by_place: dict[tuple[str, str], Sentence] = {}
        self._by_words: defaultdict[tuple[str, ...], list[Sentence]] = defaultdict(list)
        counts = Counter[str]()
        for each in self._by_key.values():
            counts[each.document] += 1
            self._by_place[each.document, str(counts[each.document])] = each
            self._by_words[tuple(each.text.split())].append(each)

    def find(self, row: Row) -> Sentence | None:
        """Go by the id, unless the row's source is another's: Marot and Pearmut need no ids."""
        named, words = self._named(row), tuple(row.source.split())
        alike = self._by_words.get(words, []) if words else []
        if not alike or named in alike:
            return named
        if isinstance(row, MqmRating) and row.place:
            placed = self._by_place.get((row.document, row.place))
            return placed if placed in alike else named
        return alike[0] if len(alike) == 1 else named

    def _named(self, row: Row) -> Sentence | None:
        document = document_of(row)
        if sentence := self._by_key.get(f"{document}:{row.segment}"):
            return sentence
        if not (sentence := self._by_key.get(row.segment)) or not document:
            return sentence
        # A sentence that names no document belongs to the first that the file names for it.
        own = self._documents.setdefault(sentence.key, sentence.document or document)
        return sentence if own == document else None
