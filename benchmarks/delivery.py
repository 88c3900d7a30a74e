"""What does a whole default campaign gain, and for how many seconds of work?

    python -m benchmarks.delivery FILE [--half report|tune] [--engine t5] [--target de]
        [--writers mixed|fine] [--careless draft|rewrite] [--seed N] [--set NAME=JSON]

A line of FILE has a `text`, its `rewrite`, and a German `reference` or `references` by language.
The campaign is given no reference, and is made in ERRPARA_HOME.

The crowd is simulated. A writer answers with the line's rewrite. One answer in five is careless,
and swaps the longest word of the draft, or of the rewrite, for an unrelated noun. One vote in ten
is wrong. With `--writers fine`, every writer leaves the sentence as it is.

Seconds are counted here, not by errpara: any item takes 4, and 0.5 for each word of its sentence.
Each run of tokens that a writer changes takes 8 more.
"""

import json
import os
import random
import re
import secrets
from difflib import SequenceMatcher
from typing import Any

import django

from benchmarks.halves import Row, compare, parser_of_halves, read_half
from evaluation.metrics.overlap import Chrf

CARELESS, WRONG_VOTES = 0.2, 0.1
NOUNS = ["giraffe", "teapot", "volcano", "trombone", "cabbage", "submarine", "pillow", "tractor"]


class Crowd:
    """Answers items, and keeps its own account of the work."""

    def __init__(self, rows: list[Row], options: Any) -> None:
        self._rewrites = {row["text"].strip(): row["rewrite"].strip() for row in rows}
        self._options, self._dice = options, random.Random(options.seed)
        self.careless: set[str] = set()
        self.seconds, self.edits, self.votes = 0.0, 0, 0

    def edit(self, item: Any, dice: object) -> dict[str, str]:
        from hits.kinds.edit import EditForm

        original, draft = item.content["original"], item.content["draft"]
        text = draft if self._options.writers == "fine" else self._rewrites[original]
        if self._options.writers == "mixed" and self._dice.random() < CARELESS:
            text = self._spoil(draft if self._options.careless == "draft" else text)
        # What the form refuses, such as a lost placeholder, a person would have to take back.
        form = EditForm(item, {f"{item.position}-text": text})
        if not form.is_valid():
            text = draft
        self.edits += 1
        self.seconds += _reading_seconds(original) + 8 * _count_changes(draft, text)
        return {"why": "fine"} if text == draft else {"text": text}

    def vote(self, item: Any, dice: object) -> dict[str, str]:
        new = "".join(item.content[part] for part in ("before", "change", "after"))
        is_good = item.gold == "yes" if item.gold else not self.is_careless(new)
        self.votes += 1
        self.seconds += _reading_seconds(item.content["original"])
        return {"vote": "yes" if is_good != (self._dice.random() < WRONG_VOTES) else "no"}

    def is_careless(self, text: str) -> bool:
        """Whether it has a careless writer's noun, even one that the memory has passed on."""
        return any(noun in text.casefold() for noun in self.careless)

    def _spoil(self, text: str) -> str:
        longest = max(re.finditer(r"[^\W\d_]+", text), key=lambda word: len(word[0]), default=None)
        unused = [n for n in NOUNS if not any(n in each.casefold() for each in self._rewrites)]
        self.careless.add(noun := self._dice.choice(unused))
        return text[: longest.start()] + noun + text[longest.end() :] if longest else text


def _reading_seconds(sentence: str) -> float:
    return 4 + 0.5 * len(sentence.split())


def _count_changes(old: str, new: str) -> int:
    ours, theirs = (re.findall(r"\w+|[^\w\s]", each) for each in (old, new))
    steps = SequenceMatcher(a=ours, b=theirs, autojunk=False).get_opcodes()
    return sum(step[0] != "equal" for step in steps)


def run_campaign(rows: list[Row], crowd: Crowd, options: Any) -> Any:
    from errpara.campaigns.configuration import draft_campaign
    from errpara.campaigns.lifecycle import create_campaign
    from errpara.campaigns.simulation import SimulatedCrowd
    from errpara.cli.base import prepare_database
    from errpara.cli.foreground import drive
    from errpara.corpus.reader import read_rows
    from errpara.corpus.storage import import_corpus

    prepare_database()
    name = f"delivery-{secrets.token_hex(4)}"
    sentences = read_rows([{"text": row["text"]} for row in rows])
    corpus = import_corpus(
        name=name, sentences=sentences, source_language="en", target_language=options.target
    )
    settings = {name: json.loads(value) for name, value in (s.split("=", 1) for s in options.set)}
    draft = draft_campaign(name=name, corpus=corpus, engine=options.engine, **settings)
    campaign = create_campaign(campaign=draft)
    workers = SimulatedCrowd(campaign, {"edit": crowd.edit, "verify": crowd.vote})
    drive(campaign, crowd=lambda: workers.work(rounds=1))
    return campaign


def main() -> None:
    parser = parser_of_halves(__doc__)
    parser.add_argument("--engine", default="t5")
    parser.add_argument("--target", default="de")
    parser.add_argument("--writers", choices=["mixed", "fine"], default="mixed")
    parser.add_argument("--careless", choices=["draft", "rewrite"], default="draft")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--set", action="append", default=[], metavar="NAME=JSON")
    options = parser.parse_args()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "errpara.settings")
    django.setup()
    from errpara.campaigns.reports.report import build_report
    from errpara.studies.variants.delivered_files import delivered_sentences
    from errpara.studies.variants.delivery import final_selections
    from errpara.studies.variants.forward import translate_forward

    rows = [
        row | {"reference": row.get("reference") or row["references"][options.target]}
        for row in read_half(options.file, options.half)
        if "reference" in row or options.target in row["references"]
    ]
    crowd = Crowd(rows, options)
    campaign = run_campaign(rows, crowd, options)
    report = build_report(campaign)
    print(campaign.state, report["rounds_ended_by"], *report["rounds"], sep="\n")

    originals = list(campaign.entries.order_by("pk").values_list("translation", flat=True))
    # A blank line for a translation that loops would lower TER, which is no gain of the crowd's.
    delivered = [
        each.translation or first
        for each, first in zip(delivered_sentences(campaign), originals, strict=True)
    ]
    rewrites = [row["rewrite"].strip() for row in rows]
    whole = list(map(translate_forward(campaign, rewrites).get, rewrites))
    systems: dict[str, Any] = {
        "original": originals,
        "delivered": delivered,
        "every rewrite": whole,
    }
    compare(rows, systems, options.target)

    chrf, references = Chrf(options.target), [row["reference"].strip() for row in rows]
    before, after, most = (
        chrf.corpus_score([chrf.statistics(a, [b]) for a, b in zip(each, references, strict=True)])
        for each in systems.values()
    )
    changed = [each.variant.text for each in final_selections(campaign) if each.variant.number]
    careless = sum(map(crowd.is_careless, changed))
    equal = [
        new == right
        for old, new, right in zip(originals, delivered, references, strict=True)
        if old == right
    ]
    words = sum(len(row["text"].split()) for row in rows)
    print(
        f"Gain in chrF: {after - before:+.2f}, of {most - before:+.2f} with every rewrite",
        f"Seconds a sentence: {crowd.seconds / len(rows):.1f}",
        f"Words an hour: {3600 * words / max(crowd.seconds, 1):,.0f}",
        f"Edits and votes a sentence: {crowd.edits / len(rows):.3f}, {crowd.votes / len(rows):.3f}",
        f"Careless changes delivered: {careless} of {len(changed)}",
        f"Translations equal to the reference that stay so: {sum(equal)} of {len(equal)}",
        sep="\n",
    )


if __name__ == "__main__":
    main()
