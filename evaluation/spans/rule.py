"""The span rule of Buzek, Resnik and Bederson (2010): where a round trip went wrong."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from evaluation.edit_distance.alignment import Column
from evaluation.text.ranges import Range, cover
from evaluation.text.tokens import Token, compounds, is_word, tokenize, touched


def find_spans(
    text: str,
    columns: Sequence[Column],
    constituents: Sequence[Range],
    *,
    min_run: int = 2,
    max_tokens: int = 7,
) -> list[Range]:
    """The smallest constituent around each run of errors, in order and never overlapping.

    `columns` align `text`, as the reference, with its back-translation.
    """
    tokens, whole_words = tokenize(text), compounds(text)
    spans = []
    for run in _error_runs(columns, min_run):
        words = [token for token in _blamed(tokens, run) if is_word(token.text)]
        if not words:
            continue
        constituent = _smallest_around(cover(words), constituents) or Range(0, len(text))
        # A parser may cut where we do not, or inside a word: `ca` + `n't`.
        spans.append(cover(_touching(tokens, constituent) + _touching(whole_words, constituent)))
    return _disjoint(spans, tokens, max_tokens)


def has_error_run(columns: Sequence[Column], min_run: int) -> bool:
    """Whether there is a long enough run of errors. Without one, no parse can give a span."""
    return next(_error_runs(columns, min_run), None) is not None


def _error_runs(columns: Sequence[Column], min_run: int) -> Iterator[Range]:
    """The source side of each long enough run; an empty range if it has only insertions."""
    position = 0
    for is_error, group in groupby(columns, key=lambda column: column.is_error):
        run = list(group)
        pieces = [column.reference for column in run if column.reference]
        source = cover(pieces) if pieces else Range(position, position)
        position = source.end
        if is_error and len(run) >= min_run:
            yield source


def _blamed(tokens: Sequence[Token], run: Range) -> list[Token]:
    """The tokens of a run or, if it has none, the token on each side of it."""
    if run.start < run.end:
        return _touching(tokens, run)
    before = sum(token.end <= run.start for token in tokens)
    return list(tokens[max(before - 1, 0) : before + 1])


def _smallest_around(inner: Range, constituents: Iterable[Range]) -> Range | None:
    around = (each for each in constituents if each.start <= inner.start and inner.end <= each.end)
    return min(around, key=lambda each: (each.end - each.start, each.start), default=None)


def _disjoint(spans: Iterable[Range], tokens: Sequence[Token], max_tokens: int) -> list[Range]:
    """Drop what is too long, and join what overlaps unless the result would be too long."""

    def fits(span: Range) -> bool:
        return len(_touching(tokens, span)) <= max_tokens

    kept: list[Range] = []
    for span in sorted(filter(fits, spans)):
        if not kept or kept[-1].end <= span.start:
            kept.append(span)
        elif fits(union := cover([kept[-1], span])):
            kept[-1] = union
    return kept


def _touching(tokens: Sequence[Token], span: Range) -> list[Token]:
    return list(tokens[touched(tokens, span)])
