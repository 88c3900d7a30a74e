"""Says whether a rewrite translates better than its original, with no reference for either.

It reads only the two texts and their translations, so it works with any engine. The weights were
set with the benchmark `gain choose`.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from enum import Enum, auto
from statistics import fmean
from typing import NamedTuple

import regex

from errpara.engines.faults import find_fault
from errpara.improving.embedding import embed, load_embedding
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

    @property
    def _dictionary(self) -> Dictionary:
        return load_dictionary(self._language)

    def load(self) -> str:
        """Get ready, and return a signature."""
        own = f"judge:{VERSION}|{load_embedding()}"
        return f"{own}|{self._metric.signature}" if self._metric else own

    def rule(self, original: Option, options: Sequence[Option]) -> list[Ruling]:
        """Rule on each option. Of a text in parts, it gains what the parts that it changes do."""
        if len(olds := original.parts()) == 1:
            return self._rule_on_whole(original, options)
        cut = {each: parts for each in options if len(parts := each.parts()) == len(olds)}
        found: defaultdict[Option, list[Ruling]] = defaultdict(list)
        for at, old in enumerate(olds):
            changed = {each: parts[at] for each, parts in cut.items() if parts[at].text != old.text}
            news = list(dict.fromkeys(changed.values()))
            rulings = dict(zip(news, self._rule_on_whole(old, news), strict=True))
            for each, new in changed.items():
                found[each].append(rulings[new])
        rest = [each for each in options if each not in found]
        whole = dict(zip(rest, self._rule_on_whole(original, rest), strict=True))
        return [whole.get(each) or _summed(found[each]) for each in options]

    def _rule_on_whole(self, original: Option, options: Sequence[Option]) -> list[Ruling]:
        refusals = [self._refusal(original, option) for option in options]
        usable = [each for each, why in zip(options, refusals, strict=True) if not why]
        translations = [each.translation for each in (original, *usable)]
        qualities = self._qualities(original.text, translations) if usable else {}
        return [
            Ruling(-1.0, why, is_usable=False)
            if why
            else self._rule(original, each, translations, qualities)
            for each, why in zip(options, refusals, strict=True)
        ]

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
        respelled = spell_out(original.text, rewrite, self._language)
        if folded_words(respelled) != folded_words(rewrite) and self._is_tidy(original):
            return max(drift, MIN_TIDY_DRIFT)
        return drift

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
            "match": _match(option.text, new) - _match(option.text, old),
            "copying": COPYING_WEIGHT * (_share_copied(both, old) - _share_copied(both, new)),
        }

    def _signals(self, option: Option, original: str) -> dict[str, float]:
        known = self._vocabulary.share_known(option.translation, of=original)
        return {
            "match": _match(option.text, option.translation),
            "copying": -COPYING_WEIGHT * _share_copied(option.text, option.translation),
            "vocabulary": VOCABULARY_WEIGHT * known,
        }

    def _refusal(self, original: Option, option: Option) -> str:
        """Why no gain can make up for this option, or ""."""
        old, new = original.text, option.text
        if fault := broken_piece(old, new) or broken_shape(old, new):
            return f"it {fault}"
        if fault := find_fault(option.text, option.translation):
            return f"its translation is unusable ({fault})"
        if not option.text.strip():
            return "it is empty"
        if option.trust == Trust.UNKNOWN and _kinship(original.text, option.text) < MIN_KINSHIP:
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
        old, new, translation = map(embed, (original.text, option.text, original.translation))
        ours, theirs = ([fold(token.text) for token in each.tokens] for each in (old, new))
        swaps = []
        for _, start, end, new_start, new_end in Matcher(ours, theirs).get_opcodes():
            gone, come = ours[start:end], theirs[new_start:new_end]
            for word in self._unlike(gone, come, kept=theirs):
                # Slang looks little like what it stands for: "bcos" and "because".
                if word in self._dictionary.counts or word[0] not in {each[0] for each in come}:
                    swaps.append((word, self._unlike(come, gone, kept=ours), new_start, new_end))
        if len(swaps) != 1:
            return False
        ((word, strangers, start, end),) = swaps
        vector = old.vectors[ours.index(word)]
        return bool(
            len(strangers) == 1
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


def _summed(rulings: list[Ruling]) -> Ruling:
    margin = sum(each.margin for each in rulings)
    weightiest = (max if margin > 0 else min)(rulings)
    return next((each for each in rulings if not each.is_usable), Ruling(margin, weightiest.why))


def _explain(gains: dict[str, float], *, is_approved: bool) -> str:
    if is_approved != (sum(gains.values()) > 0):
        return "it does no clear harm" if is_approved else "it gains too little"
    weightiest = (max if is_approved else min)(gains, key=gains.__getitem__)
    return _REASONS[weightiest][not is_approved]


def _match(text: str, translation: str) -> float:
    """How well each side's tokens are matched on the other, as an F-score."""
    alike = embed(text).vectors @ embed(translation).vectors.T
    if not alike.size:
        return 0.0
    covered, grounded = (max(float(alike.max(axis=axis).mean()), 1e-6) for axis in (1, 0))
    return 2 * covered * grounded / (covered + grounded)


def _kinship(original: str, rewrite: str) -> float:
    """How alike two texts are, from 0 to 2: a paraphrase in meaning, and slang in its letters."""
    return _match(original, rewrite) + _likeness(original, rewrite)


def _share_copied(text: str, translation: str) -> float:
    """The share of words left untranslated, which would otherwise match perfectly."""
    source, words = set(folded_words(text)), folded_words(translation)
    return sum(word.isalpha() and word in source for word in words) / max(len(words), 1)


def _likeness(first: str, second: str) -> float:
    """Dice's coefficient of letter triples, so that a respelling counts as little change."""
    ours, theirs = _triples(first), _triples(second)
    return 2 * (ours & theirs).total() / max(ours.total() + theirs.total(), 1)


def _triples(text: str) -> Counter[str]:
    plain = f" {' '.join(folded_words(text))} "
    return Counter(plain[at : at + 3] for at in range(len(plain) - 2))


def _count_changes(original: str, rewrite: str) -> int:
    old, new = ([token.text for token in tokenize(text)] for text in (original, rewrite))
    return sum(operation != "equal" for operation, *_ in Matcher(old, new).get_opcodes()) or 1
