"""From scored words to scored constituents, and from those to the spans that a budget buys."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import harmonic_mean
from typing import NamedTuple

import regex

from evaluation.text.ranges import Range, cover
from evaluation.text.tokens import UNSPACED_SCRIPTS, Token, is_word, tokenize, touched, whole_words
from evaluation.text.word_classes import WordClass, can_be_rephrased, classify, particles

_UNSPACED = f"[{UNSPACED_SCRIPTS}]"
_RUN = regex.compile(rf"(?={_UNSPACED})\X|[\S--{_UNSPACED}]+", regex.V1)
_ENCLOSED = regex.compile(r'\([^()]*\)|\[[^\[\]]*\]|["“„«][^"“”„«»]*["”“»]')
_ENCLOSING = regex.compile(r'[()\[\]"“”„«»]')


class Proposal(NamedTuple):
    start: int
    end: int
    score: float


def count_words(text: str) -> int:
    """Count the runs between spaces with a letter or digit. Unspaced scripts count by character."""
    return sum(map(is_word, _RUN.findall(text)))


def whole_constituents(text: str, constituents: Iterable[Range], max_tokens: int) -> list[Range]:
    """The constituents and the single words that can be spans: whole, short and not all marks.

    A parser may cut inside a word, as in `ca` + `n't`. Such a constituent takes in the rest.
    """
    tokens, joined = tokenize(text), whole_words(text)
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
    text: str,
    scores: Sequence[float],
    constituents: Iterable[Range],
    *,
    language: str,
    max_tokens: int,
) -> list[Proposal]:
    """The parts of `text` that can be said another way, best first. Each token has a score.

    A function word or a name is offered only within a phrase. A phrase scores the harmonic mean
    of its words, so that little budget goes on the sound neighbours of one bad word.
    """
    tokens, words = tokenize(text), whole_words(text)
    classes = classify(text, words, language)
    bound = particles(text, words, classes, language)
    of_word = [max(scores[touched(tokens, word)]) for word in words]
    found: dict[Range, float] = {}

    def offer(first: int, stop: int, *, is_phrase: bool) -> None:
        first, stop = first - (first in bound), stop + (stop in bound)
        span = cover(words[first:stop])
        fits = stop - first == 1 or len(tokens[touched(tokens, span)]) <= max_tokens
        if fits and can_be_rephrased(classes[first:stop]) and _is_balanced(text[slice(*span)]):
            found.setdefault(span, (harmonic_mean if is_phrase else min)(of_word[first:stop]))

    for phrase in [*constituents, *(cover([word]) for word in words)]:
        if (inside := touched(words, phrase)).start < inside.stop:
            offer(inside.start, inside.stop, is_phrase=True)
    # Neighbours that would each be picked become one span, to be rephrased together.
    for first, stop in _runs(text, words, classes, max_tokens):
        offer(first, stop, is_phrase=False)
    return sorted((Proposal(*span, float(score)) for span, score in found.items()), key=best_first)


def _runs(
    text: str, words: Sequence[Token], classes: Sequence[WordClass], most: int
) -> Iterator[tuple[int, int]]:
    """Content words with nothing but space between them."""
    start = 0
    for at, word in enumerate(words):
        if classes[at] != WordClass.CONTENT:
            start = at + 1
        elif text[words[at - 1].end : word.start].strip():
            start = at
        yield from ((first, at + 1) for first in range(max(start, at + 1 - most), at))


def _is_balanced(text: str) -> bool:
    """Whether brackets and quotation marks pair up. Whoever replaces half a pair loses it."""
    return not _ENCLOSING.search(_ENCLOSED.sub("", text))


def pick(
    texts: Sequence[str],
    proposals: Sequence[Sequence[Proposal]],
    *,
    words: int | None = None,
    spans: int | None = None,
) -> list[list[Range]]:
    """Pick each text's spans, best first over all texts, within `words` and `spans` in all.

    A proposal that holds earlier picks replaces them, and costs only the words that it adds.
    One that would cut into an earlier pick, or would overrun `words`, is passed over.
    """
    pairs = enumerate(zip(texts, proposals, strict=True))
    queue = [(number, proposal) for number, (_, offered) in pairs for proposal in offered]
    picked: list[dict[Range, int]] = [{} for _ in texts]
    words_used = spans_used = 0
    for number, (start, end, _) in sorted(queue, key=lambda each: best_first(each[1])):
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
    """Pick spans up to a share of all the words. A very short text still gets one word."""
    return pick(texts, proposals, words=max(int(share * sum(map(count_words, texts))), share > 0))


def best_first(proposal: Proposal) -> tuple[float, int]:
    """Order by score. Of equals the longer goes first, as it joins earlier picks into one span."""
    return -proposal.score, proposal.start - proposal.end
