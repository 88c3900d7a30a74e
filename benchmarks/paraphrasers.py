"""What the meaning filter lets through, and what a pivot gives.

    python -m benchmarks.paraphrasers en.txt rewrites.jsonl [--pivot es] [--engine apertium]

People's edits in RoCS-MT should pass. Corruptions planted in runs of four words of the English
file should not. `--show` prints pivot paraphrases to label, each with the filter's verdict last.
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.lattice import from_rewrites, rule_spans
from benchmarks.translations import Cache, read_lines
from errpara.nlp.paraphrasers.base import fit, wording
from errpara.nlp.paraphrasers.pivot import PivotParaphraser
from evaluation.meaning import antonyms, why_unsafe
from evaluation.text.dictionary import ENGLISH_STOP_WORDS
from evaluation.text.ranges import Range

RUN = 4
AUXILIARIES = {"is", "was", "are", "were", "has", "have", "will", "would", "could"}

Pair = tuple[str, str]


def human_edits(path: Path) -> list[Pair]:
    """Those that change more than case and punctuation."""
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


def report(label: str, pairs: Sequence[Pair]) -> None:
    for strict in (False, True) if pairs else ():
        reasons = Counter(why_unsafe(*pair, "en", strict=strict) for pair in pairs)
        passed = reasons.pop("", 0) / len(pairs)
        mode = "strict" if strict else "usual"
        print(f"{label}, {mode}: {passed:.1%} of {len(pairs)} pass; {reasons.most_common(3)}")


def report_pivot(texts: list[str], options: argparse.Namespace) -> None:
    cache = Cache(options.cache)
    spans = rule_spans(texts, cache, min_run=2)
    places = [(text, span) for text, each in zip(texts, spans, strict=True) for span in each]
    pivot = PivotParaphraser("en", options.pivot, options.engine, cache.load)
    served = sum(map(bool, pivot.paraphrase(places)))
    print(f"{served} of the rule's {len(places)} spans get a paraphrase")
    found = [
        (text[:start], text[start:end], new, text[end:])
        for (text, (start, end)), suggestions in zip(places, pivot.suggest(places), strict=True)
        for new in sorted(
            {fit((text, Range(start, end)), each, may_lower=True) for each in suggestions}
        )
        if wording(new) != wording(text[start:end])
    ]
    report("pivot", [(old, new) for _, old, new, _ in found])
    random.Random(0).shuffle(found)
    for before, old, new, after in found[: options.show]:
        verdict = why_unsafe(old, new, "en", strict=True) or "PASSES"
        print(f"{before[-30:]}[{old} → {new}]{after[:30]}\t{verdict}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the meaning filter and a pivot.")
    parser.add_argument("english", type=Path, help="clean text, one sentence a line")
    parser.add_argument("rewrites", type=Path, help="RoCS-MT's edits, as JSON Lines")
    parser.add_argument("--pivot", default="es")
    parser.add_argument("--engine", default="apertium")
    parser.add_argument("--show", type=int, default=0, help="print this many paraphrases")
    parser.add_argument("--cache", type=Path, help="a file that keeps translations between runs")
    options = parser.parse_args()
    texts = read_lines(options.english)
    report("human edits", human_edits(options.rewrites))
    for kind, pairs in sorted(planted(texts).items()):
        report(kind, pairs)
    report_pivot(texts, options)


if __name__ == "__main__":
    main()
