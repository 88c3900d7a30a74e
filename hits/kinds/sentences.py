"""How the kinds that deal in whole sentences show one: with parts of it marked.

A marked text is a list of stretches, plain and marked by turns, which starts and ends with a plain
one. It needs no offsets, which JavaScript counts differently.
"""

from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise

from evaluation.spans.proposals import count_words
from evaluation.text.changes import mark_changes
from evaluation.text.ranges import Range

SECONDS_AN_ITEM, SECONDS_A_WORD = 4, 0.5


def seconds_to_read(text: str) -> float:
    return SECONDS_AN_ITEM + SECONDS_A_WORD * count_words(text)


def cut_at(text: str, spans: Iterable[Range]) -> list[str]:
    """The stretches of `text` with `spans` marked. Those that touch are joined."""
    edges = [0]
    for start, end in sorted(span for span in spans if span[0] < span[1]):
        if len(edges) > 1 and start <= edges[-1]:
            edges[-1] = max(edges[-1], end)
        else:
            edges += [start, end]
    return [text[start:end] for start, end in pairwise([*edges, len(text)])]


def cut_at_changes(text: str, other: str) -> list[str]:
    """The stretches of `text`, marked where `other` differs. A mark is empty where words lack."""
    stretches = [""]
    for is_same, run in groupby(mark_changes(other, text), key=lambda piece: piece.kind == "same"):
        words = "".join(piece.text for piece in run if piece.kind != "deleted")
        if is_same:
            stretches[-1] = words
        else:
            stretches += [words, ""]
    return stretches


def bracketed(stretches: Sequence[str]) -> str:
    return "".join(f"[[{text}]]" if at % 2 else text for at, text in enumerate(stretches))
