"""What the next release of a corpus's file keeps, changes, adds and drops."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, count
from operator import attrgetter
from typing import NamedTuple, TypedDict

from errpara.corpus.models import Corpus, Sentence
from evaluation.text.matching import LIGHT_EDIT, likeness
from evaluation.text.tokens import folded_words

Pairs = dict[int, Sentence]  # stored sentences, by the place in the new file that they have

# A word that more texts have says little about which of them was edited, and costs time.
COMMON_WORD, TRIED = 50, 5


class Difference(TypedDict):
    change: str
    id: str
    text: str
    was: str


class Release(NamedTuple):
    sentences: list[Sentence]
    """Unsaved and in the file's order, each with its id and any `earlier_text`."""
    stored: Pairs
    """Those that the corpus has, or once had, word for word."""
    new: list[Sentence]
    changed: list[Sentence]
    gone: list[Sentence]

    @property
    def unchanged(self) -> int:
        return len(self.sentences) - len(self.new) - len(self.changed)

    @property
    def differs(self) -> bool:
        return bool(self.new or self.changed or self.gone)

    @property
    def summary(self) -> str:
        return (
            f"New: {len(self.new):,}. Changed: {len(self.changed):,}. Gone: {len(self.gone):,}. "
            f"Unchanged: {self.unchanged:,}."
        )

    def differences(self, most: int | None = None) -> list[Difference]:
        """List what is new, changed and gone, with up to `most` of each."""
        kinds = {"new": self.new, "changed": self.changed, "gone": self.gone}
        return [
            Difference(
                change=kind,
                id=each.key,
                text=each.text,
                was=each.earlier_text * (kind == "changed"),
            )
            for kind, sentences in kinds.items()
            for each in sentences[:most]
        ]


def compare(corpus: Corpus, given: Sequence[Sentence], file_format: str) -> Release:
    """Pair the sentences of a file with the corpus's: by text, then by likeness, then by id.

    Ids come last, since many files only count their messages. If the file has none, a sentence
    keeps the id that it had.
    """
    sentences, has_ids = list(given), not given[0].is_numbered
    record = list(Sentence.all_releases.filter(corpus=corpus).defer("outputs", "known_errors"))
    current = [each for each in record if not each.is_gone]
    # In a PO file, the same text with another context is another message.
    ways = (
        [("key", "text")] * has_ids + [("document", "text")] + [("text",)] * (file_format != "po")
    )

    same = _pair_equal(dict(enumerate(sentences)), current, ways)
    others = {place: each for place, each in enumerate(sentences) if place not in same}
    edited = _pair_alike(others, _without(current, same), has_ids=has_ids)
    if has_ids:
        left = {place: each for place, each in others.items() if place not in edited}
        edited |= _pair_equal(left, _without(current, same | edited), [("key",)])
    back = _pair_equal(others, [each for each in reversed(record) if each.is_gone], ways)

    for place, before in same.items():
        sentences[place].earlier_text = before.earlier_text
    for place, before in edited.items():
        sentences[place].earlier_text = before.text
    if not has_ids:
        _keep_numbers(sentences, same | edited, record)
    return Release(
        sentences,
        stored=same | back,
        new=[each for place, each in others.items() if place not in edited],
        changed=[each for place, each in others.items() if place in edited],
        gone=_without(current, same | edited),
    )


def _without(stored: list[Sentence], pairs: Pairs) -> list[Sentence]:
    paired = set(pairs.values())
    return [each for each in stored if each not in paired]


def _pair_equal(given: Pairs, stored: list[Sentence], ways: Sequence[Sequence[str]]) -> Pairs:
    """Pair those that agree in all the fields of the first way, then of the next, and so on."""
    pairs: Pairs = {}
    for fields in ways:
        identity, waiting = attrgetter(*fields), defaultdict(list)
        for each in reversed(_without(stored, pairs)):
            waiting[identity(each)].append(each)
        for place, each in given.items():
            if place not in pairs and (equal := waiting.get(identity(each))):
                pairs[place] = equal.pop()
    return pairs


def _pair_alike(given: Pairs, stored: list[Sentence], *, has_ids: bool) -> Pairs:
    """Pair each lightly edited text with what it was: those of one id first, then the closest."""
    by_key, by_word = {each.key: each for each in stored}, defaultdict(list)
    for each in stored:
        for word in set(folded_words(each.text)):
            by_word[word].append(each)
    offers = []
    for place, new in given.items():
        having = (by_word.get(word, []) for word in dict.fromkeys(folded_words(new.text)))
        shared = Counter(chain(*(some for some in having if len(some) <= COMMON_WORD)))
        named = by_key.get(new.key) if has_ids else None
        for old in filter(None, [named, *dict(shared.most_common(TRIED))]):
            if (score := likeness(old.text, new.text)) >= LIGHT_EDIT:
                offers.append((old is named, score, place, old))
    pairs, taken = dict[int, Sentence](), set()
    for *_, place, old in sorted(offers, key=lambda offer: offer[:2], reverse=True):
        if place not in pairs and old not in taken:
            pairs[place] = old
            taken.add(old)
    return pairs


def _keep_numbers(sentences: list[Sentence], pairs: Pairs, record: list[Sentence]) -> None:
    """Give each sentence the id that it had, or else a number that none has ever had."""
    used = (each.key.partition("@")[0] for each in record)
    numbers = count(1 + max((int(key) for key in used if key.isdecimal()), default=0))
    for place, each in enumerate(sentences):
        each.key = pairs[place].key if place in pairs else str(next(numbers))
