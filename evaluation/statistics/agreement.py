"""How far raters agree with each other, and metrics with them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import combinations
from statistics import correlation, fmean, pvariance

from evaluation.error_marks import Mark


def interval_alpha(units: Iterable[Sequence[float]]) -> float | None:
    """Krippendorff's alpha, given the scores of each text. Those rated once say nothing."""
    shared = [unit for unit in units if len(unit) > 1]
    scores = [score for unit in shared for score in unit]
    if len(set(scores)) < 2:
        return None
    within = sum(len(unit) ** 2 * pvariance(unit) / (len(unit) - 1) for unit in shared)
    return 1 - within * (len(scores) - 1) / (len(scores) ** 2 * pvariance(scores))


def mark_overlap(units: Iterable[Sequence[Collection[Mark]]]) -> float | None:
    """The F1 of the characters that two raters of one text marked, over all such pairs."""
    both = either = 0
    for unit in units:
        for first, second in combinations(map(_characters, unit), 2):
            both, either = both + 2 * len(first & second), either + len(first) + len(second)
    return both / either if either else None


def pairwise_accuracy(
    groups: Iterable[tuple[Mapping[str, float], Mapping[str, float]]],
) -> float | None:
    """The share of pairs that a metric orders as people do, of those that people do not tie.

    Each group has people's and the metric's scores by system. A metric's tie counts as half.
    """
    verdicts = [
        0.5 if metric[a] == metric[b] else (metric[a] > metric[b]) == (people[a] > people[b])
        for people, metric in groups
        for a, b in combinations(sorted(people.keys() & metric.keys()), 2)
        if people[a] != people[b]
    ]
    return fmean(verdicts) if verdicts else None


def pearson(people: Mapping[str, float], metric: Mapping[str, float]) -> float | None:
    """Pearson's correlation over three systems or more, since two always lie on a line."""
    systems = sorted(people.keys() & metric.keys())
    columns = [[scores[system] for system in systems] for scores in (people, metric)]
    is_defined = len(systems) > 2 and all(len(set(column)) > 1 for column in columns)
    return correlation(columns[0], columns[1]) if is_defined else None


def _characters(marks: Collection[Mark]) -> set[tuple[bool, int]]:
    return {(m.is_in_source, at) for m in marks for at in range(m.start or 0, m.end or 0)}
