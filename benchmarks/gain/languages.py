"""What one campaign for several languages gains and costs, beside a campaign for each."""

import os
import time
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from statistics import fmean

from benchmarks.data import Half, Row, read_half
from benchmarks.gain.campaign import Crowd, simulate, translations_of
from benchmarks.results import against, print_table
from benchmarks.scratch import scratch_site
from benchmarks.timing import peak_megabytes
from errpara.campaigns.models import Campaign
from errpara.engines.base import BaseTranslator
from errpara.engines.registry import TRANSLATORS
from evaluation.metrics.overlap import Chrf
from evaluation.statistics import bootstrap
from evaluation.text.matching import likeness

TEN = ["de", "cs", "ru", "uk", "nl", "pl", "bg", "be", "sv", "sk"]


def shared(
    file: Path,
    *,
    targets: str = "de,cs,ru,uk",
    engine: str = "t5",
    replay: str = "",
    alone: str = "",
    half: Half = "report",
    seed: int = 0,
) -> None:
    """Run one default campaign for all --targets, and then one for each language of --alone.

    FILE and the crowd are as for `gain campaign`. With --replay SYSTEM, that system's recorded
    `outputs` are the engine, and a text that was not recorded gets its original's translation.
    Intervals come from resampling sentences.
    """
    languages = targets.split(",")
    rows = read_half(file, half, languages[0])
    if replay:
        engine = Replay.register(rows, {each: (replay, each) for each in languages})
    together, crowd = _run(rows, targets, engine, seed)
    apart = {each: _run(rows, each, engine, seed) for each in filter(None, alone.split(","))}
    table, shares = [], []
    for language in together.languages():
        code = language.target_language
        gain, whole = _gains(language, rows)
        shares.append(gain["value"] / whole["value"])
        own, its_crowd = apart.get(code, (None, None))
        table.append(
            {
                "Language": code,
                "chrF gain": _shown(gain),
                "With every rewrite": _shown(whole),
                "Share": f"{shares[-1]:.0%}",
                "Gain alone": _shown(_gains(own, rows)[0]) if own else "",
                "Seconds alone": f"{its_crowd.seconds / len(rows):.1f}" if its_crowd else "",
            }
        )
    print_table(table)
    print(f"{len(rows)} sentences. Mean share of the rewrites' gain: {fmean(shares):.0%}")
    print(f"Seconds a sentence for all: {crowd.seconds / len(rows):.1f}")
    if seconds := [each.seconds for _, each in apart.values()]:
        print(f"Beside one campaign, on average: {crowd.seconds / fmean(seconds):.2f}x")
        print(f"Beside those {len(seconds)} campaigns together: {crowd.seconds / sum(seconds):.0%}")


def machine(file: Path, *, sentences: int = 150) -> None:
    """Time the machine's part of a default campaign in ten languages, beside one in German.

    Each runs in a process of its own, after a small campaign has loaded the real detector and
    judge. The engine costs nothing: it replays FILE's recorded `outputs`, which the ten languages
    take in turn. The crowd is as for `gain campaign`, and its turns are not timed.
    """
    figures = []
    for count in (1, len(TEN)):
        with scratch_site() as site:
            figures.append(site.call(_measure, file, sentences, TEN[:count]))
    (one_time, one_peak), (ten_time, ten_peak) = figures
    print_table(
        {
            "Measure": name,
            "One": f"{one:.0f}",
            "Ten": f"{ten:.0f}",
            "Ratio": against(ten / one, most),
        }
        for name, one, ten, most in (
            ("CPU seconds", one_time, ten_time, 10),
            ("Peak MB", one_peak, ten_peak, 1.05),
        )
    )


def _measure(file: Path, sentences: int, languages: list[str]) -> tuple[float, float]:
    rows = read_half(file, "report")
    recorded = [(system, code) for system, own in rows[0]["outputs"].items() for code in own]
    engine = Replay.register(rows, dict(zip(languages, cycle(recorded), strict=False)))
    _run(rows[-5:], languages[0], engine, seed=0)
    began = time.process_time()
    _, crowd = _run(rows[:sentences], ",".join(languages), engine, seed=0)
    return time.process_time() - began - crowd.cpu_seconds, peak_megabytes(os.getpid())


class Replay(BaseTranslator):
    """Gives what a system once made of each text, or else of the original that is most like it."""

    name = "replay"

    def __init__(self, rows: list[Row], recordings: dict[str, tuple[str, str]]) -> None:
        self._recordings = recordings
        self._known = {row["rewrite"]: (row, 1) for row in rows}
        self._known |= {row["text"]: (row, 0) for row in rows}

    @classmethod
    def register(cls, rows: list[Row], recordings: dict[str, tuple[str, str]]) -> str:
        """Make it an engine, with a system and a language of the file for each target."""
        TRANSLATORS[cls.name] = lambda: cls(rows, recordings)
        return cls.name

    def load(self, source: str, target: str) -> str:
        return f"replay of {self._recordings[target]}"

    def translate(self, texts: Sequence[str], source: str, target: str) -> list[str]:
        system, language = self._recordings[target]
        for text in (each for each in texts if each not in self._known):
            nearest = max(self._known, key=lambda other: likeness(text, other))
            self._known[text] = self._known[nearest][0], 0
        found = map(self._known.__getitem__, texts)
        return [row["outputs"][system][language][side].strip() for row, side in found]


def _run(rows: list[Row], targets: str, engine: str, seed: int) -> tuple[Campaign, Crowd]:
    crowd = Crowd(rows, "mixed", "draft", seed)
    return simulate(rows, crowd, target_language=targets, engine=engine), crowd


def _gains(language: Campaign, rows: list[Row]) -> list[bootstrap.Estimate]:
    """The gain in chrF of what is delivered, and of every rewrite."""
    chrf = Chrf(code := language.target_language)
    references = [[row["references"][code].strip()] for row in rows]
    original, *others = (
        list(map(chrf.statistics, outputs, references))
        for outputs in translations_of(language, rows).values()
    )
    return [
        bootstrap.difference(each, original, lambda sums: chrf.score(sums.tolist()), seed=0)
        for each in others
    ]


def _shown(gain: bootstrap.Estimate) -> str:
    return "{value:+.2f} ({low:+.2f}, {high:+.2f})".format_map(gain)
