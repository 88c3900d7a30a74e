"""What does the fully automatic loop gain, learning only from other sentences' references?

    python -m benchmarks.automatic SOURCE REFERENCE [--source en] [--target es]
        [--changes FILE] [--swaps]

The files are line-aligned and in document order. Each of the contiguous blocks is rewritten with
what the others taught. The halves are also reported apart, as the rules were written on NTREX's
first half.
"""

import argparse
import json
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import regex

from errpara.engines.apertium import Apertium
from errpara.improving.choice import Choice, choose_rewrites
from errpara.improving.improver import Improver
from errpara.improving.judge import Judge
from errpara.improving.lessons import Example, learn
from errpara.improving.rules import Rule, candidate_rules
from errpara.improving.vocabulary import Vocabulary
from evaluation.metrics.overlap import Chrf
from evaluation.spans.variants import Replacement, rewrite
from evaluation.statistics import bootstrap
from evaluation.ter import Ter
from evaluation.text import wordnet
from evaluation.text.dictionary import ENGLISH_STOP_WORDS
from evaluation.text.ranges import overlap
from evaluation.text.tokens import tokenize

BLOCKS = 6
SEED = 0
SWAPS = 2


class Engine:
    """Apertium, asked for no text twice."""

    def __init__(self, source: str, target: str) -> None:
        self.pair = source, target
        self.known: dict[str, str] = {}

    def __call__(self, texts: Sequence[str]) -> list[str]:
        if new := [text for text in dict.fromkeys(texts) if text not in self.known]:
            self.known.update(zip(new, Apertium().translate(new, *self.pair), strict=True))
        return [self.known[text] for text in texts]


def apply_all(text: str, rules: Iterable[Rule]) -> str:
    made: list[Replacement] = []
    for rule in rules:
        found = rule.replacements(text)
        if not any(overlap(new, old) for new in found for old in made):
            made += found
    return rewrite(text, made)


def cross_fit(examples: list[Example], engine: Engine) -> tuple[list[Choice], list[str]]:
    """The loop's choices, and the texts with every helpful rule applied and no judge."""
    source, target = engine.pair
    choices, unjudged = [], []
    for block in np.array_split(np.arange(len(examples)), BLOCKS):
        texts = [examples[at].text for at in block]
        others = [example for example in examples if example.text not in texts]
        lessons = learn(others, source=source, target=target, translate=engine)
        improver = Improver(language=source, target=target, translate=engine, lessons=lessons)
        choices += improver.improve(texts)
        unjudged += [apply_all(text, lessons.rules) for text in texts]
    return choices, unjudged


def controls(examples: list[Example], engine: Engine) -> dict[str, list[str]]:
    """Choices among each sentence's one-rule variants that involve no learning."""
    source, target = engine.pair
    rules = candidate_rules([example.references[0] for example in examples], source)
    variants = [
        sorted({apply_all(text, [rule]) for rule in rules} - {text}) for text, _ in examples
    ]
    engine([text for text, _ in examples] + [variant for each in variants for variant in each])
    ter, generator = Ter(target), random.Random(SEED)
    drawn, best = [], []
    for (text, references), each in zip(examples, variants, strict=True):
        drawn.append(generator.choice(each or [text]))
        edits = {new: ter.statistics(engine([new])[0], references).edits for new in [text, *each]}
        best.append(min(edits, key=edits.__getitem__))
    return {
        "every rule, nothing learned": [apply_all(text, rules) for text, _ in examples],
        "a random one-rule variant": drawn,
        "oracle one-rule variant": best,
    }


def among_swaps(examples: list[Example], engine: Engine) -> dict[str, list[str]]:
    """The judge by itself, on variants that are mostly bad."""
    (source, target), generator = engine.pair, random.Random(SEED)
    rows = [
        (text, [rewrite(text, [each]) for each in _swaps(text, generator)]) for text, _ in examples
    ]
    judge = Judge(language=source, target=target, vocabulary=Vocabulary(examples))
    choices, ter, best = choose_rewrites(rows, judge=judge, translate=engine), Ter(target), []
    for (text, variants), (_, references) in zip(rows, examples, strict=True):
        edits = {
            new: ter.statistics(engine([new])[0], references).edits for new in [text, *variants]
        }
        best.append(min(edits, key=edits.__getitem__))
    return {
        "synonym swaps: the judge": [each.chosen for each in choices],
        "synonym swaps: a random one": [generator.choice(some or [text]) for text, some in rows],
        "synonym swaps: oracle": best,
    }


def _swaps(text: str, generator: random.Random) -> list[Replacement]:
    swaps = [
        Replacement(start, end, synonym)
        for word, start, end in tokenize(text)
        if word not in ENGLISH_STOP_WORDS
        for synonym in wordnet.synonyms(word)[:2]
    ]
    return generator.sample(swaps, min(SWAPS, len(swaps)))


def compare(before: list[str], after: list[str], references: list[str], target: str) -> str:
    ter, characters = Ter(target), Chrf(target)
    pairs = [list(zip(outputs, references, strict=True)) for outputs in (before, after)]
    old, new = (np.array([ter.statistics(h, [r]) for h, r in each]) for each in pairs)
    chrfs = [
        characters.score(np.sum([characters.statistics(h, [r]) for h, r in each], axis=0))
        for each in pairs
    ]
    extra = new[:, 0] - old[:, 0]
    change = bootstrap.estimate(np.column_stack([extra, old[:, 1]]), _percent, seed=SEED)
    return (
        f"TER {_percent(old.sum(axis=0)):.2f} {change['value']:+.2f} "
        f"[{change['low']:+.2f}, {change['high']:+.2f}] "
        f"p {bootstrap.paired_p(old, new, _percent, seed=SEED):.3f}  "
        f"chrF {chrfs[0]:.2f} {chrfs[1] - chrfs[0]:+.2f}  "
        f"{(extra < 0).sum()} better, {(extra > 0).sum()} worse"
    )


def report(systems: dict[str, list[str]], examples: list[Example], engine: Engine) -> None:
    before = engine([example.text for example in examples])
    references = [example.references[0] for example in examples]
    half, target = (len(examples) + 1) // 2, engine.pair[1]
    parts = {"all": slice(None), "first half": slice(half), "second half": slice(half, None)}
    engine([text for texts in systems.values() for text in texts])
    for title, part in parts.items():
        print(f"{title}, {len(before[part])} sentences")
        for name, texts in systems.items():
            columns = before[part], engine(texts[part]), references[part]
            print(f"  {name:36}{compare(*columns, target)}")
            if name == "the loop":
                first, second, third = map(_without_punctuation, columns)
                print(
                    f"  {'  scored without punctuation':36}{compare(first, second, third, target)}"
                )


def _percent(totals: bootstrap.Totals) -> float:
    return float(100 * totals[0] / totals[1])


def _without_punctuation(texts: list[str]) -> list[str]:
    return [regex.sub(r"\p{P}", " ", text) for text in texts]


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the automatic loop with Apertium.")
    parser.add_argument("texts", type=Path)
    parser.add_argument("references", type=Path)
    parser.add_argument("--source", default="en")
    parser.add_argument("--target", default="es")
    parser.add_argument("--changes", type=Path, help="write each sentence's changes, as JSON lines")
    parser.add_argument("--swaps", action="store_true", help="also choose among WordNet synonyms")
    options = parser.parse_args()
    texts, references = (
        path.read_text(encoding="utf-8").splitlines()
        for path in (options.texts, options.references)
    )
    examples = [Example(text, [each]) for text, each in zip(texts, references, strict=True)]
    engine = Engine(options.source, options.target)

    choices, unjudged = cross_fit(examples, engine)
    changes, chosen = [each.changes for each in choices], [each.chosen for each in choices]
    print(f"{len(engine.known) / len(texts):.2f} translations a sentence, the original included")
    print(f"{sum(map(bool, changes))} sentences changed")
    for why, count in Counter(
        why for each in changes for why in {c.why for c in each}
    ).most_common():
        print(f"  {count:4} {why}")
    if options.changes:
        rows = (
            {"text": text, "chosen": new, "changes": each}
            for text, new, each in zip(texts, chosen, changes, strict=True)
        )
        options.changes.write_text("".join(json.dumps(row) + "\n" for row in rows))
    systems = {"the loop": chosen, "helpful rules, no judge": unjudged}
    systems |= controls(examples, engine)
    if options.swaps:
        systems |= among_swaps(examples, engine)
    report(systems, examples, engine)


if __name__ == "__main__":
    main()
