"""How well a detector's spans match the source words that post-editors blamed, in MLQE-PE.

    python -m benchmarks.detection PREFIX [--detector NAME ...] [--pair ro-en] [--share S]

PREFIX.src, PREFIX.mt and PREFIX.source_tags are MLQE-PE's files for that pair. PREFIX.back,
a back-translation, is read if it exists. So is PREFIX.pe, the post-edits, which should get fewer
spans. Spans come from `errpara spans`, as a user would get them.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from evaluation.spans.proposals import count_words
from evaluation.text.ranges import Range
from evaluation.text.tokens import split_at_spaces

RESAMPLES = 1000

Spans = list[list[Range]]


def lines(path: str | Path) -> list[str]:
    return Path(path).read_text(encoding="utf-8").removesuffix("\n").split("\n")


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--detector", nargs="+", default=["learned", "random", "rule"])
    parser.add_argument("--share", default="0.2")
    parser.add_argument("--parser", default="")
    parser.add_argument("--pair", default="en-de")


def find_spans(file: str | Path, detector: str, options: argparse.Namespace, *more: str) -> Spans:
    source, target = options.pair.split("-")
    command = [sys.executable, "-m", "errpara", "spans", str(file), "--detector", detector, *more]
    command += ["--source-lang", source, "--target-lang", target, "--engine", "t5"]
    command += ["--parser", options.parser or ("chunks" if source == "en" else "phrases")]
    command += [] if detector == "rule" else ["--share", options.share]
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    rows = map(json.loads, output.splitlines())
    return [[Range(span["start"], span["end"]) for span in row["spans"]] for row in rows]


def share_of_words(texts: Sequence[str], spans: Spans) -> float:
    pairs = zip(texts, spans, strict=True)
    inside = sum(count_words(text[start:end]) for text, found in pairs for start, end in found)
    return inside / sum(map(count_words, texts))


def mcc(counts: NDArray[np.int_]) -> float:
    """From how many tokens are sound and passed, sound and flagged, BAD and passed, and caught."""
    passed, alarms, missed, caught = counts.astype(float)
    product = (caught + alarms) * (caught + missed) * (passed + alarms) * (passed + missed)
    return float((caught * passed - alarms * missed) / np.sqrt(product)) if product else 0.0


def judge(texts: Sequence[str], tags: Sequence[str], spans: Spans) -> str:
    """Every tagged token counts, punctuation too. It is flagged if a span touches it."""
    counts = np.zeros((len(texts), 4), dtype=int)
    for row, text, line, found in zip(counts, texts, tags, spans, strict=True):
        for token, tag in zip(split_at_spaces(text), line.split(), strict=True):
            flagged = any(start < token.end and token.start < end for start, end in found)
            row[2 * (tag == "BAD") + flagged] += 1
    draws = np.random.default_rng(1).integers(len(texts), size=(RESAMPLES, len(texts)))
    low, high = np.percentile([mcc(counts[draw].sum(axis=0)) for draw in draws], [2.5, 97.5])
    _, alarms, missed, caught = total = counts.sum(axis=0)
    return (
        f"MCC {mcc(total):.3f} ({low:.3f} to {high:.3f}), "
        f"precision {caught / max(caught + alarms, 1):.1%}, "
        f"recall {caught / max(caught + missed, 1):.1%}, "
        f"{share_of_words(texts, spans):.1%} of words in {sum(map(len, spans))} spans"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("prefix")
    add_options(parser)
    options = parser.parse_args()

    source, back = f"{options.prefix}.src", f"{options.prefix}.back"
    given = ["--translation", f"{options.prefix}.mt"]
    given += ["--back-translation", back] if Path(back).exists() else []
    texts, tags = lines(source), lines(f"{options.prefix}.source_tags")
    for detector in options.detector:
        spans = find_spans(source, detector, options, *given)
        print(f"{detector:8}", judge(texts, tags, spans), flush=True)
        if detector == "learned" and Path(edited := f"{options.prefix}.pe").exists():
            left = find_spans(source, detector, options, "--translation", edited)
            before, after = share_of_words(texts, spans), share_of_words(texts, left)
            print(f"{'':8} post-edits: {after:.1%} of words, {after / before:.2f} times as many")


if __name__ == "__main__":
    main()
