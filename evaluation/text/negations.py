"""Negations and other small words that reverse a meaning, in each language that has a list."""

import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import regex

from evaluation.text.tokens import fold, folded_words, is_word, primary_language

LISTS = Path(__file__).parent.parent / "data" / "negations.toml"
MIN_STEM = 4  # "into" is not the opposite of "to"

_NOTHING = "(?!)"
_ALIASES = {"nb": "no", "nn": "no"}

Clause = tuple[str, int]  # with the number of its negations


class Negations:
    """One language's list, whose file explains the keys. An empty one finds nothing."""

    def __init__(self, entry: dict[str, Any]) -> None:
        edge = "" if entry.get("unspaced") else r"\b"

        def either(*keys: str) -> str:
            words = "|".join(fold(entry.get(key, _NOTHING)) for key in keys)
            return f"{edge}(?:{words}){edge}"

        self.is_listed = bool(entry)
        self._negation = regex.compile(either("not", "without"))
        self._echo, self._hint, self._idiom = (
            regex.compile(either(key)) for key in ("echo", "hint", "idiom")
        )
        self._clause_end = regex.compile(
            rf"[.;:!?。、،।]|,(?! {either('echo')})|(?={either('clause', 'without')})"
        )
        self._affix = regex.compile(entry.get("affix", _NOTHING))
        sides = [regex.compile(f"{edge}(?:{fold(w)}){edge}") for w in entry.get("opposites", ())]
        self._opposites = list(zip(sides[::2], sides[1::2], strict=True))
        # Each check of a rewrite reads the same few texts.
        self._plain = lru_cache(maxsize=64)(self._without_idioms)
        self._clauses = lru_cache(maxsize=64)(self._cut)

    def count(self, text: str) -> int:
        """How many negations `text` states. Words that agree in one clause state one."""
        return sum(count for _, count in self._clauses(text))

    def added(self, text: str, rewrite: str) -> int:
        """How many more negations `rewrite` has. "Not possible" and "impossible" have as many."""
        old, old_hints = self._beside(text, rewrite)
        new, new_hints = self._beside(rewrite, text)
        return max(new - old - old_hints, 0) - max(old - new - new_hints, 0)

    def are_opposed(self, text: str, rewrite: str) -> bool:
        """Whether a word gave way to its opposite, as "before" to "after", or a negation moved."""
        old, new = self._plain(text), self._plain(rewrite)

        def gained(side: regex.Pattern[str]) -> int:
            return len(side.findall(new)) - len(side.findall(old))

        is_swapped = any(gained(one) * gained(other) < 0 for one, other in self._opposites)
        return is_swapped or _has_moved(self._clauses(text), self._clauses(rewrite))

    def _cut(self, text: str) -> list[Clause]:
        return [
            (clause, len(self._negation.findall(clause)) or int(bool(self._echo.search(clause))))
            for clause in self._clause_end.split(self._plain(text))
            if is_word(clause)
        ]

    def _beside(self, text: str, other: str) -> tuple[int, int]:
        """The negations of `text`, with its affixes on the other's words, and its own hints."""
        plain, count = self._plain(text), self.count(text)
        ours, theirs = set(folded_words(text)), set(folded_words(other))
        joined = "".join(folded_words(other))  # "infact" is only "in fact"
        for word in ours - theirs:
            stem = self._affix.sub("", word, count=1)
            if len(stem) >= MIN_STEM and stem in theirs - ours and word not in joined:
                is_doubled = regex.search(rf"{self._negation.pattern} {word}\b", plain)
                count += -1 if is_doubled else 1  # "not uncommon" is "common"
                plain = plain.replace(word, stem)
        hints = set(self._hint.findall(plain)) - set(self._hint.findall(self._plain(other)))
        return count, len(hints)

    def _without_idioms(self, text: str) -> str:
        return self._idiom.sub("", " ".join(fold(text).split()))


@cache
def load_negations(language: str) -> Negations:
    code = primary_language(language)
    return Negations(tomllib.loads(LISTS.read_text("utf-8")).get(_ALIASES.get(code, code), {}))


def _has_moved(old: list[Clause], new: list[Clause]) -> bool:
    """Whether a negation went to another clause, rather than its clause to another place."""
    (was_denied, was_stated), (denied, stated) = _scopes(old), _scopes(new)
    turned = was_denied & stated, was_stated & denied
    ours, theirs = ([count for _, count in clauses] for clauses in (old, new))
    is_shuffled = ours != theirs and sorted(ours) == sorted(theirs)
    return any(turned) if is_shuffled else all(turned)


def _scopes(clauses: list[Clause]) -> tuple[set[str], set[str]]:
    """The words that are only in clauses with a negation, and those only in the others."""
    denied = {word for clause, count in clauses if count for word in folded_words(clause)}
    stated = {word for clause, count in clauses if not count for word in folded_words(clause)}
    return denied - stated, stated - denied
