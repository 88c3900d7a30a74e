"""Whether the learned detector ranks first the segments in which MQM raters found a major error.

    python -m benchmarks.detection_segments RATINGS.tsv DOCUMENT ...

The source is English. A segment's rank is the sum of its spans' scores times their words, over 8
plus its own words. Long sentences have more errors, so a segment is compared only with those in
its tenth of the lengths. The interval comes from resampling sentences with all their translations.
"""

import argparse

import numpy as np
from numpy.typing import NDArray
from scipy.stats import mannwhitneyu

from benchmarks.detection import RESAMPLES
from errpara.formats.mqm import read_mqm
from errpara.formats.text import open_input
from errpara.functions.spans import find_spans
from evaluation.spans.proposals import count_words

STRATA = 10
WORDS_OF_OVERHEAD = 8


def auc(rows: NDArray[np.float64]) -> float:
    """From each segment's rank, its words, and whether it has a major error."""
    ranks, words, is_bad = rows.T
    strata = np.quantile(words, np.arange(1, STRATA) / STRATA).searchsorted(words)
    wins = pairs = 0.0
    for stratum in set(strata):
        bad, good = (ranks[(strata == stratum) & (is_bad == kind)] for kind in (1, 0))
        if len(bad) and len(good):
            wins += mannwhitneyu(bad, good, method="asymptotic").statistic
            pairs += len(bad) * len(good)
    return wins / pairs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file")
    parser.add_argument("documents", nargs="+")
    options = parser.parse_args()

    with open_input(options.file) as file:
        ratings = [each for each in read_mqm(file) if each.document in options.documents]
    texts, translations = [each.source for each in ratings], [each.text for each in ratings]
    found = find_spans(texts, translations=translations, source="en", target="de", parser="chunks")
    table = []
    for rating, result in zip(ratings, found, strict=True):
        words = count_words(rating.source)
        worth = sum(span["score"] * count_words(span["text"]) for span in result.spans)
        is_bad = any(mark.severity == "major" for mark in rating.marks)
        table.append((worth / (WORDS_OF_OVERHEAD + words), words, is_bad))
    rows, sources = np.array(table), np.array(texts)
    groups = [rows[sources == text] for text in dict.fromkeys(texts)]
    draws = np.random.default_rng(1).integers(len(groups), size=(RESAMPLES, len(groups)))
    resampled = [auc(np.vstack([groups[at] for at in draw])) for draw in draws]
    low, high = np.percentile(resampled, [2.5, 97.5])
    print(f"{len(rows)} segments, {rows[:, 2].mean():.0%} with a major error")
    print(f"AUC {auc(rows):.3f} ({low:.3f} to {high:.3f})")


if __name__ == "__main__":
    main()
