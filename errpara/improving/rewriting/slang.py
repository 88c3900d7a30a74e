"""Slang hides negations and digits from a check: `idk` holds a negation, and `m8` no number."""

from errpara.improving.rewriting.words import MAX_PHRASE_WORDS, Pair, Words, likeness
from evaluation.spans.variants import Replacement, rewrite
from evaluation.text.dictionary import load_dictionary
from evaluation.text.negations import load_negations
from evaluation.text.tokens import primary_language

RESPELLING_LIKENESS = 0.55  # of "luv" and "love", but not of "idk" and "I"
MAX_ABBREVIATION = 4  # letters, as in "idek"

_SOUNDS_LIKE = {"2": {"to", "too"}, "4": {"for"}, "no": {"know"}}


def spell_out(text: str, rewritten: str, language: str) -> str:
    """Spell the slang and typos of `text` as `rewritten` does, and change nothing else."""
    old, new = Words(text), Words(rewritten)
    negations, mended = load_negations(language), []
    for first, stop, new_first, new_stop in Pair(old, new).links:
        come = new.keys[new_first:new_stop]
        written = [token.text for token in new.tokens[new_first:new_stop]]
        slang = [at for at in range(first, stop) if _is_slang(old, at, come, language)]
        for at in slang:
            _, start, end = old.tokens[at]
            run = _respelling(old.keys[at], come)
            words = " ".join(written[run] if run else written)
            # "idk" spells a negation. A rare word does not, nor does "unpatched" spell "patched".
            added = negations.added(old.keys[at], words)
            if not added or (run and negations.count(words)) or old.keys[at] in _SOUNDS_LIKE:
                mended.append(Replacement(start, end, words))
    return rewrite(text, mended)


def is_unknown(word: str, language: str) -> bool:
    """Whether a word is unknown English. Other dictionaries lack many ordinary forms."""
    return primary_language(language) == "en" and load_dictionary("en").lacks(word)


def _is_slang(words: Words, at: int, come: list[str], language: str) -> bool:
    word, key = words.tokens[at].text, words.keys[at]
    if key in come:
        return False
    if key in _SOUNDS_LIKE:
        return not _SOUNDS_LIKE[key].isdisjoint(come)
    if load_negations(language).count(word) or (at and word.istitle()):
        return False
    if key[0] in _SOUNDS_LIKE and key[1:].isalpha():  # "2day" and "4ever", but not "2kg"
        starts = tuple(sound + key[1] for sound in _SOUNDS_LIKE[key[0]])
        return any(new.startswith(starts) and len(new) > len(key) for new in come)
    has_digit = word[0].islower() and any(map(str.isdigit, word))
    return has_digit or is_unknown(key, language)


def _respelling(word: str, come: list[str]) -> slice | None:
    """The words that spell `word` or that it abbreviates, if any."""
    initials = iter(each[0] for each in come)
    if all(letter in initials for letter in word):
        return slice(None)
    runs: list[slice] = [
        slice(first, stop)
        for first in range(len(come))
        for stop in range(first + 1, min(first + MAX_PHRASE_WORDS, len(come)) + 1)
    ]
    scores = [likeness(word, come[run]) for run in runs]
    best = max(scores, default=0)
    if best >= RESPELLING_LIKENESS:
        return runs[scores.index(best)]
    is_abbreviation = len(word) <= MAX_ABBREVIATION and "".join(come).startswith(word[0])
    return slice(None) if is_abbreviation else None
