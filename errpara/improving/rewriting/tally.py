"""What people did in each kind of place, and so what they would probably do in a new one."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable
from typing import NamedTuple

MIN_CASES = 2
DOUBT = 2  # imagined cases in which a place was left alone, so that one case makes no habit


class Place(NamedTuple):
    """A kind of place, and clues that narrow it, in words that can follow its description."""

    kind: Hashable
    clues: tuple[str, ...]


class Verdict(NamedTuple):
    outcome: str
    clue: str
    evidence: str


class Tally:
    """Naive Bayes over clues. Each is smoothed towards its kind by `smoothing` imagined cases."""

    def __init__(self, smoothing: float) -> None:
        self._smoothing = smoothing
        self._counts: dict[tuple[Hashable, str], Counter[str | None]] = defaultdict(Counter)

    def add(self, place: Place, outcome: str | None) -> None:
        """Count what people did in a place. None means that they left it alone."""
        for clue in ("", *place.clues):
            self._counts[place.kind, clue][outcome] += 1

    def decide(
        self, place: Place, min_chance: float = 0.5, unless: "Tally | None" = None
    ) -> Verdict | None:
        """The likeliest change, if the chance of there being any is over `min_chance`.

        There is none where `unless` mostly leaves alone what this tally mostly changes.
        """
        seen = {
            clue: counts
            for clue in ("", *place.clues)
            if (counts := self._counts.get((place.kind, clue)))
        }
        if not seen:
            return None
        if unless and any(unless.leaves(place, c) and not self.leaves(place, c) for c in seen):
            return None
        overall = seen[""] + Counter({None: DOUBT})
        cases = overall.total()
        chances = {}
        for outcome, count in overall.items():
            prior = count / cases
            chances[outcome] = prior * math.prod(
                (counts[outcome] / prior + self._smoothing) / (counts.total() + self._smoothing)
                for clue, counts in seen.items()
                if clue
            )
        best = max(chances, key=chances.__getitem__)
        if best is None or chances[None] >= (1 - min_chance) * sum(chances.values()):
            return None
        if chances[best] <= chances[None] or seen[""][best] < MIN_CASES:
            return None
        clue = max(seen, key=lambda each: seen[each][best] / (seen[each].total() + DOUBT))
        return Verdict(best, clue, in_cases(seen[clue][best], seen[clue].total()))

    def leaves(self, place: Place, clue: str) -> bool:
        counts = self._counts.get((place.kind, clue), Counter())
        return 2 * counts[None] > counts.total()


def in_cases(count: int, total: int) -> str:
    return "in the only case" if total == 1 else f"in {count} of {total} cases"
