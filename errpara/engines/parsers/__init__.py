"""Parsers, which say which words of a sentence go together, as ranges of the stored text."""

from collections.abc import Iterable, Sequence

from evaluation.text.ranges import Range, cover


def tidy(text: str, found: Iterable[Range]) -> list[Range]:
    """Trim and sort the ranges, drop repeats and blanks, and add the whole text."""
    ranges = {Range(0, len(text))} if text.strip() else set()
    for start, end in found:
        piece = text[start:end]
        if piece.strip():
            ranges.add(Range(end - len(piece.lstrip()), start + len(piece.rstrip())))
    return sorted(ranges)


def subtrees(words: Sequence[Range], heads: Sequence[int | None]) -> list[Range]:
    """The range of each word with all that depends on it. `heads` index `words`, or are None."""
    extents = list(words)
    for word, head in zip(words, heads, strict=True):
        while head is not None:
            extents[head] = cover([extents[head], word])
            head = heads[head]
    return extents
