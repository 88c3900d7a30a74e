"""From scored words to scored constituents, and from those to the spans that a budget buys."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import regex

from evaluation.ranges import Range
from evaluation.tokens import UNSPACED_SCRIPTS, compounds, is_word, tokenize, touched

_UNSPACED = f"[{UNSPACED_SCRIPTS}]"
_RUN = regex.compile(rf"(?={_UNSPACED})\X|[\S--{_UNSPACED}]+", regex.V1)


class Proposal(NamedTuple):
    start: int
    end: int
    score: float


def count_words(text: str) -> int:
    """Runs between spaces that have a letter or digit. Unspaced scripts count by character."""
    return sum(map(is_word, _RUN.findall(text)))


def whole_constituents(text: str, constituents: Iterable[Range], max_tokens: int) -> list[Range]:
    """The constituents and the single words that can be spans: whole, short and not all marks.

    A parser may cut inside a word, as in `ca` + `n't`. Such a constituent takes in the rest.
    """
    tokens, joined = tokenize(text), compounds(text)
    found = set()
    for start, end in [*constituents, *((token.start, token.end) for token in tokens)]:
        for units in (joined, tokens):
            inside = units[touched(units, Range(start, end))]
            if inside:
                start, end = min(start, inside[0].start), max(end, inside[-1].end)
        if len(inside) <= max_tokens and any(is_word(token.text) for token in inside):
            found.add(Range(start, end))
    return sorted(found)


def score_constituents(
    text: str, scores: Sequence[float], constituents: Iterable[Range], *, max_tokens: int
) -> list[Proposal]:
    """Best first. `scores` has a number for each token of `text`.

    A constituent is as suspect as its least suspect word. So a phrase is picked once all its
    words deserve it, and no budget goes on the sound neighbours of one bad word.
    """
    tokens = tokenize(text)
    of_token = list(scores)
    for compound in compounds(text):
        parts = touched(tokens, compound)
        of_token[parts] = [max(of_token[parts])] * len(of_token[parts])
    proposals = []
    for span in whole_constituents(text, constituents, max_tokens):
        inside = touched(tokens, span)
        pairs = zip(tokens[inside], of_token[inside], strict=True)
        proposals.append(Proposal(*span, min(each for token, each in pairs if is_word(token.text))))
    return sorted(proposals, key=_rank)


def pick(
    texts: Sequence[str],
    proposals: Sequence[Sequence[Proposal]],
    *,
    words: int | None = None,
    spans: int | None = None,
) -> list[list[Range]]:
    """Each text's spans, taken best first over all texts, within `words` and `spans` in all.

    A proposal that holds earlier picks replaces them, and costs only the words that it adds.
    One that would cut into an earlier pick, or would overrun `words`, is passed over.
    """
    pairs = enumerate(zip(texts, proposals, strict=True))
    queue = [(number, proposal) for number, (_, offered) in pairs for proposal in offered]
    picked: list[dict[Range, int]] = [{} for _ in texts]
    words_used = spans_used = 0
    for number, (start, end, _) in sorted(queue, key=lambda each: _rank(each[1])):
        if words_used == words or spans_used == spans:
            break
        kept = picked[number]
        met = [span for span in kept if span.start < end and start < span.end]
        if any(span.start < start or end < span.end for span in met):
            continue
        size = count_words(texts[number][start:end])
        cost = size - sum(kept[span] for span in met)
        if words is not None and words_used + cost > words:
            continue
        for span in met:
            del kept[span]
        kept[Range(start, end)] = size
        words_used += cost
        spans_used += 1 - len(met)
    return [sorted(kept) for kept in picked]


def pick_share(
    texts: Sequence[str], proposals: Sequence[Sequence[Proposal]], share: float
) -> list[list[Range]]:
    return pick(texts, proposals, words=int(share * sum(map(count_words, texts))))


def _rank(proposal: Proposal) -> tuple[float, int]:
    """Of equals the longer goes first, since it joins earlier picks into one span."""
    return -proposal.score, proposal.start - proposal.end
