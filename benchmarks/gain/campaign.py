"""What a whole default campaign gains with a simulated crowd, and for how much work."""

import random
import re
import secrets
import time
from collections.abc import Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any, Literal

from benchmarks.campaigns import new_campaign, read_settings
from benchmarks.data import Half, Row, read_half
from benchmarks.results import compare
from errpara.campaigns.models import Campaign
from errpara.campaigns.reports.report import build_report
from errpara.campaigns.simulation import SimulatedCrowd
from errpara.cli.foreground import drive
from errpara.corpus.reader import read_rows
from errpara.ops.database import prepare_database
from errpara.studies.variants.delivered_files import delivered_sentences
from errpara.studies.variants.delivery import final_selections
from errpara.studies.variants.forward import translate_forward
from hits.kinds.edit import EditForm

CARELESS, WRONG_VOTES = 0.2, 0.1
NOUNS = ["giraffe", "teapot", "volcano", "trombone", "cabbage", "submarine", "pillow", "tractor"]


def campaign(
    file: Path,
    *,
    half: Half = "report",
    engine: str = "t5",
    target: str = "de",
    writers: Literal["mixed", "fine"] = "mixed",
    careless: Literal["draft", "rewrite"] = "draft",
    seed: int = 0,
    settings: Sequence[str] = (),
) -> None:
    """Run a default campaign with a simulated crowd, and count its gain and its seconds of work.

    A line of FILE has a `text`, its `rewrite`, and a `reference` or `references` by language. The
    campaign is given no reference, and is made in ERRPARA_HOME. --settings are NAME=JSON.

    A writer answers with the line's rewrite. One answer in five is careless, and swaps the longest
    word of the draft, or of the rewrite, for an unrelated noun. One vote in ten is wrong. With
    `--writers fine`, every writer leaves the sentence as it is.

    Seconds are counted here, not by errpara: any item takes 4, and 0.5 for each word of its
    sentence. Each run of tokens that a writer changes takes 8 more.
    """
    rows = read_half(file, half, target)
    crowd = Crowd(rows, writers, careless, seed)
    made = simulate(rows, crowd, target_language=target, engine=engine, **read_settings(settings))
    report(made, rows, crowd, target)


def simulate(rows: list[Row], crowd: "Crowd", **settings: Any) -> Campaign:
    """Make a campaign on the rows' texts, and run it to its end."""
    prepare_database()
    name, sentences = f"gain-{secrets.token_hex(4)}", read_rows([{"text": r["text"]} for r in rows])
    crowd.finish(made := new_campaign(name, sentences, "", **settings))
    return made


def translations_of(campaign: Campaign, rows: list[Row]) -> dict[str, Any]:
    originals = list(campaign.entries.order_by("pk").values_list("translation", flat=True))
    # A blank line for a translation that loops would lower TER, which is no gain of the crowd's.
    delivered = [
        each.translation or first
        for each, first in zip(delivered_sentences(campaign), originals, strict=True)
    ]
    rewrites = [row["rewrite"] for row in rows]
    whole = list(map(translate_forward(campaign, rewrites).get, rewrites))
    return {"original": originals, "delivered": delivered, "every rewrite": whole}


def report(campaign: Campaign, rows: list[Row], crowd: "Crowd", target: str) -> None:
    figures = build_report(campaign)
    print(campaign.state, figures["rounds_ended_by"], *figures["rounds"], sep="\n")
    compare(rows, systems := translations_of(campaign, rows), target)

    originals, delivered = systems["original"], systems["delivered"]
    references = [row["reference"] for row in rows]
    changed = [each.variant.text for each in final_selections(campaign) if each.variant.number]
    careless = sum(map(crowd.is_careless, changed))
    equal = [
        new == right
        for old, new, right in zip(originals, delivered, references, strict=True)
        if old == right
    ]
    words = sum(len(row["text"].split()) for row in rows)
    print(
        f"Seconds a sentence: {crowd.seconds / len(rows):.1f}",
        f"Words an hour: {3600 * words / max(crowd.seconds, 1):,.0f}",
        f"Edits and votes a sentence: {crowd.edits / len(rows):.3f}, {crowd.votes / len(rows):.3f}",
        f"Careless changes delivered: {careless} of {len(changed)}",
        f"Translations equal to the reference that stay so: {sum(equal)} of {len(equal)}",
        sep="\n",
    )


class Crowd:
    """Answers items, and keeps its own account of the work."""

    def __init__(self, rows: list[Row], writers: str, spoiled: str, seed: int) -> None:
        self._rewrites = {row["text"]: row["rewrite"] for row in rows}
        self._writers, self._spoiled, self._dice = writers, spoiled, random.Random(seed)
        self.careless: set[str] = set()
        self.seconds, self.edits, self.votes = 0.0, 0, 0
        self.cpu_seconds = 0.0  # of its own turns

    def finish(self, campaign: Campaign) -> None:
        workers = SimulatedCrowd(campaign, {"edit": self.edit, "verify": self.vote})

        def take_turns() -> bool:
            began, has_worked = time.process_time(), workers.work(rounds=1)
            self.cpu_seconds += time.process_time() - began
            return has_worked

        drive(campaign, crowd=take_turns)

    def edit(self, item: Any, dice: object) -> dict[str, str]:
        original, draft = item.content["original"], item.content["draft"]
        text = draft if self._writers == "fine" else self._rewrites[original]
        if self._writers == "mixed" and self._dice.random() < CARELESS:
            text = self._spoil(draft if self._spoiled == "draft" else text)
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
