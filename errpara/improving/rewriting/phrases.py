"""Words and phrases that people replaced."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from errpara.improving.rewriting.tally import in_cases
from errpara.improving.rewriting.words import (
    MAX_PHRASE_WORDS,
    MIN_LIKENESS,
    Link,
    Pair,
    Words,
    likeness,
)
from evaluation.spans.variants import Replacement
from evaluation.text.dictionary import Dictionary
from evaluation.text.tokens import fold

MIN_SHARE = 0.5
TYPO_LIKENESS = 0.6
RESPELLING_LIKENESS = 0.8
USES_KEPT = 8

Key = tuple[str, ...]


class Use(NamedTuple):
    """A replacement in its sentence."""

    text: str
    replacement: Replacement


SenseCheck = Callable[[Sequence[Use], Use], bool]
"""Whether a replacement that people made in some sentences keeps the meaning of another."""


class Wording(NamedTuple):
    """New words for the next `length` words of a text."""

    length: int
    text: str
    why: str
    is_respelling: bool = True


class Rule(NamedTuple):
    text: str
    evidence: str
    spellings: frozenset[str]  # of the old words, as they were typed
    uses: list[Use]


@dataclass
class _Cases:
    """The places where people replaced one phrase."""

    count: int = 0
    texts: Counter[str] = field(default_factory=Counter)
    spellings: set[str] = field(default_factory=set)
    uses: list[Use] = field(default_factory=list)
    is_trusted: bool = False


class Phrasebook:
    def __init__(
        self,
        texts: Collection[Sequence[Pair]],
        dictionary: Dictionary,
        keeps_sense: SenseCheck,
        who: str,
        longest: int,
    ) -> None:
        """Learn from each text's rewrites, which are alternatives and so count as one case."""
        self._dictionary, self._keeps_sense, self._who = dictionary, keeps_sense, who
        self._longest = longest
        replaced: dict[Key, _Cases] = defaultdict(_Cases)
        for rewrites in texts:
            self._collect(rewrites, replaced)
        self._openers = {key[0] for key in replaced}
        seen = Counter(
            key
            for pair, *_ in texts
            for first in range(len(pair.old))
            for _, key in self._phrases_at(pair.old, first)
            if key in replaced
        )
        self._rules: dict[Key, Rule] = {}
        for key, total in seen.items():
            cases = replaced[key]
            text, count = cases.texts.most_common(1)[0]
            if cases.count > MIN_SHARE * total and (count > 1 or cases.is_trusted):
                uses = [use for use in cases.uses if use.replacement.text == text][:USES_KEPT]
                spellings = frozenset(cases.spellings)
                self._rules[key] = Rule(text, in_cases(count, total), spellings, uses)

    def find(self, words: Words, first: int, is_careless: bool) -> Wording | None:
        """The new wording of the longest known phrase that starts at word `first`."""
        for stop, key in reversed(list(self._phrases_at(words, first))):
            rule = self._rules.get(key)
            if not rule or not (
                stop - first > 1 or self._fits_word(rule, words, first, is_careless)
            ):
                continue
            old = words.phrase(first, stop)
            use = Use(words.text, Replacement(old.start, old.end, rule.text))
            is_respelling = self._respells(words.keys[first:stop], rule.text)
            if is_respelling or self._keeps_sense(rule.uses, use):
                why = f"{self._who} wrote “{rule.text}” for “{old.text}” {rule.evidence}"
                return Wording(stop - first, rule.text, why, is_respelling)
        return None

    def _respells(self, old: list[str], new: str) -> bool:
        """Whether `new` only respells the old words, and so cannot have another sense."""
        new_words = Words(new).keys
        gone = [word for word in old if word not in new_words]
        come = [word for word in new_words if word not in old]
        if len(gone) == 1 and self._dictionary.is_slip_for(gone[0], "".join(come)):
            return self._dictionary.lacks(gone[0]) or likeness(gone[0], come) >= MIN_LIKENESS
        return any(map(self._dictionary.lacks, gone)) or (
            likeness("".join(gone), come) >= RESPELLING_LIKENESS
        )

    def is_careless(self, words: Words) -> bool:
        """Whether a text lacks its first capital or its last mark, or has known slang in it."""
        slang = {
            key
            for key in words.keys
            if (rule := self._rules.get((key,)))
            and self._dictionary.is_slip_for(key, fold(rule.text))
        }
        # One letter is no evidence: "The value of r is large."
        return not words.is_tidy or len("".join(slang)) > 1

    def _fits_word(self, rule: Rule, words: Words, at: int, is_careless: bool) -> bool:
        word, key, new = words.tokens[at].text, words.keys[at], fold(rule.text)
        has_own_capital = word != word.lower() and (at > 0 or word != word.capitalize())
        if has_own_capital and word not in rule.spellings and not words.is_shouted(at):
            return False  # it may be a name
        if len(key) == 1 and key.isascii() and key.isalpha():
            return is_careless
        # "its" may always have been a slip in the memory, and yet be right in tidy text.
        return (
            is_careless
            or likeness(key, [new]) < TYPO_LIKENESS
            or self._dictionary.is_slip_for(key, new)
        )

    def _collect(self, rewrites: Sequence[Pair], replaced: dict[Key, _Cases]) -> None:
        old = rewrites[0].old
        places: dict[tuple[int, int], list[str]] = defaultdict(list)
        for pair in rewrites:
            for link, is_trusted in self._edits(pair):
                places[link.first, link.stop].append(self._new_words(pair, link))
                replaced[_key(old, link.first, link.stop)].is_trusted |= is_trusted
        for place, texts in places.items():
            cases = replaced[_key(old, *place)]
            cases.count += 1
            cases.texts.update(dict.fromkeys(texts, 1))
            spelling, start, end = old.phrase(*place)
            cases.spellings.add(spelling)
            cases.uses += (Use(old.text, Replacement(start, end, new)) for new in set(texts))

    def _phrases_at(self, words: Words, first: int) -> Iterator[tuple[int, Key]]:
        if words.keys[first] in self._openers:
            for stop in range(first + 1, min(first + self._longest, len(words)) + 1):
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
        for link in dict.fromkeys(pair.links + wholes):
            old, new = _sides(pair, link)
            if old == new or len(old) > MAX_PHRASE_WORDS or len(new) > 2 * MAX_PHRASE_WORDS:
                continue
            is_slang = len(old) == 1 and self._dictionary.is_slip_for(old[0], " ".join(new))
            is_trusted = is_slang or (link in wholes and self._stands_alone(old, new))
            if old and new:
                yield link, is_trusted
            if link in pair.edits and not (old and new and is_trusted):
                yield from ((wider, True) for wider in self._widened(pair, link))

    def _stands_alone(self, old: list[str], new: list[str]) -> bool:
        """Whether an edit holds anywhere. One of a function word, a number or a slip does not."""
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
        """The words that a link leads to, without a capital that only opens a sentence."""
        text = pair.new.phrase(link.new_first, link.new_stop).text
        opener, key = pair.new.tokens[link.new_first].text, pair.new.keys[link.new_first]
        opens = link.new_first == 0 or pair.new.gaps[link.new_first].text.strip(" ,-")
        is_name = self._dictionary.lacks(key) or key.partition("'")[0] == "i"
        is_owed = opens and opener == opener.capitalize() and not is_name
        return text[0].lower() + text[1:] if is_owed else text


def _sides(pair: Pair, link: Link) -> tuple[list[str], list[str]]:
    return pair.old.keys[link.first : link.stop], pair.new.keys[link.new_first : link.new_stop]


def _key(words: Words, first: int, stop: int) -> Key:
    """A phrase's words and inner punctuation, lest "put off" match "stay put. Off we go"."""
    marks = (fold(gap.text.strip()) for gap in words.gaps[first + 1 : stop])
    return (*words.keys[first:stop], *marks)
