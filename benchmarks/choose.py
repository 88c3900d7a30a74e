"""What does the judge gain among whole rewrites, and how long does it take beside the engine?

    python -m benchmarks.choose FILE [--half report|tune] [--cache FILE] [--vouched] [--careless]
        [--engine t5] [--target de]

FILE has JSON lines with English `text`, a `rewrite` or a list of `rewrites`, and a `reference` or
`references` by language, which only the scoring sees. Rewrites are unverified, as in
`errpara choose`, unless they are `--vouched` for, as a writer's are in a campaign. `--careless`
swaps each rewrite's longest word for an unrelated noun. With `--cache`, nothing is timed.

If the lines have a `label` for the translations `before` and `after` in a `language`, it counts the
labels of the rewrites that the judge takes.
"""

import argparse
import json
import random
import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from benchmarks.halves import Row, compare, parser_of_halves, read_half
from benchmarks.stopwatch import Stopwatch
from benchmarks.translations import Cache, read_lines
from errpara.engines.registry import get_translator
from errpara.improving.choice import Case, Choice, Edit, by_text, choose
from errpara.improving.judge import Judge, Trust
from errpara.nlp.protected_translation import translate_protected
from evaluation.spans.variants import Change

NOUNS = "table window banana river engine pencil garden mountain bottle carpet doctor island"


def main() -> None:
    parser = parser_of_halves(__doc__)
    parser.add_argument("--cache", type=Path, help="keeps translations between runs")
    parser.add_argument("--engine", default="t5")
    parser.add_argument("--target", default="de")
    parser.add_argument("--vouched", action="store_true")
    parser.add_argument("--careless", action="store_true")
    options = parser.parse_args()
    rows = [json.loads(line) for line in read_lines(options.file)]
    if "label" in rows[0]:
        texts = sorted({row["text"] for row in rows})[options.half == "report" :: 2]
        count_labels([row for row in rows if row["text"] in texts])
    else:
        score(read_half(options.file, options.half), options)


def count_labels(rows: list[Row]) -> None:
    taken: Counter[str] = Counter()
    for row in rows:
        known = {row["rewrite"]: row["after"], row["text"]: row["before"]}
        (choice,) = choose(
            [case(row["text"], [row["rewrite"]], Trust.VOUCHED_FOR)],
            judge=Judge(language="en", target=row["language"]),
            translate=lambda _, known=known: known,  # type: ignore[misc]
        )
        taken[row["label"]] += bool(choice.changes)
    for label, count in Counter(row["label"] for row in rows).most_common():
        print(f"{label}: takes {taken[label]} of {count} ({taken[label] / count:.0%})")


def score(rows: list[Row], options: argparse.Namespace) -> None:
    target, dice = options.target, random.Random(0)
    for row in rows:
        row["reference"] = row.get("reference") or row["references"].get(target)
        row["rewrites"] = [each.strip() for each in row.get("rewrites") or [row["rewrite"]]]
        if options.careless:
            row["rewrites"] = [spoil(each, dice) for each in row["rewrites"]]
    rows = [row for row in rows if row["reference"]]
    trust = Trust.VOUCHED_FOR if options.vouched else Trust.UNKNOWN
    cases = [case(row["text"].strip(), row["rewrites"], trust) for row in rows]
    translate = partial(
        translate_protected,
        translate=Cache(options.cache).load(options.engine, "en", target),
        keeps_markers_for=getattr(get_translator(options.engine), "keeps_markers_for", ()),
    )
    choices = judged(cases, translate, target, is_timed=not options.cache)
    systems = {
        "original": [each.original_translation for each in choices],
        "a random rewrite": translate([dice.choice(row["rewrites"]) for row in rows]),
        "choose": [each.translation for each in choices],
    }
    changes = compare(rows, systems, target)
    if (gain := changes["a random rewrite"]) < 0:
        print(f"choose keeps {changes['choose'] / gain:.1%} of a rewrite's gain in TER")
    right = [
        choice
        for choice, row in zip(choices, rows, strict=True)
        if choice.original_translation == row["reference"].strip()
    ]
    kept = sum(not each.changes for each in right)
    print(f"Of {len(right)} translations that equal the reference, {kept} stay")


def judged(
    cases: list[Case],
    translate: Callable[[Sequence[str]], list[str]],
    target: str,
    *,
    is_timed: bool,
) -> list[Choice]:
    judge, translating, judging = Judge(language="en", target=target), Stopwatch(), Stopwatch()
    judge.load()
    with translating.running():
        translate([each.text for each in cases])
        translate([edit.applied_to(each.text) for each in cases for edit in each.edits])
    with judging.running():
        choices = choose(cases, judge=judge, translate=by_text(translate))
    if is_timed:
        print(f"engine {translating}; judge {judging}: {judging.wall / translating.wall:.2f} times")
    return choices


def case(text: str, rewrites: list[str], trust: Trust) -> Case:
    return Case(text, [Edit((Change(0, len(text), new, ""),), trust) for new in rewrites])


def spoil(text: str, dice: random.Random) -> str:
    longest = max(re.findall(r"[^\W\d_]+", text), key=len, default="")
    return text.replace(longest, dice.choice(NOUNS.split()), 1)


if __name__ == "__main__":
    main()
