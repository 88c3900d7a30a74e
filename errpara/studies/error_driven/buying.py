"""The rule for what to buy next, as pure functions that read no database.

Buying everything, as the 2010 study does, is the same rule with other numbers.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from evaluation.spans.proposals import Proposal, count_words
from evaluation.spans.variants import Replacement

# The first round shows whether the text is worth the work, so it is small.
FIRST_SHARE = 0.12
# Rounds go on while this share of the last one's sentences got a rewrite that stands.
LEAST_YIELD = 0.2
# What any sentence takes to read and answer, counted in words.
OVERHEAD_WORDS = 8


class Rule(NamedTuple):
    most_writers: int  # for one sentence or span
    first_writers: int
    most_votes: int  # on one paraphrase
    first_votes: int
    stops_when_settled: bool

    def writers_wanted(self, *, asked: int, refused: int, others: float) -> int:
        """Count the writers to ask next, of the `others` who could be: one after a refusal."""
        return int(refused >= asked and asked < self.most_writers and others >= 1)

    def votes_wanted(self, *, cast: int, is_settled: bool, others: float) -> int:
        """Count the votes to buy next, of the `others` who could give one."""
        if not cast:
            return self.first_votes
        wanted = int(not is_settled) if self.stops_when_settled else self.most_votes
        return int(max(min(wanted, self.most_votes - cast, others), 0))


class Round(NamedTuple):
    sentences: int
    rewritten: int  # whose rewrite gains, and has not been refused

    @property
    def pays(self) -> bool:
        return self.rewritten >= LEAST_YIELD * self.sentences


def round_size(*, sentences: int, last: Round | None, least: int) -> int:
    """Count the sentences of the next round. Rounds double, so that a vendor gets few files."""
    return max(int(FIRST_SHARE * sentences), least, 2 * last.sentences if last else 0)


def unmended(spans: Iterable[Proposal], changes: Sequence[Replacement]) -> list[Proposal]:
    """Find the spans of which `changes` leave more than half as it was."""

    def changed(span: Proposal) -> int:
        return sum(max(min(span.end, end) - max(span.start, start), 0) for start, end, _ in changes)

    return [span for span in spans if 2 * changed(span) < span.end - span.start]


def worth(text: str, spans: Iterable[Proposal]) -> float:
    """Estimate the gain from a second of work on a sentence, in no particular unit."""
    suspect = sum(score * count_words(text[start:end]) for start, end, score in spans)
    return suspect / (OVERHEAD_WORDS + count_words(text))
