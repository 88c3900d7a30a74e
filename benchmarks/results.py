"""Prints the benchmarks' figures: tables, ratios beside their targets, and systems' scores."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from benchmarks.data import Row
from evaluation.metrics.edit_rates import TerMetric
from evaluation.metrics.overlap import Chrf
from evaluation.statistics.bootstrap import estimate
from evaluation.ter import Ter


class Change(NamedTuple):
    """A system's corpus scores, less those of the first system."""

    ter: float
    chrf: float


def print_table(rows: Iterable[Mapping[str, object]]) -> None:
    """Print rows in Markdown, as the docs have them. The first row's keys are the headings."""
    if not (rows := list(rows)):
        return
    lines = [list(rows[0]), *([str(row[heading]) for heading in rows[0]] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        print("|", " | ".join(map(str.ljust, line, widths)), "|")
    print(flush=True)


def share(part: float, whole: float) -> str:
    return f"{part} of {whole} ({part / max(whole, 1):.1%})"


def against(ratio: float, most: float) -> str:
    return f"{ratio:.2f}x {'meets' if ratio <= most else 'MISSES'} {most:g}"


def compare(
    rows: Sequence[Row], systems: Mapping[str, Sequence[str]], language: str = "de"
) -> dict[str, Change]:
    """Print each system's scores beside the first's, and return the changes.

    The 95% intervals come from resampling whole documents.
    """
    ter, chrf, corpus_score = Ter(language), Chrf(language), TerMetric(language).corpus_score
    references = [[row["reference"]] for row in rows]
    originals = next(iter(systems.values()))
    before = list(map(ter.statistics, originals, references))
    chrf_before = chrf.corpus_score(map(chrf.statistics, originals, references))
    changes, table = {}, []
    for name, outputs in systems.items():
        after = list(map(ter.statistics, outputs, references))
        chrf_after = chrf.corpus_score(map(chrf.statistics, outputs, references))
        extra = np.array([new.edits - old.edits for new, old in zip(after, before, strict=True)])
        rises = [new.score - old.score for new, old in zip(after, before, strict=True)]
        lengths = [each.reference_length for each in after]
        changes[name] = Change(corpus_score(after) - corpus_score(before), chrf_after - chrf_before)
        table.append(
            {
                "System": name,
                "Corpus TER": f"{corpus_score(after):.2f} {_ratio(rows, 100 * extra, lengths)}",
                "Mean sentence TER": f"{np.mean([each.score for each in after]):.2f} "
                + _ratio(rows, rises, [1] * len(rows)),
                "chrF": f"{chrf_after:.2f} {changes[name].chrf:+.2f}",
                "Differ": sum(map(str.__ne__, outputs, originals)),
                "Better, worse": f"{(extra < 0).sum()}, {(extra > 0).sum()}",
            }
        )
    print(f"{len(rows)} sentences, {ter.signature}")
    print_table(table)
    return changes


def _ratio(rows: Sequence[Row], above: Iterable[float], below: Iterable[float]) -> str:
    """One sum over another, with its interval over the rows' documents."""
    documents: defaultdict[object, Any] = defaultdict(lambda: np.zeros(2))
    for row, *pair in zip(rows, above, below, strict=True):
        documents[row["document"]] += pair
    found = estimate(np.array(list(documents.values())), lambda sums: sums[0] / sums[1], seed=0)
    return "{value:+.2f} ({low:+.2f}, {high:+.2f})".format_map(found)
