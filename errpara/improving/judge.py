"""Says whether a rewrite translates better than its original, with no reference for either.

It reads only the two texts and their translations, so it works with any engine. The weights were
set with the benchmark `gain choose`.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import islice
from statistics import fmean
from typing import NamedTuple

import regex

from errpara.engines.faults import find_fault
from errpara.engines.neural.encoder import dots
from errpara.engines.segments import portions
from errpara.improving.embedding import Embeddings, load_embedding
from errpara.improving.rewriting.slang import RESPELLING_LIKENESS, is_unknown, spell_out
from errpara.improving.rewriting.words import Words, likeness
from errpara.improving.vocabulary import Vocabulary
from evaluation.meaning import says_opposite
from evaluation.metrics import Metric, Segment
from evaluation.text.changes import error_flags
from evaluation.text.dictionary import MAX_FUNCTION_LETTERS, Dictionary, load_dictionary
from evaluation.text.matching import Matcher
from evaluation.text.negations import load_negations
from evaluation.text.parts import broken_shape, parts_of, translated_parts
from evaluation.text.protected import broken_piece, find_pieces
from evaluation.text.tokens import fold, folded_words, tokenize

VERSION = 2

COPYING_WEIGHT = 0.6
VOCABULARY_WEIGHT = 0.1
DRIFT_WEIGHT = 0.4
AGREEMENT_WEIGHT = 1.0
MIN_KINSHIP = 0.6
# For each change, in words.
HEAD_START = 0.2
COST_OF_A_CHANGE = 0.05
# Any added word helps a text of few words to match. So a rewrite of tidy text must lead by this,
# over the square of its words: by 0.05 with five words, and by next to nothing with twenty.
TIDY_LEAD = 1.25
MAX_TIDY_LEAD = 0.25
# Drift does that for unverified words. The best of several rewordings gains this much by luck.
MIN_TIDY_DRIFT = 0.1
LABEL_WORDS = 3  # a text of no more is tidy however it is written, as is "date joined"
# Two tokens that match less are unrelated, and a token that matches more has been translated.
UNRELATED = 0.3
TRANSLATED = 0.4
# The signals favour a literal engine over a better system, so it must beat another's clearly.
LEAD_OVER_ANOTHER_SYSTEM = 0.1
# Texts that are held at once. Their embeddings take some 50 MB, with their translations'.
EMBEDDED_CHARACTERS = 100_000

_FLAGS = {
    "negation added": "it adds a negation",
    "negation lost": "it drops a negation",
    "number changed": "it changes a number",
    "name changed": "it changes a name",
}
_LOOSE_MARKS = regex.compile(r"[!?]{2}|(?<!\.)\.\.(?!\.)|\.{4}|\w [,.](?: |$)")


class Trust(Enum):
    """What is known of a rewrite, from most to least."""

    PROVEN = auto()  # its like has come closer to references, so it stands unless it does harm
    VOUCHED_FOR = auto()  # by a person: it must gain in tidy text, and do no harm in untidy
    SAME_MEANING = auto()  # it must gain a little for each change
    UNKNOWN = auto()  # it must gain more than it strays from the original


class Option(NamedTuple):
    text: str
    translation: str
    trust: Trust = Trust.UNKNOWN
    is_other_systems: bool = False  # its translation is not the engine's

    def parts(self) -> list["Option"]:
        """Each part with its translation, or only the whole if the two are not cut alike."""
        translations = translated_parts(self.text, self.translation)
        pairs = zip(parts_of(self.text), translations, strict=False)
        return [self._replace(text=text, translation=made) for text, made in pairs] or [self]


class Contest(NamedTuple):
    """A text, or one part of it, and what could take its place."""

    original: Option
    options: tuple[Option, ...]

    def texts(self) -> list[str]:
        """What must be embedded to tell which options to refuse."""
        old = self.original
        return [old.text, old.translation, *(each.text for each in self.options)]


class Ruling(NamedTuple):
    margin: float
    """Above 0, the option is better than the original."""
    why: str
    is_usable: bool = True


class Judge:
    def __init__(
        self,
        *,
        language: str,
        target: str = "",
        vocabulary: Vocabulary | None = None,
        metric: Metric | None = None,
    ) -> None:
        """Judge rewrites in `language`. With a `target`, check translations for reversals too.

        A `metric` that needs no reference replaces the signals.
        """
        self._language, self._target = language, target
        self._vocabulary = vocabulary or Vocabulary()
        self._metric = metric
        self._embeddings = Embeddings()

    @property
    def _dictionary(self) -> Dictionary:
        return load_dictionary(self._language)

    def load(self) -> str:
        """Get ready, and return a signature."""
        own = f"judge:{VERSION}|{load_embedding()}"
        return f"{own}|{self._metric.signature}" if self._metric else own

    def rule(self, original: Option, options: Sequence[Option]) -> list[Ruling]:
        """Rule on each option. Of a text in parts, it gains what the parts that it changes do."""
        return self.rule_on_each([(original, options)])[0]

    def rule_on_each(self, texts: Sequence[tuple[Option, Sequence[Option]]]) -> list[list[Ruling]]:
        """Rule on many texts' options, which is faster together and gives the same."""
        contests = [_contests(original, options) for original, options in texts]
        rulings: dict[Contest, dict[Option, Ruling]] = {}
        for portion in _portions(each for own in contests for each, _ in own):
            rulings |= self._rule_on(portion)
        return [
            [
                _summed([rulings[contest][parts[each]] for contest, parts in own if each in parts])
                for each in options
            ]
            for (_, options), own in zip(texts, contests, strict=True)
        ]

    def _rule_on(self, contests: list[Contest]) -> dict[Contest, dict[Option, Ruling]]:
        """Refuse first, so that the translations of refused options are never embedded."""
        with self._embeddings.of(text for each in contests for text in each.texts()):
            refusals = [{new: self._refusal(old, new) for new in news} for old, news in contests]
        usable = [[new for new, why in own.items() if not why] for own in refusals]
        rulings = {}
        with self._embeddings.of(
            text
            for (old, _), news in zip(contests, usable, strict=True)
            if news and not self._metric
            for option in (old, *news)
            for text in (option.text, option.translation)
        ):
            for contest, whys, news in zip(contests, refusals, usable, strict=True):
                old = contest.original
                translations = [each.translation for each in (old, *news)]
                qualities = self._qualities(old.text, translations) if news else {}
                rulings[contest] = {
                    new: Ruling(-1.0, why, is_usable=False)
                    if why
                    else self._rule(old, new, translations, qualities)
                    for new, why in whys.items()
                }
        return rulings

    def _qualities(self, source: str, translations: list[str]) -> dict[str, float]:
        """Score each as a translation of the original, so that a change of meaning costs."""
        if not (metric := self._metric):
            return {}
        statistics = metric.statistics_of([Segment(source, each, ()) for each in translations])
        costs = map(metric.cost, statistics)
        return {each: -cost / 100 for each, cost in zip(translations, costs, strict=True)}

    def _rule(
        self, original: Option, option: Option, translations: list[str], qualities: dict[str, float]
    ) -> Ruling:
        if find_fault(original.text, original.translation):
            return Ruling(1 + _likeness(original.text, option.text), "only it could be translated")

        if qualities:
            gains = {"metric": qualities[option.translation] - qualities[original.translation]}
        elif original.is_other_systems:
            gains = self._gains_on_one_text(original, option)
        else:
            gains = self._gains(original, option, translations)
        margin = sum(gains.values()) - self._lead_needed(original, option)
        return Ruling(margin, _explain(gains, is_approved=margin > 0))

    def _lead_needed(self, original: Option, option: Option) -> float:
        if original.is_other_systems:
            return 0.0 if self._metric else LEAD_OVER_ANOTHER_SYSTEM
        if option.trust == Trust.UNKNOWN:
            return 0.0
        words = max(len(folded_words(original.text)), 1)
        changes = _count_changes(original.text, option.text) / words
        is_tidy = option.trust != Trust.PROVEN and self._is_tidy(original)
        lead = min(TIDY_LEAD / words**2, MAX_TIDY_LEAD) if is_tidy and not self._metric else 0.0
        if option.trust == Trust.SAME_MEANING:
            return lead + COST_OF_A_CHANGE * changes
        return lead if is_tidy else -HEAD_START * changes

    def _drift(self, original: Option, rewrite: str) -> float:
        drift = DRIFT_WEIGHT * (1 - _likeness(original.text, rewrite))
        if drift >= MIN_TIDY_DRIFT or not self._is_tidy(original):
            return drift
        respelled = spell_out(original.text, rewrite, self._language)
        return drift if folded_words(respelled) == folded_words(rewrite) else MIN_TIDY_DRIFT

    def _is_tidy(self, original: Option) -> bool:
        """Whether it has no small first letter, shouting, loose marks or untranslated slang."""
        text, words = original.text, Words(original.text)
        if len(words) <= LABEL_WORDS:
            return True
        # A program's messages often begin with a small letter.
        begins_small = words.tokens[0].text.islower() and not find_pieces(text)
        if begins_small or text.isupper() or _LOOSE_MARKS.search(text):
            return False
        small = {each.text for each in set(words.tokens) - words.verbatim if each.text.islower()}
        copied = small & set(folded_words(original.translation))
        return not any(is_unknown(word, self._language) for word in copied)

    def _gains(self, original: Option, option: Option, translations: list[str]) -> dict[str, float]:
        old, new = (self._signals(each, original.text) for each in (original, option))
        gains = {name: new[name] - old[name] for name in new}
        if option.trust == Trust.UNKNOWN:
            gains["drift"] = -self._drift(original, option.text)
            gains["agreement"] = AGREEMENT_WEIGHT * fmean(
                _likeness(option.translation, other) - _likeness(original.translation, other)
                for other in translations
            )
        return gains

    def _gains_on_one_text(self, original: Option, option: Option) -> dict[str, float]:
        """Compare both as translations of the rewrite, as a good one matches noisy text poorly."""
        both, old, new = f"{original.text} {option.text}", original.translation, option.translation
        return {
            "match": self._match(option.text, new) - self._match(option.text, old),
            "copying": COPYING_WEIGHT * (_share_copied(both, old) - _share_copied(both, new)),
        }

    def _signals(self, option: Option, original: str) -> dict[str, float]:
        known = self._vocabulary.share_known(option.translation, of=original)
        return {
            "match": self._match(option.text, option.translation),
            "copying": -COPYING_WEIGHT * _share_copied(option.text, option.translation),
            "vocabulary": VOCABULARY_WEIGHT * known,
        }

    def _match(self, text: str, translation: str) -> float:
        """How well each side's tokens are matched on the other, as an F-score."""
        alike = dots(self._embeddings[text].vectors, self._embeddings[translation].vectors)
        if not alike.size:
            return 0.0
        covered, grounded = (max(float(alike.max(axis=axis).mean()), 1e-6) for axis in (1, 0))
        # Rounded, so that the last bits of a sum do not decide a tie.
        return round(2 * covered * grounded / (covered + grounded), 5)

    def _kinship(self, original: str, rewrite: str) -> float:
        """How alike two texts are, from 0 to 2: a paraphrase in meaning, and slang in letters."""
        return self._match(original, rewrite) + _likeness(original, rewrite)

    def _refusal(self, original: Option, option: Option) -> str:
        """Why no gain can make up for this option, or ""."""
        old, new = original.text, option.text
        if fault := broken_piece(old, new) or broken_shape(old, new):
            return f"it {fault}"
        if fault := find_fault(option.text, option.translation):
            return f"its translation is unusable ({fault})"
        if not option.text.strip():
            return "it is empty"
        if option.trust == Trust.UNKNOWN and self._kinship(old, new) < MIN_KINSHIP:
            return "it says something else"
        if slip := self._slip(original.text, option):
            return slip
        if self._reverses_translation(original, option):
            return "its translation reverses the meaning"
        return "it swaps a word for an unrelated one" if self._swaps_word(original, option) else ""

    def _slip(self, original: str, option: Option) -> str:
        """A change of meaning that embeddings hardly see, or ""."""
        flags = error_flags(original, option.text, self._language)
        if option.trust != Trust.UNKNOWN:  # "the White House" may well be "the president"
            flags = [flag for flag in flags if flag != "name changed"]
        if flags:
            plain = spell_out(original, option.text, self._language)
            flags = [f for f in flags if f in error_flags(plain, option.text, self._language)]
        if not flags and says_opposite(original, option.text, self._language):
            return "it says the opposite"
        return _FLAGS[flags[0]] if flags else ""

    def _reverses_translation(self, original: Option, option: Option) -> bool:
        """Whether the translation's sense turns, and not towards that of its source."""
        source, target = load_negations(self._language), load_negations(self._target)
        if target.are_opposed(original.translation, option.translation):
            return True
        if not target.added(original.translation, option.translation):
            return False
        old, new = (
            abs(target.count(each.translation) - source.count(each.text))
            for each in (original, option)
        )
        return new > old or not source.is_listed

    def _swaps_word(self, original: Option, option: Option) -> bool:
        """Whether all that it rewords is one word, which was translated, for an unrelated one.

        An idiom's explanation is unrelated to it too, but it differs in more than one word.
        """
        old, new = self._embeddings[original.text], self._embeddings[option.text]
        ours, theirs = ([fold(token.text) for token in each.tokens] for each in (old, new))
        swaps = (
            (word, ours[start:end], new_start, new_end)
            for _, start, end, new_start, new_end in Matcher(ours, theirs).get_opcodes()
            for word in self._unlike(ours[start:end], theirs[new_start:new_end], kept=theirs)
            # Slang looks little like what it stands for: "bcos" and "because".
            if word in self._dictionary.counts
            or word[0] not in {each[0] for each in theirs[new_start:new_end]}
        )
        if len(first_two := list(islice(swaps, 2))) != 1:
            return False
        ((word, gone, start, end),) = first_two
        vector, translation = old.vectors[ours.index(word)], self._embeddings[original.translation]
        return bool(
            len(self._unlike(theirs[start:end], gone, kept=ours)) == 1
            and (new.vectors[start:end] @ vector).max() < UNRELATED
            and (translation.vectors @ vector).max(initial=0) > TRANSLATED
        )

    def _unlike(self, words: list[str], others: list[str], *, kept: list[str]) -> list[str]:
        """The content words that are not among those `kept`, and spell none of `others`."""
        return [
            word
            for word in words
            if word.isalpha()
            and len(word) > MAX_FUNCTION_LETTERS
            and not (word in kept or self._dictionary.is_function_word(word))
            and all(likeness(word, [other]) < RESPELLING_LIKENESS for other in others)
        ]


_REASONS = {
    "metric": (
        "the metric scores its translation higher",
        "the metric scores its translation lower",
    ),
    "match": (
        "its translation matches the source better",
        "its translation matches the source worse",
    ),
    "copying": (
        "a smaller share of its words is left untranslated",
        "a larger share of its words is left untranslated",
    ),
    "vocabulary": (
        "its translation has more words that other references use",
        "its translation has words that no other reference uses",
    ),
    "drift": ("", "it strays too far from the original for what it gains"),
    "agreement": (
        "its translation agrees more with those of the other rewrites",
        "its translation disagrees with those of the other rewrites",
    ),
}


def _contests(
    original: Option, options: Sequence[Option]
) -> list[tuple[Contest, dict[Option, Option]]]:
    """A contest for each part that options change, with what each option makes of that part.

    Options that are cut otherwise, or that change no part, stand whole against the original.
    """
    olds = original.parts()
    cut = {each: each.parts() for each in options} if len(olds) > 1 else {}
    cut = {each: parts for each, parts in cut.items() if len(parts) == len(olds)}
    sides = [
        (old, {each: parts[at] for each, parts in cut.items() if parts[at].text != old.text})
        for at, old in enumerate(olds)
    ]
    rest = {each: each for each in options if not any(each in parts for _, parts in sides)}
    return [
        (Contest(old, tuple(dict.fromkeys(parts.values()))), parts)
        for old, parts in [*sides, (original, rest)]
        if parts
    ]


def _portions(contests: Iterable[Contest]) -> Iterator[list[Contest]]:
    """Group contests by length, so that their texts fill the encoder's batches."""
    ordered = sorted(dict.fromkeys(contests), key=lambda each: -len(each.original.text))
    return portions(ordered, lambda each: sum(map(len, each.texts())), EMBEDDED_CHARACTERS)


def _summed(rulings: list[Ruling]) -> Ruling:
    margin = sum(each.margin for each in rulings)
    weightiest = (max if margin > 0 else min)(rulings)
    return next((each for each in rulings if not each.is_usable), Ruling(margin, weightiest.why))


def _explain(gains: dict[str, float], *, is_approved: bool) -> str:
    if is_approved != (sum(gains.values()) > 0):
        return "it does no clear harm" if is_approved else "it gains too little"
    weightiest = (max if is_approved else min)(gains, key=gains.__getitem__)
    return _REASONS[weightiest][not is_approved]


def _share_copied(text: str, translation: str) -> float:
    """The share of words left untranslated, which would otherwise match perfectly."""
    source, words = set(folded_words(text)), folded_words(translation)
    return sum(word.isalpha() and word in source for word in words) / max(len(words), 1)


def _likeness(first: str, second: str) -> float:
    """Dice's coefficient of letter triples, so that a respelling counts as little change."""
    ours, theirs = _triples(first), _triples(second)
    return 2 * (ours & theirs).total() / max(ours.total() + theirs.total(), 1)


@lru_cache(maxsize=256)  # each translation is compared with all the others of its text
def _triples(text: str) -> Counter[str]:
    plain = f" {' '.join(folded_words(text))} "
    return Counter(plain[at : at + 3] for at in range(len(plain) - 2))


def _count_changes(original: str, rewrite: str) -> int:
    old, new = ([token.text for token in tokenize(text)] for text in (original, rewrite))
    return sum(operation != "equal" for operation, *_ in Matcher(old, new).get_opcodes()) or 1
