"""How much of the exhaustive oracle's gain does the lattice search keep, and at what cost?

    python -m benchmarks.lattice --target es --engine apertium --parallel en.txt es.txt
    python -m benchmarks.lattice --target de --engine t5 --rewrites rewrites.jsonl

With `--parallel`, the spans are the rule's, from a round trip with Apertium through Spanish. With
`--rewrites`, they are a person's edits, which also give each its first paraphrase. Apertium's
pivots and then WordNet bring a span up to `--paraphrases`. Every combination is translated.
"""

import argparse
import json
import math
import random
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.translations import Cache, read_lines
from errpara.nlp.detectors.rule import RuleDetector
from errpara.nlp.paraphrasers import make_paraphraser
from errpara.nlp.paraphrasers.base import Place, Translate, select
from evaluation.spans.lattice import Combination, first_variants, next_variants
from evaluation.spans.variants import build_variants, rewrite
from evaluation.statistics import bootstrap
from evaluation.ter import Ter
from evaluation.text import wordnet
from evaluation.text.dictionary import ENGLISH_STOP_WORDS
from evaluation.text.ranges import Range
from evaluation.text.tokens import is_word, tokenize

PIVOTS = ("es", "ca")
MIN_SPANS = 3
# NTREX comes without its document ids, so a run of lines stands in for a document.
LINES_PER_DOCUMENT = 50
SIZES = ((1, 15), (16, 47), (48, 127), (128, math.inf))


class Lattice(NamedTuple):
    document: int
    text: str
    reference: str
    paraphrases: dict[Range, list[str]]


class Result(NamedTuple):
    """Gains are in TER's edits, and no count includes the original."""

    combinations: int
    translated: int
    rounds: int
    best_gain: float
    found_gain: float
    alone_gain: float
    random_gain: float
    reference_length: float


def rule_spans(texts: list[str], cache: Cache, min_run: int) -> list[list[Range]]:
    abroad = cache.load("apertium", "en", "es")(texts)
    back = cache.load("apertium", "es", "en")(abroad)
    rule = RuleDetector(language="en", parser="chunks", phrases=None, min_run=min_run, max_tokens=7)
    return [detection.spans for detection in rule.detect(texts, back)]


def from_parallel(source: Path, reference: Path, cache: Cache) -> Iterator[Lattice]:
    texts = read_lines(source)
    # With the rule's usual run of two errors, few sentences have three spans.
    rows = zip(texts, read_lines(reference), rule_spans(texts, cache, min_run=1), strict=True)
    for line, (text, translation, spans) in enumerate(rows):
        yield Lattice(line // LINES_PER_DOCUMENT, text, translation, {span: [] for span in spans})


def from_rewrites(path: Path) -> Iterator[Lattice]:
    for row in map(json.loads, read_lines(path)):
        text = row["text"]
        edits = {Range(a, b): [new] for a, b, new in row["edits"] if is_word(text[a:b])}
        yield Lattice(row["document"], text, row["reference"].strip(), edits)


def synonym_swaps(span: str) -> Iterator[str]:
    for word, start, end in tokenize(span):
        if word.islower() and word not in ENGLISH_STOP_WORDS:
            yield from (span[:start] + new + span[end:] for new in wordnet.synonyms(word)[:2])


def add_paraphrases(lattices: list[Lattice], cache: Cache, most: int) -> None:
    places: list[Place] = [(each.text, span) for each in lattices for span in each.paraphrases]
    make = partial(make_paraphraser, language="en", engine="apertium", load=cache.load)
    pivoted = [make(f"pivot:{pivot}").paraphrase(places) for pivot in PIVOTS]
    lists = (texts for each in lattices for texts in each.paraphrases.values())
    for (text, span), texts, *found in zip(places, lists, *pivoted, strict=True):
        swaps = select((text, span), synonym_swaps(text[span.start : span.end]), "en", strict=True)
        offered = [*texts, *(new for each in found for new in each), *swaps]
        texts[:] = list(dict.fromkeys(offered))[:most]


def every_text(lattice: Lattice) -> list[str]:
    """The original, then each variant."""
    _, text, _, paraphrases = lattice
    every = build_variants(text, paraphrases, keep_own_words=True, cap=size(lattice), seed=0)
    return [text, *(variant.text for variant in every.kept)]


def measure(lattice: Lattice, translate: Translate, ter: Ter) -> Result:
    _, text, reference, paraphrases = lattice
    texts = every_text(lattice)
    scores = [ter.statistics(output, [reference]) for output in translate(texts)]
    edits = {each: score.edits for each, score in zip(texts, scores, strict=True)}

    def gain(tried: Sequence[str]) -> float:
        return edits[text] - min(edits[each] for each in (text, *tried))

    costs: dict[Combination, float] = {(): edits[text]}
    rounds = 0
    while wanted := next_variants(text, paraphrases, costs):
        costs |= {variant.replacements: edits[variant.text] for variant in wanted}
        rounds += 1
    return Result(
        combinations=len(texts) - 1,
        translated=len(costs) - 1,
        rounds=rounds,
        best_gain=gain(texts),
        found_gain=gain([rewrite(text, combination) for combination in costs]),
        alone_gain=gain([variant.text for variant in first_variants(text, paraphrases)]),
        random_gain=gain(random.Random(text).sample(texts[1:], len(costs) - 1)),
        reference_length=scores[0].reference_length,
    )


def size(lattice: Lattice) -> int:
    return math.prod(len(texts) + 1 for texts in lattice.paraphrases.values()) - 1


def has_enough_spans(lattice: Lattice) -> bool:
    return sum(map(bool, lattice.paraphrases.values())) >= MIN_SPANS


def report(label: str, results: list[Result]) -> None:
    total = Result(*map(sum, zip(*results, strict=True))) if results else None
    if not total or not total.best_gain:
        print(f"{label}: {len(results)} sentences, nothing to gain")
        return
    gains = [(each.found_gain, each.best_gain) for each in results]
    kept = bootstrap.estimate(gains, lambda sums: sums[0] / sums[1] if sums[1] else 1, seed=0)
    shares = [each.translated / each.combinations for each in results]
    print(
        f"{label}: {len(results)} sentences, oracle "
        f"{-100 * total.best_gain / total.reference_length:.1f} TER; "
        f"gain kept {kept['value']:.1%} ({kept['low']:.1%} to {kept['high']:.1%}), "
        f"first round {total.alone_gain / total.best_gain:.1%}, "
        f"as many at random {total.random_gain / total.best_gain:.1%}; "
        f"translated {total.translated} of {total.combinations} "
        f"({total.translated / total.combinations:.1%}, "
        f"mean of sentences {sum(shares) / len(shares):.1%}) "
        f"in {total.rounds / len(results):.1f} rounds"
    )


def choose_lattices(options: argparse.Namespace, cache: Cache) -> list[Lattice]:
    if options.rewrites:
        read = list(from_rewrites(options.rewrites))
    else:
        read = list(from_parallel(options.parallel[0], options.parallel[1], cache))
    half = set(sorted({each.document for each in read})[options.split == "test" :: 2])
    lattices = [e for e in read if e.document in half and len(e.paraphrases) >= MIN_SPANS]
    add_paraphrases(lattices, cache, options.paraphrases)
    lattices = list(filter(has_enough_spans, lattices))
    small = [each for each in lattices if size(each) <= options.largest]
    print(f"{len(lattices)} lattices, of which {len(lattices) - len(small)} are too large")
    small.sort(key=lambda each: random.Random(each.text).random())
    return small[: options.sentences]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="The lattice search against every combination.")
    data = parser.add_mutually_exclusive_group(required=True)
    data.add_argument("--parallel", nargs=2, type=Path, metavar=("ENGLISH", "REFERENCE"))
    data.add_argument("--rewrites", type=Path, help="RoCS-MT's edits, as JSON Lines")
    parser.add_argument("--target", required=True, help="the references' language")
    parser.add_argument("--engine", default="t5")
    parser.add_argument("--split", choices=("tune", "test"), default="test")
    parser.add_argument("--paraphrases", type=int, default=3, help="the most for a span")
    parser.add_argument("--largest", type=int, default=256, help="skip larger lattices")
    parser.add_argument("--sentences", type=int, help="take a sample of this size")
    parser.add_argument("--cache", type=Path, help="a file that keeps translations between runs")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    cache = Cache(options.cache)
    lattices = choose_lattices(options, cache)
    translate = cache.load(options.engine, "en", options.target)
    translate([text for each in lattices for text in every_text(each)])  # in large batches
    results = [measure(each, translate, Ter(options.target)) for each in lattices]
    report("all", results)
    for low, high in SIZES:
        fitting = [each for each in results if low <= each.combinations <= high]
        report(f"{low} to {high} combinations", fitting)


if __name__ == "__main__":
    main()
