"""Which machine paraphrases pass the meaning filter, and how well their variants are searched."""

import math
import random
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.data import Cache, Half, half_of, read_lines, read_rows
from benchmarks.results import print_table, share
from errpara.nlp.detectors.rule import RuleDetector
from errpara.nlp.paraphrasers import make_paraphraser
from errpara.nlp.paraphrasers.base import Place, Translate, fit, select, wording
from errpara.nlp.paraphrasers.pivot import PivotParaphraser
from evaluation.meaning import antonyms, why_unsafe
from evaluation.spans.lattice import Combination, first_variants, next_variants
from evaluation.spans.variants import build_variants, rewrite
from evaluation.statistics import bootstrap
from evaluation.ter import Ter
from evaluation.text import wordnet
from evaluation.text.dictionary import ENGLISH_STOP_WORDS
from evaluation.text.ranges import Range
from evaluation.text.tokens import is_word, tokenize

RUN = 4
AUXILIARIES = {"is", "was", "are", "were", "has", "have", "will", "would", "could"}
PIVOTS = ("es", "ca")
MIN_SPANS, MOST_PARAPHRASES, MOST_COMBINATIONS = 3, 3, 256
# NTREX comes without its document ids, so a run of lines stands in for a document.
LINES_PER_DOCUMENT = 50
SIZES = ((1, MOST_COMBINATIONS), (1, 15), (16, 47), (48, 127), (128, MOST_COMBINATIONS))

Pair = tuple[str, str]


class Lattice(NamedTuple):
    document: int
    text: str
    reference: str
    paraphrases: dict[Range, list[str]]


class Result(NamedTuple):
    """One lattice's search. Gains are in TER's edits, and no count includes the original."""

    combinations: int
    translated: int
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
    for row in read_rows(path):
        text = row["text"]
        edits = {Range(a, b): [new] for a, b, new in row["edits"] if is_word(text[a:b])}
        yield Lattice(row["document"], text, row["reference"].strip(), edits)


def meaning(english: Path, rewrites: Path, *, show: int = 0, cache: Path | None = None) -> None:
    """Count what the meaning filter lets through, and what Apertium gives as a pivot.

    People's edits in REWRITES, which is RoCS-MT as JSON lines, should pass. Corruptions planted in
    runs of four words of ENGLISH should not. --show prints so many of the pivot's paraphrases to
    label, each with the filter's verdict last. --cache keeps translations between runs.
    """
    texts = read_lines(english)
    suggested = through_spanish(texts, Cache(cache))
    changes = {
        "people's edits": human_edits(rewrites),
        **dict(sorted(planted(texts).items())),
        "pivot": [(old, new) for _, old, new, _ in suggested],
    }
    print_table(
        {"Change": kind, "Usual": passing(pairs, False), "Strict": passing(pairs, True)}
        for kind, pairs in changes.items()
    )
    random.Random(0).shuffle(suggested)
    for before, old, new, after in suggested[:show]:
        verdict = why_unsafe(old, new, "en", strict=True) or "PASSES"
        print(f"{before[-30:]}[{old} → {new}]{after[:30]}\t{verdict}")


def passing(pairs: Sequence[Pair], strict: bool) -> str:
    return share(sum(not why_unsafe(*pair, "en", strict=strict) for pair in pairs), len(pairs))


def human_edits(path: Path) -> list[Pair]:
    """People's edits that change more than case and punctuation."""
    return [
        (lattice.text[start:end], new)
        for lattice in from_rewrites(path)
        for (start, end), [new] in lattice.paraphrases.items()
        if wording(new) != wording(lattice.text[start:end])
    ]


def is_plain_content(word: str) -> bool:
    return word.isalpha() and word.islower() and word not in ENGLISH_STOP_WORDS


def corruptions(word: str, other_word: str, other_name: str) -> Iterator[Pair]:
    """Each kind that applies to the word, and what the word becomes."""
    if word in AUXILIARIES:
        yield "negation added", f"{word} not"
    if word in ("not", "never"):
        yield "negation dropped", ""
    if word.isdecimal():
        yield "number changed", str(int(word) + 1)
    if word.istitle() and word.lower() not in ENGLISH_STOP_WORDS:
        yield "name swapped", other_name
    if is_plain_content(word):
        yield "word dropped", ""
        yield "word added", f"{other_word} {word}"
        yield "word swapped at random", other_word
        if opposites := antonyms(word):
            yield "antonym", min(opposites)


def planted(texts: list[str]) -> dict[str, list[Pair]]:
    dice = random.Random(0)
    inner = [word for text in texts for word in text.split()[1:] if word.isalpha()]
    others, names = list(filter(is_plain_content, inner)), list(filter(str.istitle, inner))
    pairs = defaultdict(list)
    for words in map(str.split, texts):
        for start in range(1, len(words) - RUN, RUN):
            run, at = words[start : start + RUN], dice.randrange(RUN)
            for kind, new in corruptions(run[at], dice.choice(others), dice.choice(names)):
                if new != run[at]:
                    changed = filter(None, [*run[:at], new, *run[at + 1 :]])
                    pairs[kind].append((" ".join(run), " ".join(changed)))
    return pairs


def through_spanish(texts: list[str], cache: Cache) -> list[tuple[str, str, str, str]]:
    """The pivot's suggestions for the rule's spans, each as the text before, old, new and after."""
    spans = rule_spans(texts, cache, min_run=2)
    places = [(text, span) for text, each in zip(texts, spans, strict=True) for span in each]
    pivot = PivotParaphraser("en", "es", "apertium", cache.load)
    served = sum(map(bool, pivot.paraphrase(places)))
    print(f"{served} of the rule's {len(places)} spans get a paraphrase")
    return [
        (text[:start], text[start:end], new, text[end:])
        for (text, (start, end)), suggestions in zip(places, pivot.suggest(places), strict=True)
        for new in sorted(
            {fit((text, Range(start, end)), each, may_lower=True) for each in suggestions}
        )
        if wording(new) != wording(text[start:end])
    ]


def search(
    *,
    target: str,
    engine: str = "t5",
    parallel: tuple[Path, Path] | None = None,
    rewrites: Path | None = None,
    half: Half = "report",
    sentences: int | None = None,
    cache: Path | None = None,
) -> None:
    """Find how much of the exhaustive oracle's gain the lattice search keeps, and at what cost.

    --parallel takes English and its reference, and the spans are the rule's, from a round trip with
    Apertium through Spanish. --rewrites takes RoCS-MT as JSON lines, and the spans are a person's
    edits, which also give each its first paraphrase. Apertium's pivots and then WordNet bring a
    span up to three. Every combination is translated, in a sample of --sentences.
    """
    known = Cache(cache)
    if parallel and not rewrites:
        read = list(from_parallel(*parallel, known))
    elif rewrites and not parallel:
        read = list(from_rewrites(rewrites))
    else:
        sys.exit("Give either --parallel or --rewrites.")
    lattices = choose_lattices(read, half, known)[:sentences]
    translate = known.load(engine, "en", target)
    translate([text for each in lattices for text in every_text(each)])  # in large batches
    results = [measure(each, translate, Ter(target)) for each in lattices]
    print_table(
        {"Combinations": f"{low} to {high}"} | summary(fitting)
        for low, high in SIZES
        if (fitting := [each for each in results if low <= each.combinations <= high])
        and any(each.best_gain for each in fitting)
    )


def choose_lattices(read: list[Lattice], half: Half, cache: Cache) -> list[Lattice]:
    """The half's lattices that have enough spans and are not too large, in a seeded order."""
    documents = set(half_of(sorted({each.document for each in read}), half))
    lattices = [e for e in read if e.document in documents and len(e.paraphrases) >= MIN_SPANS]
    add_paraphrases(lattices, cache)
    lattices = [e for e in lattices if sum(map(bool, e.paraphrases.values())) >= MIN_SPANS]
    small = [each for each in lattices if size(each) <= MOST_COMBINATIONS]
    print(f"{len(lattices)} lattices, of which {len(lattices) - len(small)} are too large")
    return sorted(small, key=lambda each: random.Random(each.text).random())


def add_paraphrases(lattices: list[Lattice], cache: Cache) -> None:
    places: list[Place] = [(each.text, span) for each in lattices for span in each.paraphrases]
    make = partial(make_paraphraser, language="en", engine="apertium", load=cache.load)
    pivoted = [make(f"pivot:{pivot}").paraphrase(places) for pivot in PIVOTS]
    lists = (texts for each in lattices for texts in each.paraphrases.values())
    for (text, span), texts, *found in zip(places, lists, *pivoted, strict=True):
        swaps = select((text, span), synonym_swaps(text[span.start : span.end]), "en", strict=True)
        offered = [*texts, *(new for each in found for new in each), *swaps]
        texts[:] = list(dict.fromkeys(offered))[:MOST_PARAPHRASES]


def synonym_swaps(span: str) -> Iterator[str]:
    for word, start, end in tokenize(span):
        if word.islower() and word not in ENGLISH_STOP_WORDS:
            yield from (span[:start] + new + span[end:] for new in wordnet.synonyms(word)[:2])


def size(lattice: Lattice) -> int:
    return math.prod(len(texts) + 1 for texts in lattice.paraphrases.values()) - 1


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
    while wanted := next_variants(text, paraphrases, costs):
        costs |= {variant.replacements: edits[variant.text] for variant in wanted}
    return Result(
        combinations=len(texts) - 1,
        translated=len(costs) - 1,
        best_gain=gain(texts),
        found_gain=gain([rewrite(text, combination) for combination in costs]),
        alone_gain=gain([variant.text for variant in first_variants(text, paraphrases)]),
        random_gain=gain(random.Random(text).sample(texts[1:], len(costs) - 1)),
        reference_length=scores[0].reference_length,
    )


def summary(results: list[Result]) -> dict[str, str]:
    total = Result(*map(sum, zip(*results, strict=True)))
    gains = [(each.found_gain, each.best_gain) for each in results]
    kept = bootstrap.estimate(gains, lambda sums: sums[0] / sums[1] if sums[1] else 1, seed=0)
    shares = [each.translated / each.combinations for each in results]
    return {
        "Sentences": str(len(results)),
        "Oracle's TER": f"{-100 * total.best_gain / total.reference_length:.1f}",
        "Translated": share(total.translated, total.combinations),
        "Mean of sentences": f"{sum(shares) / len(shares):.1%}",
        "Gain kept": "{value:.1%} ({low:.1%} to {high:.1%})".format_map(kept),
        "First round alone": f"{total.alone_gain / total.best_gain:.1%}",
        "As many at random": f"{total.random_gain / total.best_gain:.1%}",
    }
