"""What does `errpara improve` gain from the starter memory, and from other documents' rewrites?

    python -m benchmarks.rewrites [REWRITES] [--split held-out] [--clean FILE REFERENCE]

REWRITES has JSON lines with `document`, `text`, `rewrite` and `reference`. Documents are dealt in
turn into ten folds, and each fold is improved with the texts and rewrites of the other nine. The
settings were tuned on the even folds, and the odd folds are held out. `--clean` tries the starter
memory, alone and with all of REWRITES, on text that needs no rewriting. Translations are cached in
ERRPARA_HOME.
"""

import argparse
import json
import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import django
import numpy as np

from errpara.improving.improver import Improver, learn_from_memory
from evaluation.metrics.edit_rates import TerMetric
from evaluation.metrics.overlap import Chrf
from evaluation.statistics.bootstrap import estimate
from evaluation.ter import Ter

FOLDS = 10
SPLITS = {"tuning": range(0, FOLDS, 2), "held-out": range(1, FOLDS, 2), "all": range(FOLDS)}

Translate = Callable[[Sequence[str]], list[str]]


class Row(NamedTuple):
    document: int
    text: str
    rewrite: str
    reference: str


def read_rows(path: Path) -> list[Row]:
    """Documents are numbered in the order in which they come."""
    numbers: dict[object, int] = {}
    return [
        Row(
            numbers.setdefault(row["document"], len(numbers)),
            *(row[key].strip() for key in ("text", "rewrite", "reference")),
        )
        for row in map(json.loads, filter(bytes.strip, path.read_bytes().splitlines()))
    ]


def read_clean(texts: Path, references: Path, count: int) -> list[Row]:
    """The first lines, each taken for a document."""
    columns = (path.read_text(encoding="utf-8").splitlines() for path in (texts, references))
    pairs = list(zip(*columns, strict=True))[:count]
    return [Row(number, text, text, reference) for number, (text, reference) in enumerate(pairs)]


def improve(
    rows: Sequence[Row], memory: Sequence[Row], source: str, target: str, translate: Translate
) -> list[str]:
    rewriter = learn_from_memory([(row.text, row.rewrite) for row in memory], source)
    improver = Improver(language=source, target=target, translate=translate, rewriter=rewriter)
    return [each.translation for each in improver.improve([row.text for row in rows])]


def report(rows: Sequence[Row], systems: dict[str, list[str]], language: str) -> None:
    """Each system against the first, with 95% intervals from resampling whole documents."""
    ter, overlap = Ter(language), Chrf(language)
    references = [[row.reference] for row in rows]
    originals = next(iter(systems.values()))
    baseline = list(map(ter.statistics, originals, references))
    print(f"{len(rows)} sentences, {ter.signature}")
    for name, outputs in systems.items():
        scores = list(map(ter.statistics, outputs, references))
        documents = defaultdict(list)
        for row, new, old in zip(rows, scores, baseline, strict=True):
            documents[row.document].append(
                [100 * (new.edits - old.edits), new.reference_length, new.score - old.score, 1]
            )
        sums = np.array([np.sum(each, axis=0) for each in documents.values()])
        corpus, mean = (
            "{value:+.2f} [{low:+.2f}, {high:+.2f}]".format_map(
                estimate(columns, lambda totals: totals[0] / totals[1], seed=0)
            )
            for columns in (sums[:, :2], sums[:, 2:])
        )
        counts = np.sum(list(map(overlap.statistics, outputs, references)), axis=0)
        print(
            f"  {name:<16} corpus TER {TerMetric(language).corpus_score(scores):.2f} {corpus}"
            f"  mean sentence TER {np.mean([each.score for each in scores]):.2f} {mean}"
            f"  chrF {overlap.score(counts):.2f}"
            f"  differ {sum(map(str.__ne__, outputs, originals))}",
            flush=True,
        )


def load_engine(engine: str, source: str, target: str) -> Translate:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "errpara.settings")
    django.setup()
    from errpara.campaigns.translation_cache import CachedTranslator
    from errpara.cli.base import prepare_database

    prepare_database()
    return CachedTranslator.load(engine, source, target).translate


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the gain from a memory of rewrites.")
    parser.add_argument("rewrites", type=Path, nargs="?")
    parser.add_argument("--split", choices=SPLITS, default="held-out")
    parser.add_argument("--clean", type=Path, nargs=2, metavar=("FILE", "REFERENCE"))
    parser.add_argument("--clean-lines", type=int, default=300)
    parser.add_argument("--engine", default="t5")
    parser.add_argument("--source", default="en")
    parser.add_argument("--target", default="de")
    options = parser.parse_args()
    pair = options.source, options.target
    translate = load_engine(options.engine, *pair)
    everything = read_rows(options.rewrites) if options.rewrites else []

    rows: list[Row] = []
    systems: dict[str, list[str]] = defaultdict(list)
    for fold in SPLITS[options.split]:
        part = [row for row in everything if row.document % FOLDS == fold]
        memory = [row for row in everything if row.document % FOLDS != fold]
        half = [row for row in memory if row.document // FOLDS % 2]
        rows += part
        systems["original"] += translate([row.text for row in part])
        systems["starter alone"] += improve(part, [], *pair, translate)
        systems["half the memory"] += improve(part, half, *pair, translate)
        systems["memory"] += improve(part, memory, *pair, translate)
        systems["a person"] += translate([row.rewrite for row in part])
    if rows:
        report(rows, systems, options.target)

    if options.clean:
        rows = read_clean(options.clean[0], options.clean[1], options.clean_lines)
        systems = {
            "original": translate([row.text for row in rows]),
            "starter alone": improve(rows, [], *pair, translate),
            "memory": improve(rows, everything, *pair, translate),
        }
        report(rows, systems, options.target)


if __name__ == "__main__":
    main()
