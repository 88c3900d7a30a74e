"""Words and phrases that people replaced."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from evaluation.rewriting.dictionary import Dictionary
from evaluation.rewriting.tally import in_cases
from evaluation.rewriting.words import MAX_PHRASE_WORDS, Link, Pair, Words, likeness
from evaluation.tokens import fold

MIN_SHARE = 0.5
TYPO_LIKENESS = 0.6

Key = tuple[str, ...]


class Wording(NamedTuple):
    """New words for the next `length` words of a text."""

    length: int
    text: str
    why: str


class Phrasebook:
    def __init__(self, pairs: Mapping[str, Sequence[Pair]], dictionary: Dictionary) -> None:
        """The rewrites of one text are alternatives, so each place in it is one case."""
        self._dictionary = dictionary
        written: dict[Key, Counter[str]] = defaultdict(Counter)
        replaced: Counter[Key] = Counter()
        trusted: set[Key] = set()
        for rewrites in pairs.values():
            old = rewrites[0].old
            places: dict[tuple[int, int], dict[str, None]] = defaultdict(dict)
            for pair in rewrites:
                for link, is_trusted in self._edits(pair):
                    places[link.first, link.stop][self._new_words(pair, link)] = None
                    if is_trusted:
                        trusted.add(_key(old, link.first, link.stop))
            for place, texts in places.items():
                written[_key(old, *place)].update(list(texts))
                replaced[_key(old, *place)] += 1

        self._openers = {key[0] for key in written}
        seen = Counter(
            key
            for rewrites in pairs.values()
            for first in range(len(rewrites[0].old))
            for _, key in self._phrases_at(rewrites[0].old, first)
            if key in written
        )
        self._rules: dict[Key, tuple[str, str]] = {}
        for key, texts in written.items():
            text, count = texts.most_common(1)[0]
            if replaced[key] > MIN_SHARE * seen[key] > 0 and (count > 1 or key in trusted):
                self._rules[key] = text, in_cases(count, seen[key])

    def find(self, words: Words, first: int) -> Wording | None:
        """For the longest known phrase that starts at word `first`."""
        for stop, key in reversed(list(self._phrases_at(words, first))):
            if key in self._rules:
                text, evidence = self._rules[key]
                why = f"people wrote “{text}” for “{words.phrase(first, stop).text}” {evidence}"
                return Wording(stop - first, text, why)
        return None

    def _phrases_at(self, words: Words, first: int) -> Iterator[tuple[int, Key]]:
        if words.keys[first] in self._openers:
            for stop in range(first + 1, min(first + MAX_PHRASE_WORDS, len(words)) + 1):
                if words.tokens[stop - 1] in words.verbatim:
                    return
                yield stop, _key(words, first, stop)

    def _edits(self, pair: Pair) -> Iterator[tuple[Link, bool]]:
        """What a pair teaches, and whether it may be believed without a second case."""
        if not pair.edits:
            return
        opening, closing = pair.edits[0], pair.edits[-1]
        # Edits close together may be one paraphrase: "at the end of the day", "in the end".
        wholes = [
            *pair.edits,
            Link(opening.first, closing.stop, opening.new_first, closing.new_stop),
        ]
        for link in dict.fromkeys(wholes + pair.links):
            old, new = _sides(pair, link)
            if old == new or len(old) > MAX_PHRASE_WORDS or len(new) > 2 * MAX_PHRASE_WORDS:
                continue
            is_slang = len(old) == 1 and self._dictionary.lacks(old[0])
            is_trusted = is_slang or (link in wholes and self._stands_alone(old, new))
            if old and new:
                yield link, is_trusted
            if link in pair.edits and not (old and new and is_trusted):
                yield from ((wider, True) for wider in self._widened(pair, link))

    def _stands_alone(self, old: list[str], new: list[str]) -> bool:
        """A function word, a number or a slip ("dated" for "dates") depends on its sentence."""
        if len(old) == 1:
            is_minor = self._dictionary.is_function_word(old[0]) or old[0][0].isdigit()
            return not is_minor and likeness(old[0], new) < TYPO_LIKENESS
        return not self._dictionary.counts or not all(map(self._dictionary.is_function_word, old))

    def _widened(self, pair: Pair, link: Link) -> Iterator[Link]:
        """The edit with a content word beside it. An insertion needs both its neighbours."""
        first, stop, new_first, new_stop = link
        keys, is_function_word = pair.old.keys, self._dictionary.is_function_word
        left = first > 0 and not is_function_word(keys[first - 1])
        right = stop < len(keys) and not is_function_word(keys[stop])
        if first == stop:
            if left and right:
                yield Link(first - 1, stop + 1, new_first - 1, new_stop + 1)
        elif left:
            yield Link(first - 1, stop, new_first - 1, new_stop)
        elif right:
            yield Link(first, stop + 1, new_first, new_stop + 1)

    def _new_words(self, pair: Pair, link: Link) -> str:
        """Without a capital that it owes to opening a sentence."""
        text = pair.new.phrase(link.new_first, link.new_stop).text
        opener, key = pair.new.tokens[link.new_first].text, pair.new.keys[link.new_first]
        opens = link.new_first == 0 or pair.new.gaps[link.new_first].text.strip(" ,-")
        is_common = key in self._dictionary.counts or not self._dictionary.counts
        if (
            opens
            and is_common
            and opener[1:] == opener[1:].lower()
            and key.partition("'")[0] != "i"
        ):
            return text[0].lower() + text[1:]
        return text


def _sides(pair: Pair, link: Link) -> tuple[list[str], list[str]]:
    return pair.old.keys[link.first : link.stop], pair.new.keys[link.new_first : link.new_stop]


def _key(words: Words, first: int, stop: int) -> Key:
    """With the punctuation inside it, lest "put off" match "stay put. Off we go"."""
    marks = (fold(gap.text.strip()) for gap in words.gaps[first + 1 : stop])
    return (*words.keys[first:stop], *marks)
