"""What people put between words, before the first and after the last."""

from collections.abc import Sequence
from itertools import pairwise

import regex

from evaluation.rewriting.tally import Place, Tally
from evaluation.rewriting.words import Pair, Words
from evaluation.variants import Change

SMOOTHING = 4

_STRAIGHT = str.maketrans(dict.fromkeys("“”„", '"') | dict.fromkeys("‘’", "'") | {"…": "..."})
_REPEATS = regex.compile(r"([!?,\s])\1\1+|(\.)\2\2\2+")
_MOVABLE = regex.compile(r"[\s\p{Terminal_Punctuation}¿¡]")


class Punctuator:
    def __init__(self, pairs: Sequence[Pair]) -> None:
        self._tally = Tally(SMOOTHING)
        for pair in pairs:
            old, new = pair.old, pair.new
            places = [(0, 0), (len(old), len(new))] + [
                (after.first, after.new_first)
                for before, after in pairwise(pair.links)
                if all(a < b and c < d for a, b, c, d in (before, after))
            ]
            for at, new_at in places:
                was, now = _plain(old.gaps[at].text), _plain(new.gaps[new_at].text)
                # Brackets and quotes come in pairs, and other signs have a meaning.
                if _MOVABLE.sub("", was) == _MOVABLE.sub("", now):
                    self._tally.add(_place(old, at), None if was == now else now)

    def find(self, words: Words, at: int) -> Change | None:
        gap = words.gaps[at]
        verdict = self._tally.decide(_place(words, at))
        if verdict is None or verdict.outcome == _plain(gap.text):
            return None
        new = verdict.outcome
        if gap.text.strip():
            action = f"wrote “{new}” for “{gap.text}”"
        else:
            action = f"added “{new.strip()}”" if new.strip() else "changed the spacing"
        said = (action, _where(words, at), verdict.clue, verdict.evidence)
        return Change(gap.start, gap.end, new, " ".join(["people", *filter(None, said)]))


def _plain(gap: str) -> str:
    return gap.translate(_STRAIGHT)


def _where(words: Words, at: int) -> str:
    return {0: "at the start", len(words): "at the end"}.get(at, "")


def _place(words: Words, at: int) -> Place:
    gap = _REPEATS.sub(lambda run: run[0][:3], _plain(words.gaps[at].text))
    if at in (0, len(words)):
        return Place((gap, _where(words, at)), (f"of a text that opens with “{words.keys[0]}”",))
    before, after = words.keys[at - 1 : at + 1]
    is_initial = len(before) == 1 and gap.startswith(".")
    place = "" if at > 1 else "an opening "
    return Place((gap, is_initial), (f"after {place}“{before}”", f"before “{after}”"))
