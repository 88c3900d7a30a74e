"""How well the metrics agree with their originals, and what screening flags."""

import sys
import time
from collections import Counter
from pathlib import Path

from sacrebleu.metrics.ter import TER

from benchmarks.data import read_lines, read_rows
from benchmarks.results import print_table, share
from benchmarks.timing import race
from evaluation.edit_distance.alignment import Edit
from evaluation.metrics.edit_rates import TerMetric
from evaluation.ter import Ter, TerStatistics
from evaluation.terp import Terp
from evaluation.text.screening import FLAGS, screening_flags

TOLERANCE = 0.01
LETTERS = {
    Edit.MATCH: "M",
    Edit.STEM: "T",
    Edit.SYNONYM: "Y",
    Edit.PARAPHRASE: "P",
    Edit.SUBSTITUTION: "S",
    Edit.DELETION: "D",
    Edit.INSERTION: "I",
}


def ter(hypotheses: Path, references: Path, *, lang: str) -> None:
    """Check TER against sacrebleu on every line, and time both. Each scores each pair once."""
    outputs, wanted = read_lines(hypotheses), [[line] for line in read_lines(references)]
    if len(outputs) != len(wanted):
        sys.exit(f"The files have {len(outputs)} and {len(wanted)} lines.")
    metric = Ter(lang)
    peer = TER(normalized=metric.by_character, asian_support=metric.by_character)
    metric.statistics("load the kernel " * 50, ["before the clock starts " * 50])
    ours, theirs = race(
        {
            "errpara": lambda: list(map(metric.statistics, outputs, wanted)),
            "sacrebleu": lambda: list(map(peer.sentence_score, outputs, wanted)),
        }
    )
    expected = [TerStatistics(score.num_edits, score.ref_length) for score in theirs.result]
    equal = sum(a == b for a, b in zip(ours.result, expected, strict=True))
    print(f"{len(outputs) / ours.cpu:,.0f} pairs a CPU second")
    print(f"TER {TerMetric(lang).corpus_score(ours.result):.2f} ({metric.signature})")
    print(f"Equal: {share(equal, len(outputs))}")
    if equal < len(outputs):
        sys.exit(1)


def terp(alignments: Path) -> None:
    """Count how often TERp agrees with the original Java program.

    Each JSON line has the tokenised English `reference` and `hypothesis`, and the original's
    `cost`, number of `shifts` and `edits`, a letter for each column.
    """
    rows, metric = read_rows(alignments), Terp("en", tokenized=True)
    metric.align("load the kernel and WordNet", "before the clock starts")
    start = time.process_time()
    found = [metric.align(row["reference"], row["hypothesis"]) for row in rows]
    print(f"{len(rows) / (time.process_time() - start):,.0f} pairs a CPU second")

    same_cost, same_edits = [], []
    for row, ours in zip(rows, found, strict=True):
        edits = "".join(LETTERS[column.edit] for column in ours.columns)
        same_cost.append(abs(ours.cost - row["cost"]) <= TOLERANCE)
        same_edits.append((edits, ours.shifts) == (row["edits"], row["shifts"]))
    agreed = {
        f"Cost within {TOLERANCE}": same_cost,
        "On odd lines": same_cost[::2],
        "On even lines": same_cost[1::2],
        "Same edits and shifts": same_edits,
    }
    print_table([{name: share(sum(each), len(each)) for name, each in agreed.items()}])


def screening(file: Path, *, lang: str) -> None:
    """Count the lines that get each screening flag.

    On clean text in that language, the shares bound the false alarms. On text in another language,
    the share of "wrong language" is the catch rate.
    """
    lines = list(filter(None, read_lines(file)))
    counts = Counter(flag for line in lines for flag in screening_flags(line, lang))
    print_table({"Flag": flag, "Lines": share(counts[flag], len(lines))} for flag in FLAGS)
