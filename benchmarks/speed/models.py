"""What the commands add to the time of the encoders that they run."""

import json
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from benchmarks.data import read_lines
from benchmarks.results import print_table
from benchmarks.scratch import Site, scratch_site
from errpara.campaigns.models import Entry, StepTime
from errpara.campaigns.translation_cache import CachedTranslator
from errpara.engines.devices import thread_count
from errpara.engines.neural.conversion import converted_encoder
from errpara.engines.neural.encoder import LAYERS, MEANING_MODEL, MODEL
from errpara.studies.models import Variant

BARE = Path(__file__).with_name("bare_encoder.py")

Inputs = Sequence[str] | Sequence[tuple[str, str]]


def overhead(
    english: Path,
    rewrites: Path,
    *,
    only: Literal["all", "spans", "choose", "campaign"] = "all",
    sentences: int = 1357,
    engine: str = "apertium",
    target: str = "es",
) -> None:
    """Time `errpara spans`, `errpara choose` and `errpara campaign run` beside the bare encoders.

    ENGLISH has a sentence on each line, and REWRITES has JSON lines with a `text` and its `rewrite`
    or `rewrites`.

    Each side is a whole process: starting Python, loading the model and its tokenizer, and the
    work. The bare one gives CTranslate2 each distinct input once, sorted by length, in padded
    batches, a batch to a core, and throws the states away. Its inputs are each sentence with its
    translation for the detector, and each text, rewrite and translation for the judge.

    The commands do everything else too, on a database that has its tables. The engine's time is
    shown apart: for `spans` and `choose` it fills the cache beforehand, and for the campaign,
    which has the default settings and runs until it needs people, it is that of two steps.
    """
    texts = read_lines(english)[:sentences]
    rows = [json.loads(line) for line in read_lines(rewrites)[:sentences]]
    options = [(row["text"], row.get("rewrites") or [row["rewrite"]]) for row in rows]
    for model in (MODEL, MEANING_MODEL):
        converted_encoder(model, LAYERS)
    measures = {
        "spans": lambda site: _spans(site, texts, engine, target),
        "choose": lambda site: _choose(site, options, engine, target),
        "campaign": lambda site: _campaign(site, texts, engine, target),
    }
    for name in measures if only == "all" else [only]:
        with scratch_site() as site:
            site.run("migrate", "-v0")
            measures[name](site)


def _spans(site: Site, texts: list[str], engine: str, target: str) -> None:
    made, translating = site.call(translate, texts, engine, target)
    pair = "--source-lang", "en", "--target-lang", target, "--engine", engine
    seconds = _timed(site, "spans", _written(site, "en.txt", texts), *pair)
    _compare(f"spans, {len(texts)} sentences", seconds, translating, {MODEL: list(made.items())})


def _choose(site: Site, rows: list[tuple[str, list[str]]], engine: str, target: str) -> None:
    texts = [each for text, rewrites in rows for each in (text, *rewrites)]
    made, translating = site.call(translate, texts, engine, target)
    lines = [json.dumps({"text": text, "rewrites": rewrites}) for text, rewrites in rows]
    pair = "--source-lang", "en", "--target-lang", target, "--engine", engine
    seconds = _timed(site, "choose", _written(site, "rows.jsonl", lines), *pair)
    compared = [each for text, own in rows if set(own) - {text} for each in (text, *own)]
    inputs = [*compared, *(made[each] for each in compared)]
    _compare(f"choose, {len(rows)} texts", seconds, translating, {MEANING_MODEL: inputs})


def _campaign(site: Site, texts: list[str], engine: str, target: str) -> None:
    pair = "--source-lang", "en", "--target-lang", target
    site.run("corpus", "import", "lines", _written(site, "en.txt", texts), *pair)
    site.run("campaign", "create", "timed", "--corpus", "lines", "--engine", engine)
    seconds = _timed(site, "campaign", "run", "timed")
    steps, pairs, judged = site.call(work_done)
    print_table({"Step": step, "Seconds": f"{spent:.1f}"} for step, spent in steps.items())
    translating = sum(spent for step, spent in steps.items() if step.startswith("translate"))
    inputs: dict[str, Inputs] = {MODEL: pairs, MEANING_MODEL: judged}
    _compare(f"campaign, {len(texts)} sentences", seconds - translating, translating, inputs)


def translate(texts: list[str], engine: str, target: str) -> tuple[dict[str, str], float]:
    """Fill the cache, and give the translations by text, with the seconds that they took."""
    started = time.perf_counter()
    made = CachedTranslator.load(engine, "en", target).translate(texts)
    return dict(zip(texts, made, strict=True)), time.perf_counter() - started


def work_done() -> tuple[dict[str, float], list[tuple[str, str]], list[str]]:
    """The seconds of each step, the detector's inputs and the judge's."""
    steps = dict(StepTime.objects.order_by("pk").values_list("step", "seconds"))
    pairs = Entry.objects.exclude(translation="").values_list("sentence__text", "translation")
    rewritten = Variant.objects.filter(number__gt=0).values("entry")
    judged = Variant.objects.filter(entry__in=rewritten).values_list("text", "translation")
    return steps, list(pairs), [text for pair in judged for text in pair]


def _written(site: Site, name: str, lines: list[str]) -> Path:
    (path := site.home / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def _timed(site: Site, *arguments: str | Path) -> float:
    started = time.perf_counter()
    site.run(*arguments)
    return time.perf_counter() - started


def _compare(label: str, seconds: float, translating: float, inputs: dict[str, Inputs]) -> None:
    started, encoding = time.perf_counter(), 0.0
    for model in filter(inputs.get, inputs):
        folder, given = converted_encoder(model, LAYERS).folder, list(dict.fromkeys(inputs[model]))
        command = [sys.executable, str(BARE), str(folder), str(thread_count())]
        encoding += float(subprocess.check_output(command, input=json.dumps(given), text=True))
    bare = time.perf_counter() - started
    print(
        f"{label}: {seconds:.1f} s, and {translating:.1f} s to translate. The bare encoder: "
        f"{bare:.1f} s, of which {bare - encoding:.1f} s to start.\n"
        f"  {seconds / bare:.2f} times as long ({(seconds + translating) / bare:.2f} with "
        f"translation; {seconds / encoding:.2f} against encoding alone)",
        flush=True,
    )
