"""Whether a machine's paraphrase of a span may have changed what it says."""

import gzip
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import regex

from evaluation.text.changes import error_flags
from evaluation.text.dictionary import ENGLISH_STOP_WORDS
from evaluation.text.matching import Matcher
from evaluation.text.negations import load_negations
from evaluation.text.tokens import fold, is_word, primary_language, tokenize
from evaluation.text.wordnet import senses

ANTONYMS = Path(__file__).parent / "data" / "antonyms.txt.gz"
# A span may grow or shrink by this factor, and by this many characters more: "idk" is short.
LENGTH_FACTOR = 2
LENGTH_SLACK = 12
# How alike two words must be for one to pass as a form or a spelling of the other.
LIKENESS = 0.75

# Opposites in a span, though a rewritten sentence may well lose one and gain the other.
_LOOSE_OPPOSITES = (
    {"in", "out"},
    {"into", "out"},
    {"and", "or"},
    {"to", "from"},
    {"since", "until"},
)
_PERSONS = {
    word: person
    for person, words in enumerate(
        (
            "i me my mine myself",
            "we us our ours ourselves",
            "you your yours yourself yourselves",
            "he him his himself",
            "she her hers herself",
            "it its itself",
            "they them their theirs themselves",
        )
    )
    for word in words.split()
}
_CONTRACTIONS = [
    (regex.compile(pattern), in_full)
    for pattern, in_full in (
        (r"\b(?:can't|cannot)\b", "can not"),
        (r"\bwon't\b", "will not"),
        (r"n't\b", " not"),
        (r"'m\b", " am"),
        (r"'re\b", " are"),
        (r"'ve\b", " have"),
        (r"'ll\b", " will"),
        (r"(?<=\b(?:he|she|it|that|there|here|what|who))'s\b", " is"),
        (r"'s\b", " of"),
    )
]
# "The name change" may become "the change of the name".
_MAY_BE_ADDED: tuple[set[str], ...] = (set(), {"of"}, {"of", "the"})
# The checks of a sentence excuse the capital of its first word, which a span's need not be.
_LEAD_IN = "and "
_INFLECTION = regex.compile(r"(?<=\w\w)(?:e?s|ed|ing|er|est)$")
_CASED_WORD = regex.compile(r"\p{Lu}\p{Ll}")


def why_unsafe(original_span: str, new_span: str, language: str, *, strict: bool = False) -> str:
    """The first reason to doubt that the two mean the same, or "" if there is none.

    With `strict`, function words must stay, and every other word needs a form or a synonym of
    itself on the other side. That suits a paraphraser that understands nothing, and it rules out
    explaining an idiom. Outside English, only length, digits, names and reversals count.
    """
    if is_word(original_span) and not is_word(new_span):
        return "content lost"
    shorter, longer = sorted((len(original_span), len(new_span)))
    if longer > LENGTH_FACTOR * shorter + LENGTH_SLACK:
        return "length changed"
    english = primary_language(language) == "en"
    # A capital on a word that no dictionary has is a name's, even at the start.
    lead = _LEAD_IN if english and _opens_with_name(original_span) else ""
    if flags := error_flags(lead + original_span, lead + new_span, language):
        return flags[0]
    if says_opposite(original_span, new_span, language):
        return "opposite word"
    if not english:
        return ""
    old, new = _words(original_span), _words(new_span)
    lost, added = set(Counter(old) - Counter(new)), set(Counter(new) - Counter(old))
    if any({one, other} in _LOOSE_OPPOSITES for one in lost for other in added):
        return "opposite word"
    persons = [{_PERSONS[word] for word in words if word in _PERSONS} for words in (old, new)]
    if persons[0] - persons[1] and persons[1] - persons[0]:
        return "pronoun changed"
    if strict and _changes_grammar(lost, added):
        return "function word changed"
    return _content_change(old, new, strict)


def says_opposite(text: str, rewrite: str, language: str) -> bool:
    """Whether a word gave way to its opposite. Outside English, only a few small words count."""
    negations = load_negations(language)
    if negations.are_opposed(text, rewrite):
        return True
    # "Not possible" may become "impossible".
    if primary_language(language) != "en" or negations.count(text) != negations.count(rewrite):
        return False
    old, new = Counter(_words(text)), Counter(_words(rewrite))
    lost, added = (
        {base for word in own for base in _bases(word)} for own in (old - new, new - old)
    )
    return any(antonyms(word) & added for word in lost - added)


def antonyms(word: str) -> set[str]:
    """The opposites of an English base form."""
    return set(_antonyms().get(word, ()))


def _words(text: str) -> list[str]:
    text = fold(text)
    for contraction, in_full in _CONTRACTIONS:
        text = contraction.sub(in_full, text)
    return [token.text for token in tokenize(text) if is_word(token.text)]


def _changes_grammar(lost: set[str], added: set[str]) -> bool:
    return bool(lost & ENGLISH_STOP_WORDS) or added & ENGLISH_STOP_WORDS not in _MAY_BE_ADDED


def _opens_with_name(text: str) -> bool:
    if not _CASED_WORD.match(text):
        return False
    first = _words(text)[0]
    return first not in ENGLISH_STOP_WORDS and not senses(first)


def _content_change(old: list[str], new: list[str], strict: bool) -> str:
    lost, added = _unmatched(old, new), _unmatched(new, old)
    if lost and added:
        return "content changed" if strict else ""
    # A word with no known sense may be slang for anything.
    if lost and (strict or (set(new) <= set(old) and any(map(senses, lost)))):
        return "content lost"
    if added and (strict or set(old) <= set(new)):
        return "content added"
    return ""


def _unmatched(words: list[str], others: list[str]) -> list[str]:
    """The content words that nothing among `others` accounts for."""
    joined, distinct = "".join(others), set(others)
    return [
        word
        for word in dict.fromkeys(words)
        if word not in ENGLISH_STOP_WORDS
        and word not in joined  # "anymore" and "any more"
        and not any(_are_related(word, other) for other in distinct)
    ]


def _are_related(word: str, other: str) -> bool:
    if senses(word) and senses(other):
        return not senses(word).isdisjoint(senses(other))
    return Matcher(word, other).ratio() >= LIKENESS


def _bases(word: str) -> set[str]:
    """The word and its regular base forms: "rising" gives "rise", and "bigger" gives "big"."""
    stem = _INFLECTION.sub("", word)
    guesses = (stem, f"{stem}e", stem[:-1], f"{stem[:-1]}y")
    return {word, *(guess for guess in guesses if stem != word and senses(guess) & senses(word))}


@cache
def _antonyms() -> dict[str, set[str]]:
    opposites = defaultdict(set)
    pairs = gzip.decompress(ANTONYMS.read_bytes()).decode().splitlines()
    for word, other in map(str.split, pairs):
        opposites[word].add(other)
        opposites[other].add(word)
    return dict(opposites)
