"""WordNet 3.0's synonym sets and morphology, from the extract in `data/`."""

import gzip
from collections import Counter, defaultdict
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

EXTRACT = Path(__file__).parents[1] / "data" / "wordnet.txt.gz"

# WordNet's rules of detachment: an ending, and what replaces it in the base form.
_ENDINGS = {
    "noun": [
        ("s", ""), ("ses", "s"), ("xes", "x"), ("zes", "z"),
        ("ches", "ch"), ("shes", "sh"), ("men", "man"), ("ies", "y"),
    ],
    "verb": [
        ("s", ""), ("ies", "y"), ("es", "e"), ("es", ""),
        ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", ""),
    ],
    "adj": [("er", ""), ("est", ""), ("er", "e"), ("est", "e")],
    "adv": [],
}  # fmt: skip


class _PartOfSpeech(NamedTuple):
    """One part of speech. It holds tuples, since so many lists would slow the garbage collector."""

    synsets: dict[str, tuple[int, ...]]
    irregular: dict[str, tuple[str, ...]]


@lru_cache(1 << 16)
def senses(word: str) -> frozenset[int]:
    """The senses of a lower-case word and of its base forms. Synonyms have one in common."""
    found: list[int] = []
    for name, part in _load().items():
        forms = [word, *part.irregular.get(word, ())]
        for ending, replacement in _ENDINGS[name]:
            if word.endswith(ending):
                forms.append(word.removesuffix(ending) + replacement)
        for form in forms:
            found += part.synsets.get(form, ())
    return frozenset(found)


def synonyms(word: str) -> list[str]:
    """The other words of a base form's senses. Those that share most of them come first."""
    own = (sense for part in _load().values() for sense in part.synsets.get(word, ()))
    shared = Counter(other for sense in own for other in _members()[sense] if other != word)
    return [other for other, _ in shared.most_common()]


@cache
def _members() -> dict[int, list[str]]:
    members = defaultdict(list)
    for part in _load().values():
        for word, own in part.synsets.items():
            for sense in own:
                members[sense].append(word)
    return members


@cache
def _load() -> dict[str, _PartOfSpeech]:
    parts = {name: _PartOfSpeech(defaultdict(tuple), defaultdict(tuple)) for name in _ENDINGS}
    with gzip.open(EXTRACT, "rt", encoding="ascii") as lines:
        for number, line in enumerate(lines):
            kind, name, *words = line.split()
            if kind == "irregular":
                parts[name].irregular[words[0]] += tuple(words[1:])
            else:
                for word in words:
                    parts[name].synsets[word] += (number,)
    return parts
