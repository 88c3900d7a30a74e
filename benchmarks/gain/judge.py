"""What the judge gains, and what it gets wrong."""

import random
import re
from collections import Counter
from functools import partial
from pathlib import Path

from benchmarks.data import Cache, Half, in_half, read_half, read_rows
from benchmarks.results import compare, print_table, share
from benchmarks.timing import race
from errpara.engines.registry import get_translator
from errpara.improving.choice import Case, Choice, Edit, by_text, choose
from errpara.improving.judge import Judge, Option, Trust
from errpara.nlp.protected_translation import translate_protected
from evaluation.spans.variants import Change

NOUNS = "table window banana river engine pencil garden mountain bottle carpet doctor island"


def whole_rewrites(
    file: Path,
    *,
    half: Half = "report",
    engine: str = "t5",
    target: str = "de",
    vouched: bool = False,
    careless: bool = False,
    cache: Path | None = None,
) -> None:
    """Score the judge's choice among whole rewrites, and time it beside the engine.

    FILE has JSON lines with English `text`, a `rewrite` or a list of `rewrites`, and a `reference`
    or `references` by language, which only the scoring sees. Rewrites are unverified, as in
    `errpara choose`, unless they are --vouched for, as a writer's are in a campaign. --careless
    swaps each rewrite's longest word for an unrelated noun. --cache keeps translations between
    runs, which makes the engine's time meaningless.
    """
    rows, dice = read_half(file, half, target), random.Random(0)
    rewrites = [[each.strip() for each in row.get("rewrites") or [row["rewrite"]]] for row in rows]
    if careless:
        rewrites = [[spoil(each, dice) for each in own] for own in rewrites]
    trust = Trust.VOUCHED_FOR if vouched else Trust.UNKNOWN
    cases = [case(row["text"], own, trust) for row, own in zip(rows, rewrites, strict=True)]
    translate = partial(
        translate_protected,
        translate=Cache(cache).load(engine, "en", target),
        keeps_markers_for=getattr(get_translator(engine), "keeps_markers_for", ()),
    )
    judge = Judge(language="en", target=target)
    judge.load()

    def translate_all() -> None:
        translate([each.text for each in cases])
        translate([edit.applied_to(each.text) for each in cases for edit in each.edits])

    judge_all = partial(choose, cases, judge=judge, translate=by_text(translate))
    _, judging = race({"The engine": translate_all, "The judge": judge_all})
    choices: list[Choice] = judging.result
    systems = {
        "original": [each.original_translation for each in choices],
        "a random rewrite": translate([dice.choice(own) for own in rewrites]),
        "choose": [each.translation for each in choices],
    }
    changes = compare(rows, systems, target)
    if (gain := changes["a random rewrite"].ter) < 0:
        print(f"choose keeps {changes['choose'].ter / gain:.1%} of a rewrite's gain in TER")
    stay = [
        not choice.changes
        for choice, row in zip(choices, rows, strict=True)
        if choice.original_translation == row["reference"]
    ]
    print(f"Of {len(stay)} translations that equal the reference, {sum(stay)} stay")


def case(text: str, rewrites: list[str], trust: Trust) -> Case:
    return Case(text, [Edit((Change(0, len(text), new, ""),), trust) for new in rewrites])


def spoil(text: str, dice: random.Random) -> str:
    longest = max(re.findall(r"[^\W\d_]+", text), key=len, default="")
    return text.replace(longest, dice.choice(NOUNS.split()), 1)


def labels(file: Path, *, half: Half = "report") -> None:
    """Count the rewrites that the judge takes, by how their translations were labelled.

    FILE has JSON lines with a `text`, its `rewrite`, their translations `before` and `after` in a
    `language`, and a `label`. The halves are split by text.
    """
    rows, taken = in_half(read_rows(file), half, by="text"), Counter[str]()
    for row in rows:
        known = {row["rewrite"]: row["after"], row["text"]: row["before"]}
        (choice,) = choose(
            [case(row["text"], [row["rewrite"]], Trust.VOUCHED_FOR)],
            judge=Judge(language="en", target=row["language"]),
            translate=lambda _, known=known: known,  # type: ignore[misc]
        )
        taken[row["label"]] += bool(choice.changes)
    counts = Counter(row["label"] for row in rows).most_common()
    print_table({"Label": label, "Taken": share(taken[label], count)} for label, count in counts)


def supplied(file: Path, *, half: Half = "report", cache: Path | None = None) -> None:
    """See when the judge replaces a translation that came from another system.

    FILE has JSON lines with `text`, `rewrite` and a German `reference`. The engine is t5. The
    reference stands for a far better system, and t5's own translation for one that is no better.
    """
    rows = read_half(file, half)
    texts, rewrites, references = (
        [row[key] for row in rows] for key in ("text", "rewrite", "reference")
    )
    translate, judge = Cache(cache).load("t5", "en", "de"), Judge(language="en")
    weak, rewritten = translate(texts), translate(rewrites)

    def delivered(supplied: list[str]) -> list[str]:
        chosen = []
        for text, old, rewrite, new in zip(texts, supplied, rewrites, rewritten, strict=True):
            original = Option(text, old, is_other_systems=True)
            (ruling,) = judge.rule(original, [Option(rewrite, new, Trust.VOUCHED_FOR)])
            chosen.append(new if ruling.margin > 0 else old)
        return chosen

    replaced = sum(map(str.__ne__, delivered(references), references))
    print(f"Human translations replaced: {share(replaced, len(rows))}")
    systems = {"supplied": weak, "every rewrite": rewritten, "judge": delivered(weak)}
    _, every, judged = compare(rows, systems).values()
    print(f"Over a system no better, it keeps {judged.ter / every.ter:.1%}")
