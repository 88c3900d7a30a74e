"""What the rules that `errpara improve` learns from references gain."""

import json
import random
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import regex

from benchmarks.data import Cache, read_lines
from benchmarks.results import compare
from errpara.improving.choice import Choice, choose_rewrites
from errpara.improving.improver import Improver
from errpara.improving.judge import Judge
from errpara.improving.lessons import Example, learn
from errpara.improving.rules import Rule, candidate_rules
from errpara.improving.vocabulary import Vocabulary
from errpara.nlp.paraphrasers.base import Translate
from evaluation.spans.variants import Replacement, rewrite
from evaluation.text import wordnet
from evaluation.text.dictionary import ENGLISH_STOP_WORDS
from evaluation.text.ranges import overlap
from evaluation.text.tokens import tokenize

BLOCKS = 6
SWAPS = 2


def rules(
    english: Path,
    translations: Path,
    *,
    target: str = "es",
    swaps: bool = False,
    changes: Path | None = None,
) -> None:
    """Score `improve` with Apertium, when it learns only from other sentences' references.

    The files are line-aligned and in document order. Each of six contiguous blocks is rewritten
    with what the others taught. The halves are also reported apart, as the rules were written on
    NTREX's first half. --swaps also has the judge choose among WordNet synonyms. --changes writes
    each sentence's changes, as JSON lines.
    """
    texts, references = read_lines(english), read_lines(translations)
    examples = [Example(text, [each]) for text, each in zip(texts, references, strict=True)]
    translate = Cache().load("apertium", "en", target)
    choices, unjudged = cross_fit(examples, translate, target)
    if changes:
        rows = (
            {"text": text, "chosen": choice.chosen, "changes": choice.changes}
            for text, choice in zip(texts, choices, strict=True)
        )
        changes.write_text("".join(json.dumps(row) + "\n" for row in rows))
    every_rule = candidate_rules(references, "en")
    sources = {
        "original": texts,
        "improve": [each.chosen for each in choices],
        "helpful rules, no judge": unjudged,
        "every rule, nothing learned": [apply_all(text, every_rule) for text in texts],
    }
    if swaps:
        sources |= among_swaps(examples, translate, target)
    systems = {name: translate(each) for name, each in sources.items()}
    report(references, systems, target)
    print("Without punctuation:")
    bare = {name: without_punctuation(systems[name]) for name in ("original", "improve")}
    report(without_punctuation(references), bare, target)


def cross_fit(
    examples: list[Example], translate: Translate, target: str
) -> tuple[list[Choice], list[str]]:
    """The choices of `improve`, and the texts with every helpful rule applied and no judge."""
    choices, unjudged = [], []
    for block in np.array_split(np.arange(len(examples)), BLOCKS):
        texts = [examples[at].text for at in block]
        others = [example for example in examples if example.text not in texts]
        lessons = learn(others, source="en", target=target, translate=translate)
        improver = Improver(language="en", target=target, translate=translate, lessons=lessons)
        choices += improver.improve(texts)
        unjudged += [apply_all(text, lessons.rules) for text in texts]
    return choices, unjudged


def apply_all(text: str, rules: Iterable[Rule]) -> str:
    made: list[Replacement] = []
    for rule in rules:
        found = rule.replacements(text)
        if not any(overlap(new, old) for new in found for old in made):
            made += found
    return rewrite(text, made)


def among_swaps(examples: list[Example], translate: Translate, target: str) -> dict[str, list[str]]:
    """The judge's choices and random ones, among variants that are mostly bad."""
    dice = random.Random(0)
    rows = [(text, [rewrite(text, [each]) for each in _swaps(text, dice)]) for text, _ in examples]
    judge = Judge(language="en", target=target, vocabulary=Vocabulary(examples))
    choices = choose_rewrites(rows, judge=judge, translate=translate)
    return {
        "synonym swaps: the judge": [each.chosen for each in choices],
        "synonym swaps: a random one": [dice.choice(some or [text]) for text, some in rows],
    }


def _swaps(text: str, dice: random.Random) -> list[Replacement]:
    swaps = [
        Replacement(start, end, synonym)
        for word, start, end in tokenize(text)
        if word not in ENGLISH_STOP_WORDS
        for synonym in wordnet.synonyms(word)[:2]
    ]
    return dice.sample(swaps, min(SWAPS, len(swaps)))


def report(references: list[str], systems: dict[str, list[str]], target: str) -> None:
    """Compare the systems on all sentences and on each half. Each sentence is resampled alone."""
    rows = [{"document": number, "reference": each} for number, each in enumerate(references)]
    middle = (len(rows) + 1) // 2
    parts = {"All": slice(None), "First half": slice(middle), "Second half": slice(middle, None)}
    for title, part in parts.items():
        print(title, end=": ")
        compare(rows[part], {name: outputs[part] for name, outputs in systems.items()}, target)


def without_punctuation(texts: list[str]) -> list[str]:
    return [regex.sub(r"\p{P}", " ", text) for text in texts]
