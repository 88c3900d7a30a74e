"""Data in a half to tune on and a half to report on, and how systems compare on it."""

import argparse
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.translations import read_lines
from evaluation.metrics.overlap import Chrf
from evaluation.statistics.bootstrap import estimate
from evaluation.ter import Ter

HALVES = ["report", "tune"]
# A file with no document ids is in document order, so a run of lines stands for a document.
LINES_A_DOCUMENT = 10

Row = dict[str, Any]


def parser_of_halves(doc: str) -> argparse.ArgumentParser:
    """For a benchmark that takes a file and one of its halves."""
    parser = argparse.ArgumentParser(description=doc.splitlines()[0])
    parser.add_argument("file", type=Path)
    parser.add_argument("--half", choices=HALVES, default="report")
    return parser


def read_half(path: Path, half: str) -> list[Row]:
    """Documents go in turn to the tuning half and the reporting half."""
    rows = [
        {"document": number // LINES_A_DOCUMENT} | json.loads(line)
        for number, line in enumerate(read_lines(path))
    ]
    documents = set(sorted({row["document"] for row in rows})[half == "report" :: 2])
    return [row for row in rows if row["document"] in documents]


def compare(
    rows: Sequence[Row], systems: Mapping[str, Sequence[str]], language: str = "de"
) -> dict[str, float]:
    """Print each system's translations against the first's, and return each change in corpus TER.

    The 95% intervals come from resampling whole documents.
    """
    ter, overlap = Ter(language), Chrf(language)
    references = [[row["reference"].strip()] for row in rows]
    originals = next(iter(systems.values()))
    baseline, changes = list(map(ter.statistics, originals, references)), {}
    print(f"{len(rows)} sentences, {ter.signature}")
    for name, outputs in systems.items():
        documents: defaultdict[object, Any] = defaultdict(lambda: np.zeros(3))
        scores = map(ter.statistics, outputs, references)
        for row, new, old in zip(rows, scores, baseline, strict=True):
            documents[row["document"]] += (new.edits - old.edits, new.reference_length, new.edits)
        sums = np.array(list(documents.values()))
        change = estimate(sums[:, :2], lambda totals: 100 * totals[0] / totals[1], seed=0)
        counts = np.sum(list(map(overlap.statistics, outputs, references)), axis=0)
        changes[name] = change["value"]
        print(
            f"  {name:<22} TER {100 * sums[:, 2].sum() / sums[:, 1].sum():.2f}",
            "{value:+.2f} [{low:+.2f}, {high:+.2f}]".format_map(change),
            f" chrF {overlap.score(counts):.2f}  differ {sum(map(str.__ne__, outputs, originals))}",
            flush=True,
        )
    return changes
